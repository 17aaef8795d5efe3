#include "stats/counters.h"

#include <sys/resource.h>

bpar_counter_set bpar_counters;

long bpar_peak_rss_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}
