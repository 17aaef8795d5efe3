#include "readers/triples.h"

#include "common/memory.h"
#include "model/network.h"

#include <string.h>

typedef struct {
    bool is_array, is_pattern;
    float mirror; // what an entry is multiplied by across the diagonal; 0 for a general matrix
    long entries;
} Format;

void triples_clear(Triples *triples)
{
    g_clear_pointer(&triples->entries, g_free);
}

bool table_is_matrix_market(const Table *table)
{
    static const char banner[] = "%%MatrixMarket";
    Span start = table->rest;
    start.end = start.begin + MIN(start.end - start.begin, (long)strlen(banner));
    return span_is(start, banner);
}

static bool is_whole(double value, double least, double most)
{
    return value >= least && value <= most && value == (double)(long)value;
}

// ---- Matrix Market's header ----

static bool read_banner(const Table *table, Format *format, GError **error)
{
    Table banner = {.path = table->path, .line = table->rest, .line_number = 1, .separator = ' '};
    for (banner.line.end = banner.line.begin;
         banner.line.end < table->rest.end && !strchr("\r\n", *banner.line.end);)
        banner.line.end++;
    Span word[5];
    if (table_fields(&banner, word, 5) != 5 || !span_is(word[1], "matrix"))
        return table_fail(&banner, error, "expected \"%%%%MatrixMarket matrix\" and three words");
    format->is_array = span_is(word[2], "array");
    format->is_pattern = span_is(word[3], "pattern");
    format->mirror = (float)(span_is(word[4], "symmetric") - span_is(word[4], "skew-symmetric"));
    if (!format->is_array && !span_is(word[2], "coordinate"))
        return table_fail(&banner, error, "the format \"%.*s\" is not known", SPAN_TEXT(word[2]));
    if (span_is(word[3], "complex") || (format->mirror == 0 && !span_is(word[4], "general")))
        return table_fail(&banner, error, "a %.*s %.*s matrix is not supported", SPAN_TEXT(word[3]),
                          SPAN_TEXT(word[4]));
    return true;
}

static bool read_size(Table *table, Format *format, Triples *triples, GError **error)
{
    double size[3] = {0};
    table->separator = ' ';
    table_fix_separator(table);
    if (!table_next_line(table))
        return fail(error, "%s: truncated: the line that gives the size is missing", table->path);
    if (table_numbers(table, size, 3, NULL) != (format->is_array ? 2 : 3) ||
        !is_whole(size[0], 1, MOST_ROWS) || !is_whole(size[1], 1, MOST_LAYER_NEURONS) ||
        !is_whole(size[2], 0, G_MAXINT))
        return table_fail(table, error,
                          "expected the counts of rows (1 to %d), columns (1 to %d)%s", MOST_ROWS,
                          MOST_LAYER_NEURONS, format->is_array ? "" : " and entries");
    if (format->mirror != 0 && size[0] != size[1])
        return table_fail(table, error, "a symmetric matrix must be square");
    triples->rows = (int)size[0];
    triples->columns = (int)size[1];
    triples->declares_size = true;
    double stored = size[0] * (format->mirror == 0 ? size[1] : (size[1] + format->mirror) / 2);
    format->entries = (long)(format->is_array ? stored : size[2]);
    return true;
}

// ---- Entries ----

static void add_entry(Triples *triples, Triple entry, float mirror)
{
    if (entry.value == 0)
        return;
    if (triples->count + 2 > triples->capacity) {
        triples->capacity = 2 * triples->capacity + 1024;
        triples->entries = g_renew(Triple, triples->entries, triples->capacity);
    }
    triples->entries[triples->count++] = entry;
    if (mirror != 0 && entry.row != entry.column)
        triples->entries[triples->count++] =
            (Triple){entry.column, entry.row, mirror * entry.value};
}

