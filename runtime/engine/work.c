#include "engine/work.h"

#include <stddef.h>
#include <string.h>

enum { ALIGNMENT = _Alignof(max_align_t) };

static long padded(long bytes)
{
    return (bytes + ALIGNMENT - 1) & -(long)ALIGNMENT;
}

long bpar_bytes_append(bpar_bytes *buffer, const void *data, long bytes)
{
    long start = buffer->count;
    if (bytes <= 0)
        return start;
    BPAR_RESERVE(buffer, start + padded(bytes));
    buffer->count += padded(bytes);
    memset(buffer->items + buffer->count - ALIGNMENT, 0, ALIGNMENT);
    memcpy(buffer->items + start, data, bytes);
    return start;
}

static void put_items(bpar_bytes *buffer, const void *items, long count, long size)
{
    bpar_bytes_append(buffer, &count, sizeof count);
    bpar_bytes_append(buffer, items, count * size);
}

static void *take_items(const char **next, long *count, long size)
{
    memcpy(count, *next, sizeof *count);
    const char *items = *next + padded(sizeof *count);
    *next = items + padded(*count * size);
    return (void *)items;
}

#define PUT(vector) put_items(buffer, (vector).items, (vector).count, sizeof *(vector).items)
#define TAKE(vector) ((vector).items = take_items(&next, &(vector).count, sizeof *(vector).items))

void bpar_encode_chain(bpar_bytes *buffer, const bpar_chain *chain)
{
    PUT(chain->allocations);
    PUT(chain->patterns);
    PUT(chain->steps);
    PUT(chain->views);
    PUT(chain->touches);
    PUT(chain->bounds);
}

void bpar_encode_work(bpar_bytes *buffer, const bpar_chain *chain, const bpar_schedule *schedule,
                      const bpar_inputs *inputs)
{
    bpar_encode_chain(buffer, chain);
    PUT(schedule->templates);
    PUT(schedule->seats);
    PUT(schedule->beats);
    PUT(inputs->bindings);
    PUT(inputs->arguments);
    PUT(inputs->values);
}

bpar_work bpar_decode_work(const char *encoded)
{
    bpar_work work = {.key = encoded};
    const char *next = encoded;
    TAKE(work.chain.allocations);
    TAKE(work.chain.patterns);
    TAKE(work.chain.steps);
    TAKE(work.chain.views);
    TAKE(work.chain.touches);
    TAKE(work.chain.bounds);
    TAKE(work.schedule.templates);
    TAKE(work.schedule.seats);
    TAKE(work.schedule.beats);
    work.key_bytes = next - encoded;
    TAKE(work.inputs.bindings);
    TAKE(work.inputs.arguments);
    TAKE(work.inputs.values);
    return work;
}
