#include "forecast/learner/archive.h"

#include <string.h>

// Reading past the end gives zeros.
static void archive_word(Archive *archive, void *value)
{
    uint64_t word = 0;
    if (!archive_is_reading(archive)) {
        memcpy(&word, value, sizeof word);
        word = GUINT64_TO_LE(word);
        g_string_append_len(archive->written, (const char *)&word, sizeof word);
        return;
    }
    if (archive->end - archive->next >= (long)sizeof word) {
        memcpy(&word, archive->next, sizeof word);
        archive->next += sizeof word;
    } else
        archive->is_damaged = true;
    word = GUINT64_FROM_LE(word);
    memcpy(value, &word, sizeof word);
}

int64_t archive_integer(Archive *archive, int64_t value, int64_t least, int64_t most)
{
    archive_word(archive, &value);
    if (!archive_is_reading(archive) || (value >= least && value <= most))
        return value;
    archive->is_damaged = true;
    return least;
}

void archive_doubles(Archive *archive, double *values, long count)
{
    for (long i = 0; i < count; i++)
        archive_word(archive, &values[i]);
}

void archive_bytes(Archive *archive, GBytes **bytes)
{
    size_t size = 0;
    const char *data = archive_is_reading(archive) ? NULL : g_bytes_get_data(*bytes, &size);
    ARCHIVE(archive, size, 0, MAX(archive->end - archive->next - 8, 0));
    if (archive_is_reading(archive)) {
        *bytes = g_bytes_new(archive->next, size);
        archive->next += size;
    } else
        g_string_append_len(archive->written, data, (gssize)size);
}

void archive_string(Archive *archive, char **string)
{
    g_autoptr(GBytes) bytes =
        archive_is_reading(archive) ? NULL : g_bytes_new_static(*string, strlen(*string));
    archive_bytes(archive, &bytes);
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    if (archive_is_reading(archive))
        *string = g_strndup(size > 0 ? text : "", size);
}
