#pragma once

#include "host/sorter.h"

// Reads files of `send` statements. The tokens come out by priority, and otherwise as written.
// With `by_first_field`, that field orders those of one priority, and any that mask it go first.
// Partners agree on it, so they then come close together, and few tokens wait.
Sorter *buran_read_token_files(Program *program, char *const *paths, bool by_first_field,
                               GError **error);
