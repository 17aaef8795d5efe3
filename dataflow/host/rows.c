#include "host/rows.h"

#include "common/table.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

typedef struct {
    Lines lines;
    Table table; // of the current line
    Type type;
    GArray *values;
} Reader;

// A comma before three digits could mark thousands, unless the number starts with 0.
static bool could_mark_thousands(const char *text, const char *comma)
{
    text += strspn(text, "+-");
    return *text != '0' && comma > text && comma - text <= 3 && strlen(comma) == 4 &&
           strspn(comma + 1, "0123456789") == 3;
}

static const char *convert(const char *text, Type type, BuranValue *value)
{
    char *end;
    errno = 0;
    if (type == TYPE_INTEGER) {
        value->integer = g_ascii_strtoll(text, &end, 10);
        if (!*end)
            return errno ? "is too large for a 64-bit integer" : NULL;
    }
    double real = g_ascii_strtod(text, &end);
    if (*end)
        return "is not a number";
    if (errno && isinf(real))
        return "is too large for a real";
    if (type == TYPE_REAL)
        value->real = real;
    else if (fabs(real) <= 0x1p53 && real == trunc(real))
        value->integer = (int64_t)real;
    else
        return "is not an integer";
    return NULL;
}

// Returns NULL, or what is wrong with the cell.
static const char *read_cell(Span cell, Type type, BuranValue *value)
{
    char text[LONGEST_NUMBER + 1];
    size_t length = cell.end - cell.begin;
    if (!length || length > LONGEST_NUMBER)
        return "is not a number";
    memcpy(text, cell.begin, length);
    text[length] = 0;
    char *comma = strchr(text, ',');
    if (comma && could_mark_thousands(text, comma))
        return "is ambiguous, since a comma may mark thousands; write it with a point, or without";
    if (comma)
        *comma = '.';
    return convert(text, type, value);
}

static bool read_values(Reader *reader, GError **error)
{
    g_array_set_size(reader->values, 0);
    for (Span rest = reader->table.line, cell; table_next_field(&reader->table, &rest, &cell);) {
        BuranValue value;
        const char *fault = read_cell(cell, reader->type, &value);
        if (fault)
            return buran_fail_at(error, buran_lines_place(&reader->lines, cell.begin), "'%.*s' %s",
                                 SPAN_TEXT(cell), fault);
        g_array_append_val(reader->values, value);
    }
    return true;
}

static bool next_row(Table *table)
{
    return table->separator_is_fixed ? table_next_line(table) : table_find_data(table, LONG_MAX);
}

// Carriage returns part it further.
static bool read_line(Reader *reader, RowVisitor *visit, void *context, GError **error)
{
    const Lines *lines = &reader->lines;
    bool has_feed = lines->begin < lines->end && lines->end[-1] == '\n';
    reader->table.rest = (Span){lines->begin, lines->end - has_feed};
    while (next_row(&reader->table))
        if (!read_values(reader, error) ||
            !visit((BuranValue *)reader->values->data, reader->values->len,
                   buran_lines_place(lines, reader->table.line.begin), context, error))
            return false;
    return true;
}

bool buran_read_rows(Lines lines, Type type, RowVisitor *visit, void *context, GError **error)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(BuranValue));
    Reader reader = {lines, {.path = lines.name, .line_end = '\r'}, type, values};
    GError *local = NULL;
    while (buran_lines_next(&reader.lines, &local) && read_line(&reader, visit, context, &local))
        ;
    if (!local && !reader.table.separator_is_fixed)
        fail(&local, "%s: there is no row of numbers", lines.name);
    buran_lines_close(&reader.lines);
    return buran_pass_on(error, local);
}
