// Lists of numbers, end to end: the ones of some vectors, or the cells that they activate.
#pragma once

#include <stdint.h>

typedef struct {
    const uint32_t *items;
    int count;
} List;

// List i is items[starts[i]] up to items[starts[i + 1]]. A vector's positions ascend.
typedef struct {
    int count;
    const uint32_t *starts, *items;
} Batch;

static inline List batch_list(const Batch *batch, int index)
{
    uint32_t start = batch->starts[index];
    return (List){batch->items + start, (int)(batch->starts[index + 1] - start)};
}

static inline Batch batch_slice(const Batch *batch, int first, int count)
{
    return (Batch){count, batch->starts + first, batch->items};
}
