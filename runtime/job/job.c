#include <bpar/collective.h>
#include <bpar/counters.h>
#include <bpar/job.h>
#include <bpar/transfer.h>

#include "base/allocate.h"
#include "base/fatal.h"
#include "base/integers.h"
#include "stats/output.h"
#include "stats/report.h"
#include "stats/timeline.h"
#include "transport/transport.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum { CLOCK_PROBES = 3 };

// Rank 0's environment decides: ranks on other hosts may have another.
static bpar_output stats_file, trace_file;
static struct {
    bool stats, trace;
} wanted;

// What this rank's clock showed at rank 0's last reading of its own. A clock that agrees with rank
// 0's is taken to be the same one. Another is set by the quickest of a few broadcasts.
static long common_origin(void)
{
    long hosts = 0, offset = LONG_MAX;
    bool same_clock = true;
    for (int probe = 0; probe < CLOCK_PROBES; probe++) {
        long before = bpar_clock_nanoseconds();
        bpar_barrier();
        hosts = bpar_clock_nanoseconds();
        bpar_broadcast(0, &hosts, sizeof hosts);
        long after = bpar_clock_nanoseconds();
        same_clock &= before <= hosts && hosts <= after;
        offset = bpar_min(offset, after - hosts);
    }
    return same_clock ? hosts : hosts + offset;
}

static void start_records(void)
{
    if (bpar_rank() == 0) {
        stats_file = bpar_output_named_by("BPAR_STATS");
        trace_file = bpar_output_named_by("BPAR_TRACE");
        wanted.stats = stats_file.path, wanted.trace = trace_file.path;
    }
    bpar_broadcast(0, &wanted, sizeof wanted);
    if (wanted.stats || wanted.trace)
        bpar_profile_start(common_origin());
    if (wanted.trace)
        bpar_timeline_open(bpar_rank(), bpar_ranks());
    bpar_counters = (bpar_counter_set){0};
}

void bpar_init(void)
{
    int users_errno = errno;
    bpar_transport_start();
    start_records();
    errno = users_errno;
}

// One rank's text at a time, so that rank 0 needs room for no more.
static void write_list(bpar_output *output, const char *head, bpar_text part, const size_t *sizes)
{
    bpar_output_open(output);
    fputs(head, output->file);
    fwrite(part.text, 1, part.bytes, output->file);
    for (int rank = 1; rank < bpar_ranks(); rank++) {
        char *text = bpar_reallocate(NULL, 1, sizes[rank]);
        bpar_receive(rank, text, (long)sizes[rank]);
        fputs(",\n", output->file);
        fwrite(text, 1, sizes[rank], output->file);
        free(text);
    }
    fputs("\n]}\n", output->file);
    bpar_output_close(output);
}

// Collective. Frees the part.
static void join_parts(bpar_output *output, const char *head, bpar_text part)
{
    size_t *sizes = BPAR_NEW(size_t, bpar_rank() == 0 ? bpar_ranks() : 0);
    bpar_gather(0, &part.bytes, sizeof part.bytes, sizes);
    if (bpar_rank() == 0)
        write_list(output, head, part, sizes);
    else
        bpar_send(0, part.text, (long)part.bytes);
    free(sizes);
    free(part.text);
}

static void write_records(void)
{
    bpar_account_vector accounts = bpar_profile_stop();
    if (wanted.stats)
        join_parts(&stats_file, bpar_report_head, bpar_report(bpar_rank(), &accounts));
    if (wanted.trace)
        join_parts(&trace_file, bpar_timeline_head, bpar_timeline_close());
    BPAR_RELEASE(&accounts);
}

void bpar_finalize(void)
{
    BPAR_REQUIRE(bpar_transport_running(), "%s: the runtime is not running", __func__);
    if (bpar_profiling)
        write_records();
    bpar_transport_stop();
}
