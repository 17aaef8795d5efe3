// Reading and writing whole files.
#pragma once

#include "common/error.h"

#include <stdio.h>
#include <sys/stat.h>

// Maps a regular file, and reads a pipe to its end. The path "-" is standard input.
GBytes *file_read(const char *path, GError **error);
// A regular file appears whole or not at all, behind a link too, and keeps the permissions of the
// one that it replaces. A pipe or a device is written to.
bool file_write(const char *path, const GString *text, GError **error);
// The same, for a text that need not fit in memory. A writer that fails leaves the cause in errno.
typedef bool FileWriter(FILE *stream, void *data);
bool file_write_with(const char *path, FileWriter *writer, void *data, GError **error);
// For a file that is written last, since a long run should not end in a mistyped folder.
bool file_check_writable(const char *path, GError **error);
// Gives an open file the permissions of another, and its owner and group where that is allowed.
void file_inherit_access(int descriptor, const struct stat *old);

// In any letter case.
bool path_has_suffix(const char *path, const char *suffix);
bool bytes_have_prefix(GBytes *bytes, const char *prefix);
