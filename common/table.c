#include "common/table.h"

#include "common/number.h"

#include <string.h>

enum { SNIFFED_BYTES = 4096, SHOWN_BYTES = 40 };

static const char *span_find(Span span, char character)
{
    return memchr(span.begin, character, span.end - span.begin);
}

int span_shown_bytes(Span span)
{
    if (span.end - span.begin <= SHOWN_BYTES)
        return (int)(span.end - span.begin);
    const char *cut = g_utf8_find_prev_char(span.begin, span.begin + SHOWN_BYTES + 1);
    return cut ? (int)(cut - span.begin) : SHOWN_BYTES;
}

bool span_is(Span span, const char *word)
{
    size_t length = span.end - span.begin;
    return length == strlen(word) && g_ascii_strncasecmp(span.begin, word, length) == 0;
}

// ---- Lines ----

bool table_open(Table *table, const char *path, GBytes *bytes, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size), *text = data ? data : "";
    Span all = {text, text + size}, start = {text, text + MIN(size, SNIFFED_BYTES)};
    *table = (Table){.path = path, .rest = all, .point = '.'};
    table->line_end = span_find(all, '\n') ? '\n' : '\r';
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        table->rest.begin += 3;
    return !span_find(start, '\0') || fail(error, "%s: the file is not UTF-8 text", path);
}

static bool is_filler(char character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == ',' ||
           character == ';';
}

static char separator_of(Span line)
{
    for (const char *separator = ";\t,"; *separator; separator++)
        if (span_find(line, *separator))
            return *separator;
    return ' ';
}

static bool has_content(Span line)
{
    while (line.begin < line.end && (is_filler(*line.begin) || *line.begin == '"'))
        line.begin++;
    if (line.begin == line.end || *line.begin == '%')
        return false;
    if (*line.begin != '#')
        return true;
    // A spreadsheet writes a failed cell as #N/A, #DIV/0! or the like, and that is no comment.
    Span word = {line.begin, line.begin};
    while (word.end < line.end && !is_filler(*word.end))
        word.end++;
    return span_is(word, "#N/A") || span_is(word, "#NAME?") ||
           (word.end[-1] == '!' && word.end - word.begin > 2);
}

bool table_next_line(Table *table)
{
    while (table->rest.begin < table->rest.end) {
        const char *end = span_find(table->rest, table->line_end);
        Span line = {table->rest.begin, end ? end : table->rest.end};
        table->rest.begin = end ? end + 1 : table->rest.end;
        table->line_number++;
        while (line.end > line.begin && is_filler(line.end[-1]))
            line.end--;
        if (!has_content(line) && !(table->has_one_column && span_is(line, "\"\"")))
            continue;
        table->line = line;
        if (!table->separator_is_fixed)
            table->separator = separator_of(line);
        return true;
    }
    return false;
}

void table_fix_separator(Table *table)
{
    table->separator_is_fixed = true;
}

// ---- Fields ----

static bool is_padding(const Table *table, char character)
{
    return character == ' ' || (character == '\t' && table->separator != '\t');
}

static const char *skip_padding(const Table *table, Span span)
{
    while (span.begin < span.end && is_padding(table, *span.begin))
        span.begin++;
    return span.begin;
}

static bool is_separator(const Table *table, char character)
{
    return character == table->separator || (table->separator == ' ' && character == '\t');
}

bool table_next_field(const Table *table, Span *fields, Span *field)
{
    const char *begin = skip_padding(table, *fields), *end = begin;
    if (begin == fields->end)
        return false;
    for (bool quoted = false; end < fields->end && (quoted || !is_separator(table, *end)); end++)
        quoted ^= *end == '"' && *begin == '"';
    fields->begin = end + (end < fields->end);
    while (end > begin && is_padding(table, end[-1]))
        end--;
    bool has_quotes = end - begin >= 2 && *begin == '"' && end[-1] == '"';
    *field = (Span){begin + has_quotes, end - has_quotes};
    return true;
}

int table_fields(const Table *table, Span *fields, int capacity)
{
    int count = 0;
    for (Span rest = table->line, field; table_next_field(table, &rest, &field); count++)
        if (count < capacity)
            fields[count] = field;
    return count;
}

// ---- Numbers ----

// A file keeps to one decimal mark, so that a thousands separator is refused and not misread.
bool table_number(Table *table, Span field, double *value)
{
    char point = table->point;
    if (!table->has_met_point && table->separator != ',' && span_find(field, ','))
        point = ',';
    if (number_parse(field.begin, field.end, point, value) != field.end ||
        !number_fits_float(*value))
        return false;
    table->point = point;
    table->has_met_point |= span_find(field, point) != NULL;
    return true;
}

// Most lines are bare numbers and separators. Returns -1 for any other.
static long read_bare_numbers(Table *table, double *values, long capacity)
{
    NumberList list = {table->line.begin, table->line.end, table->rest.end,
                       table->separator,  table->point,    table->has_met_point};
    long count = number_parse_list(&list, values, capacity);
    if (count >= 0)
        table->has_met_point = list.has_point;
    return count;
}

static bool refuse_field(const Table *table, long column, Span field, GError **error)
{
    if (field.begin == field.end)
        return table_fail(table, error, "column %ld is empty", column);
    return table_fail(table, error, "column %ld holds \"%.*s\", which is not a finite number%s",
                      column, SPAN_TEXT(field), table->point == ',' ? " with a decimal comma" : "");
}

long table_numbers(Table *table, double *values, long capacity, GError **error)
{
    long count = read_bare_numbers(table, values, capacity);
    if (count >= 0)
        return count;
    count = 0;
    for (Span rest = table->line, field; table_next_field(table, &rest, &field); count++) {
        double value = 0;
        if (!table_number(table, field, &value) && !refuse_field(table, count + 1, field, error))
            return -1;
        if (count < capacity)
            values[count] = value;
    }
    return count;
}

// ---- Headers ----

// Values that a float cannot hold count too: they are faults in the data, and no header.
static bool looks_numeric(Span field)
{
    static const char *const failures[] = {"nan", "inf", "-inf", "#N/A"};
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        if (span_is(field, failures[i]))
            return true;
    double value;
    return number_parse(field.begin, field.end, '.', &value) == field.end ||
           number_parse(field.begin, field.end, ',', &value) == field.end;
}

// A damaged row must not pass for a title. Words between spaces are one, even with a year in them.
static bool is_data(const Table *table, long width)
{
    long fields = 0, numbers = 0;
    bool begins_with_number = false;
    for (Span rest = table->line, field; table_next_field(table, &rest, &field); fields++) {
        numbers += looks_numeric(field);
        begins_with_number |= fields == 0 && numbers == 1;
    }
    if (2 * numbers > fields)
        return true;
    if (table->separator == ' ')
        return fields == width && 2 * numbers == fields;
    return begins_with_number || (numbers > 0 && fields >= width);
}

bool table_find_data(Table *table, long width)
{
    while (table_next_line(table))
        if (is_data(table, width)) {
            table_fix_separator(table);
            return true;
        }
    return false;
}
