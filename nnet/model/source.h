// A mapped file whose bytes are used where they lie. Other ranks of the host can map it too, and
// then need no copy either.
#pragma once

#include <glib.h>

#include <limits.h>
#include <stdbool.h>

// Enough for another process to open the very same file. Ranks pass it on as bytes.
typedef struct {
    char path[PATH_MAX];
    struct {
        long device, inode, size, seconds, nanoseconds;
    } state;
} SourceName;

typedef struct {
    SourceName name;
    GBytes *bytes;
} Source;

// Call it before the file is read, so that a later change shows. False if it is no regular file.
bool source_name(const char *path, SourceName *name);
// NULL if the name now leads to another file, or to none.
GBytes *source_open(const SourceName *name);

Source *source_new(const SourceName *name, GBytes *bytes);
void source_free(Source *source);
