#include "readers/csv.h"

#include "common/memory.h"
#include "readers/csv_lines.h"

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

// ---- Named columns ----

typedef char *Spelling(const char *text, gssize length);

static char *spell_exactly(const char *text, gssize length)
{
    return g_strndup(text, length);
}

// The place of each field among the names, or NULL unless the fields are just those.
static int *match_names(const Table *header, char **names, int width, Spelling *spell)
{
    g_autoptr(GHashTable) unused = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree int *places = ZEROED_NEW(int, width);
    for (int i = 0; i < width; i++)
        g_hash_table_insert(unused, spell(names[i], (gssize)strlen(names[i])), names + i);
    int count = 0;
    for (Span rest = header->line, field; table_next_field(header, &rest, &field);) {
        g_autofree char *name = spell(field.begin, field.end - field.begin);
        char **found = g_hash_table_lookup(unused, name);
        if (!found && (*name || count > 0)) // the row labels have an empty name
            return NULL;
        if (found)
            places[count++] = (int)(found - names);
        g_hash_table_remove(unused, name);
    }
    return count == width ? g_steal_pointer(&places) : NULL;
}

// Looks at the lines of `table` above the first line of data.
static int *find_places(Table table, long data_line, char **names, int width)
{
    int *places = NULL;
    while (!places && table_next_line(&table) && table.line_number < data_line)
        if (table_fields(&table, NULL, 0) >= width &&
            !(places = match_names(&table, names, width, spell_exactly)))
            places = match_names(&table, names, width, g_ascii_strdown);
    return places;
}

static void move_columns(Rows *rows, const int *places)
{
    g_autofree float *copy = ALIGNED_NEW(float, rows->width);
    for (long i = 0; i < rows->count; i++) {
        float *row = rows->values + i * rows->width;
        memcpy(copy, row, rows->width * sizeof(float));
        for (int column = 0; column < rows->width; column++)
            row[places[column]] = copy[column];
    }
}

// ---- The file ----

bool csv_read(Table *table, int width, char **names, int readers, Rows *rows, GError **error)
{
    Table start = *table;
    bool has_labels = find_labelled_header(table, width);
    if (!(has_labels ? table_next_line(table) : table_find_data(table, width)))
        return fail(error, "%s: there is no row of %d numbers", table->path, width);
    if (is_column_numbers(table, width))
        return table_fail(
            table, error,
            "the row may be a header of column numbers; remove it, or write 0 as 0.0");
    *rows = (Rows){.width = width};
    table->has_one_column = width == 1 && !has_labels;
    g_autofree int *places = names ? find_places(start, table->line_number, names, width) : NULL;
    if (!csv_lines_read(table, has_labels, readers, rows, error))
        return false;
    if (places)
        move_columns(rows, places);
    return true;
}
