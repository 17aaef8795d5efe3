#include "readers/csv.h"

#include "readers/csv_lines.h"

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

bool csv_read(Table *table, int width, int readers, Rows *rows, GError **error)
{
    bool has_labels = find_labelled_header(table, width);
    if (!(has_labels ? table_next_line(table) : table_find_data(table, width)))
        return fail(error, "%s: there is no row of %d numbers", table->path, width);
    if (is_column_numbers(table, width))
        return table_fail(
            table, error,
            "the row may be a header of column numbers; remove it, or write 0 as 0.0");
    *rows = (Rows){.width = width};
    return csv_lines_read(table, has_labels, readers, rows, error);
}
