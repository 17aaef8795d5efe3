#pragma once

#include "host/sorter.h"

// Reads a file of `send` statements. The tokens come out by priority, and otherwise as written.
Sorter *buran_read_token_file(Program *program, const char *path, GError **error);
