// What a simulation found.
#pragma once

#include "buran.h"

// Appends a table, or one line of JSON.
void buran_report_model(GString *report, const BuranMachine *model, int cores, bool json);
