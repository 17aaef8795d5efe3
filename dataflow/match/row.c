#include "match/row.h"

#include <glib.h>

#include <string.h>

static Row *with_room(Row *row)
{
    long length = buran_row_length(row), capacity = length + length / 2 + 1;
    memmove(row->items, row->items + row->first, length * sizeof(BuranDatum));
    if (row->uses) {
        memmove(row->uses, row->uses + row->first, length * sizeof(int64_t));
        row->uses = g_renew(int64_t, row->uses, capacity);
    }
    *row = (Row){0, length, capacity, row->uses};
    return g_realloc(row, sizeof *row + capacity * sizeof(BuranDatum));
}

static Row *new_row(void)
{
    Row *row = g_malloc(sizeof *row + sizeof(BuranDatum));
    *row = (Row){.capacity = 1};
    return row;
}

Row *buran_row_add(Row *row, const BuranDatum *datum, int64_t multiplicity)
{
    if (!row)
        row = new_row();
    else if (row->end == row->capacity)
        row = with_room(row);
    if (!row->uses && multiplicity != ROW_INFINITE) {
        row->uses = g_new(int64_t, row->capacity);
        for (long i = 0; i < row->end; i++)
            row->uses[i] = ROW_INFINITE;
    }
    if (row->uses)
        row->uses[row->end] = multiplicity;
    row->items[row->end++] = *datum;
    return row;
}

void buran_row_free(Row *row)
{
    if (row)
        g_free(row->uses);
    g_free(row);
}

// Survivors close up towards the end, so that the time does not depend on the row's length.
static long drop_spent(Row *row, long count)
{
    long to = row->first + count;
    for (long from = to - 1; from >= row->first; from--)
        if (row->uses[from] > 0) {
            row->items[--to] = row->items[from];
            row->uses[to] = row->uses[from];
        }
    long dropped = to - row->first;
    row->first = to;
    return dropped;
}

long buran_row_charge(Row *row, long count, int64_t cost)
{
    bool any_spent = false;
    for (int64_t *uses = row->uses + row->first, *end = uses + count; uses < end; uses++) {
        *uses -= *uses == ROW_INFINITE ? 0 : cost;
        any_spent |= *uses <= 0;
    }
    return any_spent ? drop_spent(row, count) : 0;
}
