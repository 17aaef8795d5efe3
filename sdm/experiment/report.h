// An experiment's scores, as a table and as a chart.
#pragma once

#include "sdm/experiment/trial.h"

// With a space as the separator, the columns are aligned.
GString *report_table(const GArray *scores, char separator);
// As SVG.
GString *report_chart(const Trial *trial, const GArray *scores);
