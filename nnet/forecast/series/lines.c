#include "forecast/series/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 16, MOST_LINE_BYTES = 1 << 24, STOP_CHECK_MILLISECONDS = 200 };

static bool is_readable(const Lines *lines, int milliseconds)
{
    return poll(&(struct pollfd){lines->descriptor, POLLIN, 0}, 1, milliseconds) > 0;
}

static bool must_stop(const Lines *lines)
{
    return lines->stop && *lines->stop;
}

// A stop drops the line that was still arriving.
static bool read_piece(Lines *lines, size_t whole_bytes, GError **error)
{
    GString *buffer = lines->buffer;
    while (lines->stop && !must_stop(lines) && !is_readable(lines, STOP_CHECK_MILLISECONDS))
        continue;
    if (must_stop(lines)) {
        g_string_truncate(buffer, whole_bytes);
        lines->has_ended = true;
        return true;
    }
    size_t held = buffer->len;
    g_string_set_size(buffer, held + PIECE_BYTES);
    ssize_t got = TEMP_FAILURE_RETRY(read(lines->descriptor, buffer->str + held, PIECE_BYTES));
    g_string_truncate(buffer, held + MAX(got, 0));
    lines->has_ended = got <= 0;
    return got >= 0 || fail(error, "%s: %s", lines->table.path, g_strerror(errno));
}

static bool check_line_size(const Lines *lines, size_t bytes, GError **error)
{
    return bytes <= MOST_LINE_BYTES || fail(error, "%s: a line is longer than %d MiB",
                                            lines->table.path, MOST_LINE_BYTES >> 20);
}

static void find_whole_lines(Lines *lines, size_t searched_bytes, size_t whole_bytes)
{
    const GString *buffer = lines->buffer;
    const char *last =
        memrchr(buffer->str + searched_bytes, lines->table.line_end, buffer->len - searched_bytes);
    lines->table.rest = (Span){buffer->str, lines->has_ended ? buffer->str + buffer->len
                                            : last           ? last + 1
                                                             : buffer->str + whole_bytes};
}

static bool read_more(Lines *lines, GError **error)
{
    Span rest = lines->table.rest;
    size_t whole_bytes = rest.end - rest.begin;
    g_string_erase(lines->buffer, 0, rest.begin - lines->buffer->str);
    size_t held = lines->buffer->len;
    bool is_read = read_piece(lines, whole_bytes, error);
    find_whole_lines(lines, MIN(held, lines->buffer->len), whole_bytes);
    return is_read && check_line_size(lines, held - whole_bytes, error);
}

// A carriage return that ends the buffer may yet be followed by a line feed.
static bool shows_line_end(const GString *buffer)
{
    return memchr(buffer->str, '\n', buffer->len) ||
           (buffer->len > 1 && memchr(buffer->str, '\r', buffer->len - 1));
}

bool lines_open(Lines *lines, const char *path, const volatile sig_atomic_t *stop, GError **error)
{
    bool is_standard = g_str_equal(path, "-");
    *lines = (Lines){.table.path = is_standard ? "standard input" : path,
                     .buffer = g_string_new(NULL),
                     .stop = stop};
    struct stat status;
    lines->descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (lines->descriptor < 0 || fstat(lines->descriptor, &status) != 0)
        return fail(error, "%s: %s", lines->table.path, g_strerror(errno));
    lines->is_stream = !S_ISREG(status.st_mode);
    while (!lines->has_ended && !shows_line_end(lines->buffer))
        if (!read_piece(lines, 0, error) || !check_line_size(lines, lines->buffer->len, error))
            return false;
    g_autoptr(GBytes) start = g_bytes_new_static(lines->buffer->str, lines->buffer->len);
    if (lines->buffer->len > 0 && !table_open(&lines->table, lines->table.path, start, error))
        return false;
    if (lines->buffer->len > 0)
        g_string_erase(lines->buffer, 0, lines->table.rest.begin - lines->buffer->str);
    find_whole_lines(lines, 0, 0);
    return true;
}

void lines_close(Lines *lines)
{
    if (lines->descriptor >= 0)
        close(lines->descriptor);
    g_string_free(lines->buffer, true);
}

bool lines_look_ahead(Lines *lines, long count, GError **error)
{
    for (long seen_bytes = 0;;) {
        Table ahead = lines->table;
        ahead.rest.begin += seen_bytes;
        while (count > 0 && table_next_line(&ahead))
            count--;
        if (count == 0 || lines->has_ended)
            return true;
        seen_bytes = ahead.rest.begin - lines->table.rest.begin;
        if (!read_more(lines, error))
            return false;
    }
}

bool lines_next(Lines *lines, GError **error)
{
    while (!table_next_line(&lines->table))
        if (lines->has_ended || !read_more(lines, error))
            return false;
    return true;
}

bool lines_wait(Lines *lines, int milliseconds)
{
    Table ahead = lines->table;
    return table_next_line(&ahead) || lines->has_ended || is_readable(lines, milliseconds);
}
