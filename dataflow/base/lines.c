#include "base/lines.h"

#include "common/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static Lines before_first_line(const char *name, FILE *stream)
{
    static const char nothing[] = "";
    return (Lines){.name = name, .stream = stream, .begin = nothing, .end = nothing};
}

bool buran_lines_open(Lines *lines, const char *path, GError **error)
{
    *lines = before_first_line(path, strcmp(path, "-") == 0 ? stdin : fopen(path, "re"));
    return lines->stream || fail(error, "%s: %s", path, g_strerror(errno));
}

void buran_lines_of_text(Lines *lines, const char *name, const char *text, size_t bytes)
{
    *lines = before_first_line(name, fmemopen((void *)text, bytes, "r"));
    if (!lines->stream)
        g_error("fmemopen: %s", g_strerror(errno));
}

void buran_lines_close(Lines *lines)
{
    if (lines->stream && lines->stream != stdin)
        fclose(lines->stream);
    free(lines->buffer);
    *lines = (Lines){0};
}

bool buran_lines_next(Lines *lines, GError **error)
{
    ssize_t bytes = getline(&lines->buffer, &lines->capacity, lines->stream);
    if (bytes < 0) {
        if (!feof(lines->stream))
            fail(error, "%s: %s", lines->name, g_strerror(errno));
        return false;
    }
    lines->begin = lines->buffer;
    lines->end = lines->buffer + bytes;
    if (lines->number++ == 0 && g_str_has_prefix(lines->begin, "\xEF\xBB\xBF"))
        lines->begin += 3;
    if (memchr(lines->buffer, 0, bytes))
        return buran_fail_at(error, buran_lines_place(lines, strchr(lines->begin, 0)),
                             "a zero byte: the file is not UTF-8 text");
    return true;
}
