// Values as little-endian bytes. The same calls write them and read them back, so that the two
// cannot differ.
#pragma once

#include <glib.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    GString *written; // NULL when reading
    const char *next, *end;
    bool is_damaged; // it ended too soon, or a value was out of range and was read as the least
} Archive;

static inline bool archive_is_reading(const Archive *archive)
{
    return !archive->written;
}

int64_t archive_integer(Archive *archive, int64_t value, int64_t least, int64_t most);
// For a variable of any integer type.
#define ARCHIVE(archive, variable, least, most)                                                    \
    ((variable) = (typeof(variable))archive_integer(archive, variable, least, most))

void archive_doubles(Archive *archive, double *values, long count);
// When reading, these make a new one.
void archive_bytes(Archive *archive, GBytes **bytes);
void archive_string(Archive *archive, char **string);
