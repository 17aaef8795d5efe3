#include "schedule/chain.h"

#include <stddef.h>
#include <string.h>

// A loop body of more distinct steps than this is still run right, only planned step by step.
enum { REMEMBERED_PATTERNS = 64 };

int bpar_chain_slot(bpar_chain *chain, int allocation)
{
    for (long slot = chain->allocations.count - 1; slot >= 0; slot--)
        if (chain->allocations.items[slot] == allocation)
            return (int)slot;
    BPAR_PUSH(&chain->allocations, allocation);
    return (int)chain->allocations.count - 1;
}

int bpar_chain_view(bpar_chain *chain, const bpar_view *view)
{
    for (long i = chain->views.count - 1; i >= 0; i--)
        if (chain->views.items[i].base == view->base &&
            memcmp(&chain->views.items[i], view, sizeof *view) == 0)
            return (int)i;
    BPAR_PUSH(&chain->views, *view);
    return (int)chain->views.count - 1;
}

static bool same_bytes(const void *a, const void *b, size_t bytes)
{
    return memcmp(a, b, bytes) == 0;
}

static bool same_pattern(const bpar_chain *chain, const bpar_pattern *a, const bpar_pattern *b)
{
    return a->kernel == b->kernel && same_bytes(a, b, offsetof(bpar_pattern, first_touch)) &&
           (!a->touch_count ||
            same_bytes(chain->touches.items + a->first_touch, chain->touches.items + b->first_touch,
                       a->touch_count * sizeof(bpar_touch)));
}

void bpar_chain_add_step(bpar_chain *chain, bpar_pattern pattern)
{
    pattern.first_touch = chain->touches.count - pattern.touch_count;
    long oldest = bpar_max(0, chain->patterns.count - REMEMBERED_PATTERNS);
    for (long i = chain->patterns.count - 1; i >= oldest; i--)
        if (same_pattern(chain, &chain->patterns.items[i], &pattern)) {
            chain->touches.count = pattern.first_touch;
            BPAR_PUSH(&chain->steps, (int)i);
            return;
        }
    BPAR_PUSH(&chain->steps, (int)chain->patterns.count);
    BPAR_PUSH(&chain->patterns, pattern);
}

const bpar_pattern *bpar_heaviest_pattern(const bpar_chain *chain)
{
    const bpar_pattern *heaviest = chain->patterns.items;
    BPAR_EACH (pattern, &chain->patterns)
        if (pattern->operations > heaviest->operations)
            heaviest = pattern;
    return heaviest;
}

void bpar_chain_clear(bpar_chain *chain)
{
    chain->allocations.count = chain->views.count = chain->touches.count = 0;
    chain->bounds.count = chain->patterns.count = chain->steps.count = 0;
}

void bpar_chain_release(bpar_chain *chain)
{
    BPAR_RELEASE(&chain->allocations);
    BPAR_RELEASE(&chain->views);
    BPAR_RELEASE(&chain->touches);
    BPAR_RELEASE(&chain->bounds);
    BPAR_RELEASE(&chain->patterns);
    BPAR_RELEASE(&chain->steps);
}
