// The BPAR_STATS file. Free of MPI.
#pragma once

#include <bpar/counters.h>

typedef struct {
    bpar_counter_set counters;
    long peak_rss_bytes;
} bpar_rank_report;

// The absolute path that BPAR_STATS names, for the caller to free, or NULL if it names none. A
// folder that cannot be written is fatal now, and not only after the program has run.
char *bpar_report_path(void);

// The file appears whole or not at all. Failure is fatal.
void bpar_report_write(const char *path, const bpar_rank_report *reports, int ranks);
