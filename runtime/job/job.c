#include <bpar/collective.h>
#include <bpar/job.h>

#include "base/allocate.h"
#include "base/fatal.h"
#include "stats/report.h"
#include "transport/transport.h"

#include <errno.h>
#include <stdlib.h>

// Known to rank 0 only: ranks on other hosts may have another environment.
static char *report_path;

void bpar_init(void)
{
    int users_errno = errno;
    bpar_transport_start();
    bpar_counters = (bpar_counter_set){0};
    report_path = bpar_rank() == 0 ? bpar_report_path() : NULL;
    errno = users_errno;
}

void bpar_finalize(void)
{
    BPAR_REQUIRE(bpar_transport_running(), "%s: the runtime is not running", __func__);
    int ranks = bpar_ranks();
    bpar_rank_report own = {bpar_counters, bpar_peak_rss_bytes()};
    bpar_rank_report *all = BPAR_NEW(bpar_rank_report, bpar_rank() == 0 ? ranks : 0);
    bpar_gather(0, &own, sizeof own, all);
    if (report_path)
        bpar_report_write(report_path, all, ranks);
    free(all);
    free(report_path);
    bpar_transport_stop();
}
