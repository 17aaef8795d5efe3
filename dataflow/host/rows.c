#include "host/rows.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

typedef struct {
    const char *begin, *end;
} Cell;

typedef struct {
    Lines lines;
    Type type;
    const char *separators; // NULL until the first row of numbers
    GArray *cells, *values;
} Reader;

static const char blanks[] = " \t";

static const char *separators_of(const char *line)
{
    static const char *const choices[] = {";", "\t", ","};
    line += strspn(line, blanks);
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        // A tab after a comma, or at the end of a line, only pads.
        const char *found = strchr(line, *choices[i]);
        if (found && (*found != '\t' || (found[-1] != ',' && found[strspn(found, " \t\r\n")])))
            return choices[i];
    }
    return blanks;
}

static bool is_padding(char letter)
{
    return g_ascii_isspace(letter) || letter == '"';
}

static Cell trimmed(const char *begin, const char *end)
{
    while (begin < end && is_padding(*begin))
        begin++;
    while (begin < end && is_padding(end[-1]))
        end--;
    return (Cell){begin, end};
}

static const char *cell_end(const char *at, const char *separators)
{
    const char *quote = *at == '"' ? strchr(at + 1, '"') : NULL;
    at = quote ? quote : at;
    return at + strcspn(at, separators);
}

// Drops the empty cells at the end of the row.
static void split(Reader *reader, const char *separators)
{
    guint filled = 0;
    g_array_set_size(reader->cells, 0);
    for (const char *at = reader->lines.begin, *end; at < reader->lines.end; at = end + 1) {
        end = cell_end(at, separators);
        Cell cell = trimmed(at, end);
        if (cell.begin < cell.end || separators != blanks)
            g_array_append_val(reader->cells, cell);
        if (cell.begin < cell.end)
            filled = reader->cells->len;
    }
    g_array_set_size(reader->cells, filled);
}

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
static const char *read_cell(Cell cell, Type type, BuranValue *value)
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

static bool is_heading(const Reader *reader)
{
    BuranValue unused;
    for (guint i = 0; i < reader->cells->len; i++) {
        Cell cell = g_array_index(reader->cells, Cell, i);
        if (cell.begin == cell.end)
            continue;
        // A row that starts like a number is data, however it goes on.
        return !strchr("0123456789+-.", *cell.begin) && read_cell(cell, TYPE_REAL, &unused);
    }
    return true;
}

static bool read_values(Reader *reader, GError **error)
{
    g_array_set_size(reader->values, reader->cells->len);
    for (guint i = 0; i < reader->cells->len; i++) {
        Cell cell = g_array_index(reader->cells, Cell, i);
        const char *fault =
            read_cell(cell, reader->type, &g_array_index(reader->values, BuranValue, i));
        if (fault)
            return buran_fail_at(error, buran_lines_place(&reader->lines, cell.begin), "'%.*s' %s",
                                 (int)MIN(cell.end - cell.begin, 40), cell.begin, fault);
    }
    return true;
}

static bool read_row(Reader *reader, RowVisitor *visit, void *context, GError **error)
{
    const char *line = reader->lines.begin;
    if (*line == '#' || *line == '%')
        return true;
    const char *separators = reader->separators ? reader->separators : separators_of(line);
    split(reader, separators);
    if (!reader->cells->len || (!reader->separators && is_heading(reader)))
        return true;
    reader->separators = separators;
    return read_values(reader, error) &&
           visit((BuranValue *)reader->values->data, reader->values->len,
                 buran_lines_place(&reader->lines, line), context, error);
}

bool buran_read_rows(Lines lines, Type type, RowVisitor *visit, void *context, GError **error)
{
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(Cell));
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(BuranValue));
    Reader reader = {.lines = lines, .type = type, .cells = cells, .values = values};
    GError *local = NULL;
    while (buran_lines_next(&reader.lines, &local) && read_row(&reader, visit, context, &local))
        ;
    if (!reader.separators)
        buran_fail(&local, "%s: there is no row of numbers", lines.name);
    buran_lines_close(&reader.lines);
    return buran_pass_on(error, local);
}
