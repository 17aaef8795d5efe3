#include "stats/report.h"

#include "base/fatal.h"

#include <errno.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

static void require_written(bool written, const char *path)
{
    BPAR_REQUIRE(written, "cannot write BPAR_STATS file %s: %s", path, strerror(errno));
}

// A device or a pipe, such as /dev/stderr, must be written and not replaced.
static bool is_stream(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

char *bpar_report_path(void)
{
    const char *name = getenv("BPAR_STATS");
    if (!name || !*name)
        return NULL;
    // The program may change its directory before it ends.
    char *folder = realpath(dirname(strdupa(name)), NULL), *path = NULL;
    require_written(folder && (is_stream(name) || access(folder, W_OK) == 0), name);
    require_written(asprintf(&path, "%s/%s", folder, basename(strdupa(name))) >= 0, name);
    free(folder);
    return path;
}

static void print_rank(FILE *file, int rank, const bpar_rank_report *report)
{
    const bpar_counter_set *counters = &report->counters;
    fprintf(file, "  {\"rank\": %d, \"iterations\": %ld", rank, counters->iterations);
    fprintf(file, ", \"messages_sent\": %ld", counters->messages_sent);
    fprintf(file, ", \"bytes_sent\": %ld", counters->bytes_sent);
    fprintf(file, ", \"cyclic_transfers\": %ld", counters->cyclic_transfers);
    fprintf(file, ", \"cyclic_bytes_sent\": %ld", counters->cyclic_bytes_sent);
    fprintf(file, ", \"kernel_bytes_sent\": %ld", counters->kernel_bytes_sent);
    fprintf(file, ", \"predicted_bytes\": %ld", counters->predicted_bytes);
    fprintf(file, ", \"unpredicted_chains\": %ld", counters->unpredicted_chains);
    fprintf(file, ", \"peak_rss_bytes\": %ld}", report->peak_rss_bytes);
}

static bool print_to(const char *path, const bpar_rank_report *reports, int ranks)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    fprintf(file, "{\"version\": %d, \"ranks\": [\n", FORMAT_VERSION);
    for (int rank = 0; rank < ranks; rank++) {
        print_rank(file, rank, &reports[rank]);
        fputs(rank + 1 < ranks ? ",\n" : "\n]}\n", file);
    }
    bool printed = !ferror(file);
    return fclose(file) == 0 && printed;
}

void bpar_report_write(const char *path, const bpar_rank_report *reports, int ranks)
{
    if (is_stream(path)) {
        require_written(print_to(path, reports, ranks), path);
        return;
    }
    char *draft;
    require_written(asprintf(&draft, "%s.%d.tmp", path, getpid()) >= 0, path);
    bool written = print_to(draft, reports, ranks) && rename(draft, path) == 0;
    int cause = errno;
    unlink(draft);
    free(draft);
    errno = cause;
    require_written(written, path);
}
