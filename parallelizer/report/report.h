// The page that --report writes: one HTML file, without scripts, that needs no other.
#pragma once

#include "parallelize.h"

typedef struct Report Report;

// `ranks` may be 0, for those of the run. `sizes` maps names to gint64, and must outlive the
// report. `stats` is the path of a BPAR_STATS file, or NULL.
Report *report_new(int ranks, GHashTable *sizes, const char *stats, GError **error);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

// As parallelize(), and adds the file to the page.
Parallelization *report_parallelize(Report *report, Unit *unit);
// Fails if the sizes or the statistics do not fit the files.
GString *report_page(const Report *report, GError **error);
