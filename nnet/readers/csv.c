#include "readers/csv.h"

#include "common/memory.h"
#include "common/progress.h"

#include <string.h>

// pandas and R write the rows' labels under a header whose first cell is empty.
static bool find_labelled_header(Table *table, int width)
{
    Table start = *table;
    Span first;
    if (table_next_line(table) && table_fields(table, &first, 1) == width + 1 &&
        first.begin == first.end) {
        table_fix_separator(table);
        return true;
    }
    *table = start;
    return false;
}

// Whether the line is pandas' default header, "0,1,2", over rows that are spelt with fractions.
static bool is_column_numbers(const Table *table, int width)
{
    int count = 0;
    for (Span rest = table->line, field; table_next_field(table, &rest, &field); count++) {
        char number[16];
        g_snprintf(number, sizeof number, "%d", count);
        if (!span_is(field, number))
            return false;
    }
    Table next = *table;
    if (count != width || width < 3 || !table_next_line(&next))
        return false;
    int fractions = 0;
    for (const char *text = next.line.begin; text < next.line.end; text++)
        fractions += *text == '.';
    return fractions == width;
}

static long count_lines(const Table *table)
{
    long count = 1;
    for (const char *text = table->rest.begin; text; count++)
        if ((text = memchr(text, table->line_end, table->rest.end - text)))
            text++;
    return count;
}

static bool read_row(Table *table, double *numbers, Rows *rows, GError **error)
{
    long count = table_numbers(table, numbers, rows->width, error);
    if (count < 0)
        return false;
    if (count != rows->width)
        return table_fail(table, error, "the row has %ld value%s, and the model takes %d", count,
                          count == 1 ? "" : "s", rows->width);
    float *row = rows->values + rows->count++ * rows->width;
    for (int i = 0; i < rows->width; i++)
        row[i] = (float)numbers[i];
    return true;
}

bool csv_read(Table *table, int width, Rows *rows, GError **error)
{
    bool has_labels = find_labelled_header(table, width);
    if (!(has_labels ? table_next_line(table) : table_find_data(table, width)))
        return fail(error, "%s: there is no row of %d numbers", table->path, width);
    if (is_column_numbers(table, width))
        return table_fail(
            table, error,
            "the row may be a header of column numbers; remove it, or write 0 as 0.0");
    // A value takes two bytes or more.
    long bytes = table->rest.end - table->line.begin;
    long capacity = MIN(count_lines(table), bytes / (2L * width) + 1);
    *rows = (Rows){.width = width, .values = ALIGNED_NEW(float, capacity *width)};
    g_autofree double *numbers = ZEROED_NEW(double, width);
    do {
        Span label;
        if (has_labels)
            table_next_field(table, &table->line, &label);
        if (!read_row(table, numbers, rows, error))
            return false;
        if (rows->count % 256 == 0)
            progress_show("reading inputs", rows->count, capacity);
    } while (table_next_line(table));
    return true;
}
