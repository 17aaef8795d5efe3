// A Batch that owns its numbers, and grows.
#pragma once

#include "common/memory.h"
#include "sdm/model/batch.h"

typedef struct {
    GArray *starts, *items;
} Lists;

// Makes room for that many lists. All starts but the first, which is 0, are the caller's to fill.
static inline uint32_t *lists_resize(Lists *lists, long count)
{
    uint32_t *starts = ARRAY_ITEMS(g_array_set_size(lists->starts, count + 1), uint32_t);
    starts[0] = 0;
    return starts;
}

// Keeps the items so far, which may move.
static inline uint32_t *lists_reserve(Lists *lists, long items)
{
    if (items >= lists->items->len)
        g_array_set_size(lists->items, items + 1);
    return ARRAY_ITEMS(lists->items, uint32_t);
}

static inline Batch lists_view(const Lists *lists)
{
    return (Batch){(int)lists->starts->len - 1, ARRAY_ITEMS(lists->starts, uint32_t),
                   ARRAY_ITEMS(lists->items, uint32_t)};
}

static inline Lists lists_new(void)
{
    Lists lists = {ARRAY_NEW(uint32_t), ARRAY_NEW(uint32_t)};
    lists_reserve(&lists, 0);
    return lists;
}

static inline void lists_clear(Lists *lists)
{
    g_array_unref(lists->starts);
    g_array_unref(lists->items);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lists, lists_clear)
