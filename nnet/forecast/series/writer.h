// A forecast as CSV: the input's columns, with commas, decimal points and ISO dates.
#pragma once

#include "forecast/series/reader.h"

// With `has_origin`, a first column says after which row the forecast was made.
void writer_add_header(GString *text, const Series *series, bool has_origin);
// The values are [channel][horizon], and follow the series' last step.
bool writer_add_rows(GString *text, const Series *series, const double *values, long horizon,
                     bool has_origin, GError **error);
