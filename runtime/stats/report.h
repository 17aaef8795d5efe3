// This rank's part of the BPAR_STATS file.
#pragma once

#include "stats/json.h"
#include "stats/profile.h"

extern const char bpar_report_head[];

// Returns a JSON object, for the caller to free. Sorts and merges the accounts.
bpar_text bpar_report(int rank, bpar_account_vector *accounts);
