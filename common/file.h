// Whole files in memory.
#pragma once

#include "common/error.h"

// Maps a regular file, and reads a pipe to its end. The path "-" is standard input.
GBytes *file_read(const char *path, GError **error);
// A regular file appears whole or not at all, behind a link too. A pipe or a device is written to.
bool file_write(const char *path, const GString *text, GError **error);

// In any letter case.
bool path_has_suffix(const char *path, const char *suffix);
bool bytes_have_prefix(GBytes *bytes, const char *prefix);
