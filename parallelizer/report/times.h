// Where a run's time went.
#pragma once

#include "report/stats.h"

// The section of the page. The regions have been matched with their verdicts.
void write_times(GString *html, const Stats *stats);
// A region's time on rank 0, which lives through the whole run, and its share of that.
void write_share(GString *html, const Stats *stats, const Region *region);
