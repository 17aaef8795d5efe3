// A run's BPAR_STATS file, and its regions matched with the verdicts on their lines.
#pragma once

#include "parallelize.h"
#include "stats/profile.h"

typedef struct {
    double seconds[BPAR_ACTIVITIES];
} Times;

typedef struct {
    char *file; // empty for the time before the first region
    unsigned line;
    Times *by_rank;
    // Of the verdict that it stands under. The anchor is 0 if its file is not on the page.
    unsigned anchor;
    RemarkKind kind;
    char *remark;
} Region;

typedef struct {
    char *path;
    int ranks;
    Region whole;        // only `by_rank`
    GPtrArray *regions;  // Region
    GHashTable *by_file; // the same, in lists
} Stats;

Stats *stats_read(const char *path, GError **error);
void stats_free(Stats *stats);

double times_total(const Times *times);
// Of all ranks together.
double kernel_seconds(const Stats *stats, const Region *region);

// Region: those of a file, or NULL. The run may have named it from another folder.
const GPtrArray *stats_regions_of(const Stats *stats, const char *file);
