// Writes one line for each token sent to the host: its context's fields, then its value.
#pragma once

#include "buran.h"

// To standard output, if `path` is NULL. A regular file appears whole or not at all.
bool buran_write_results(BuranMachine *machine, const char *path, GError **error);