static bool read_entry(Table *table, const Format *format, const Triples *limits, Triple *entry,
                       GError **error)
{
    double field[3] = {0, 0, 1};
    long count = table_numbers(table, field, 3, error);
    if (count < 0)
        return false;
    if (count != (format->is_pattern ? 2 : 3))
        return table_fail(table, error, "expected a row, a column%s, and found %ld numbers",
                          format->is_pattern ? "" : " and a value", count);
    if (!is_whole(field[0], 1, limits->rows) || !is_whole(field[1], 1, limits->columns))
        return table_fail(table, error,
                          "there is no row %.10g, column %.10g; they count from 1 to %d and %d",
                          field[0], field[1], limits->rows, limits->columns);
    *entry = (Triple){(int)field[0] - 1, (int)field[1] - 1, (float)field[2]};
    return true;
}

// An array runs down its columns, and starts each at the diagonal if it is symmetric.
static bool read_array_entry(Table *table, const Format *format, int rows, Triple *entry,
                             GError **error)
{
    double value = 0;
    long count = table_numbers(table, &value, 1, error);
    entry->value = (float)value;
    if (++entry->row == rows) {
        entry->column++;
        entry->row = format->mirror == 0 ? 0 : entry->column + (format->mirror < 0);
    }
    return count == 1 || (count >= 0 && table_fail(table, error, "expected one number"));
}

static bool read_matrix_market(Table *table, Triples *triples, GError **error)
{
    Format format = {0};
    if (!read_banner(table, &format, error) || !read_size(table, &format, triples, error))
        return false;
    Triple entry = {.row = format.mirror < 0 ? 0 : -1};
    for (long count = 0; count < format.entries; count++) {
        if (!table_next_line(table))
            return fail(error, "%s: truncated: the file ends after %ld of its %ld entries",
                        table->path, count, format.entries);
        if (!(format.is_array ? read_array_entry(table, &format, triples->rows, &entry, error)
                              : read_entry(table, &format, triples, &entry, error)))
            return false;
        add_entry(triples, entry, format.mirror);
    }
    return !table_next_line(table) ||
           table_fail(table, error, "there are more than the %ld entries declared", format.entries);
}

static bool read_plain(Table *table, Triples *triples, GError **error)
{
    const Triples limits = {.rows = MOST_ROWS, .columns = MOST_LAYER_NEURONS};
    if (!table_find_data(table, 3))
        return fail(error, "%s: there is no line of row, column and value", table->path);
    do {
        Triple entry;
        if (!read_entry(table, &(Format){0}, &limits, &entry, error))
            return false;
        add_entry(triples, entry, 0);
        triples->rows = MAX(triples->rows, entry.row + 1);
        triples->columns = MAX(triples->columns, entry.column + 1);
    } while (table_next_line(table));
    return true;
}

bool triples_read(Table *table, Triples *triples, GError **error)
{
    *triples = (Triples){0};
    return table_is_matrix_market(table) ? read_matrix_market(table, triples, error)
                                         : read_plain(table, triples, error);
}

// ---- Grouping ----

static Rows group(const Triples *triples, bool by_column)
{
    const Triple *entries = triples->entries;
    long count = triples->count;
    Rows rows = {.count = by_column ? triples->columns : triples->rows,
                 .width = by_column ? triples->rows : triples->columns,
                 .values = ALIGNED_NEW(float, count),
                 .columns = ALIGNED_NEW(int, count)};
    // Counted one place late, each start has moved to its own place once its row is filled.
    rows.starts = ZEROED_NEW(long, rows.count + 2);
    long *next = rows.starts + 1;
    for (long i = 0; i < count; i++)
        next[(by_column ? entries[i].column : entries[i].row) + 1]++;
    accumulate(next, rows.count);
    for (long i = 0; i < count; i++) {
        long place = next[by_column ? entries[i].column : entries[i].row]++;
        rows.columns[place] = by_column ? entries[i].row : entries[i].column;
        rows.values[place] = entries[i].value;
    }
    return rows;
}

Rows triples_by_row(const Triples *triples)
{
    return group(triples, false);
}

Rows triples_by_column(const Triples *triples)
{
    return group(triples, true);
}
