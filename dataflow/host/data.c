#include "host/data.h"

#include "host/rows.h"
#include "host/spill.h"

#include <inttypes.h>

enum { BLOCK = 256, CACHED_BLOCKS = 127 };

struct DataTable {
    char *path;
    int64_t rows, columns;
    Spill spill;
    int64_t cached[CACHED_BLOCKS]; // the number of each block, from 1
    BuranValue blocks[CACHED_BLOCKS][BLOCK];
};

void buran_data_free(DataTable *table)
{
    buran_spill_clear(&table->spill);
    g_free(table->path);
    g_free(table);
}

// Until the file has been read, the first block of the cache gathers what is to be written.
static bool add_row(const BuranValue *row, int64_t count, Place place, void *context,
                    GError **error)
{
    DataTable *table = context;
    if (table->rows && count != table->columns)
        return buran_fail_at(error, place,
                             "this row has %" PRId64 " number%s, and those above have %" PRId64,
                             count, count == 1 ? "" : "s", table->columns);
    table->columns = count;
    for (int64_t i = 0, at = table->rows++ * count; i < count; i++) {
        table->blocks[0][at++ % BLOCK] = row[i];
        if (at % BLOCK == 0)
            buran_spill_append(&table->spill, table->blocks[0], sizeof table->blocks[0]);
    }
    return true;
}

DataTable *buran_data_open(const char *path, Type type, GError **error)
{
    DataTable *table = g_new0(DataTable, 1);
    table->path = g_strdup(path);
    Lines lines;
    if (buran_lines_open(&lines, path, error) &&
        buran_read_rows(lines, type, add_row, table, error))
        buran_spill_append(&table->spill, table->blocks[0], sizeof table->blocks[0]);
    else
        g_clear_pointer(&table, buran_data_free);
    return table;
}

static BuranValue element(DataTable *table, int64_t at)
{
    int64_t block = at / BLOCK, slot = block % CACHED_BLOCKS;
    size_t bytes = sizeof table->blocks[slot];
    if (table->cached[slot] != block + 1)
        buran_spill_read(&table->spill, block * bytes, table->blocks[slot], bytes);
    table->cached[slot] = block + 1;
    return table->blocks[slot][at % BLOCK];
}

static bool check_index(const DataTable *table, const Expr *index, int64_t value, int64_t count,
                        const char *unit, GError **error)
{
    return (value >= 1 && value <= count) ||
           buran_fail_at(error, index->place,
                         "there is no %s %" PRId64 " in %s, which has %" PRId64 ", counted from 1",
                         unit, value, table->path, count);
}

bool buran_data_read(DataTable *table, const Expr *expr, int64_t first, int64_t second,
                     BuranValue *value, GError **error)
{
    Expr *const *indices = expr->operands;
    if (expr->kind != EXPR_ELEMENT)
        value->integer = expr->kind == EXPR_ROWS ? table->rows : table->columns;
    else if (!indices[1]) {
        if (!check_index(table, indices[0], first, table->rows * table->columns, "number", error))
            return false;
        *value = element(table, first - 1);
    } else {
        if (!check_index(table, indices[0], first, table->rows, "row", error) ||
            !check_index(table, indices[1], second, table->columns, "column", error))
            return false;
        *value = element(table, (first - 1) * table->columns + second - 1);
    }
    return true;
}
