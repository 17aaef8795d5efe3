// What `buran` prints.
#pragma once

#include "buran.h"

// One CSV line for each token sent to the host.
void buran_print_results(BuranMachine *machine);
// Appends a table, or one line of JSON.
void buran_report_model(GString *report, const BuranMachine *model, int cores, bool json);
