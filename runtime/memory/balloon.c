#include "memory/balloon.h"

#include "memory/pages.h"

#include <stdlib.h>
#include <unistd.h>

enum { LEAST_BYTES = 64 << 20, LINE_BYTES = 256 };

// Of the smallest blocks that are handed back, or 0 if huge pages are not among them.
static long reporting_order(void)
{
    char line[LINE_BYTES];
    FILE *file = fopen("/sys/module/page_reporting/parameters/page_reporting_order", "re");
    if (!file)
        return 0;
    long order = fgets(line, sizeof line, file) ? strtol(line, NULL, 10) : 0;
    fclose(file);
    return order > 0 && order <= __builtin_ctz(BPAR_HUGE_PAGE / getpagesize()) ? order : 0;
}

// A line names a zone, and then counts its free blocks of each order.
long bpar_free_pages_below(FILE *buddyinfo, long order)
{
    long pages = 0;
    for (char line[LINE_BYTES]; fgets(line, sizeof line, buddyinfo);) {
        int name_end = 0;
        sscanf(line, "Node %*s zone %*s%n", &name_end);
        char *next = line + name_end;
        for (long size = 1; size < 1L << order; size *= 2)
            pages += size * strtol(next, &next, 10);
    }
    return pages;
}

bool bpar_balloon_exists(void)
{
    return reporting_order() > 0;
}

bool bpar_balloon_matters(long bytes)
{
    return bytes >= LEAST_BYTES && bpar_balloon_exists();
}

bool bpar_balloon_favours_small_pages(long bytes)
{
    FILE *file = bpar_balloon_matters(bytes) ? fopen("/proc/buddyinfo", "re") : NULL;
    if (!file)
        return false;
    long kept = bpar_free_pages_below(file, reporting_order()) * getpagesize();
    fclose(file);
    return kept >= bytes / 2;
}
