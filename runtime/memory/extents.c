#include "memory/extents.h"

#include "base/allocate.h"
#include "base/vector.h"

// The linker's bounds of the zeroed statics; see end(3).
extern char edata, end;

static bpar_range_set statics, heap;
static BPAR_VECTOR(bpar_range) locals;

bpar_extent bpar_extent_at(long address)
{
    bpar_range byte = {address, address + 1};
    const bpar_range *found = bpar_ranges_find(&heap, byte);
    if (found)
        return (bpar_extent){*found, true};
    if ((found = bpar_ranges_find(&statics, byte)))
        return (bpar_extent){*found,
                             bpar_range_holds((bpar_range){(long)&edata, (long)&end}, *found)};
    for (long i = locals.count - 1; i >= 0; i--)
        if (bpar_range_holds(locals.items[i], byte))
            return (bpar_extent){locals.items[i], false};
    return (bpar_extent){0};
}

static void remove_all(bpar_range_set *set, bpar_range range)
{
    for (bpar_range *old; (old = bpar_ranges_find(set, range));) {
        bpar_ranges_remove(set, old);
        free(old);
    }
}

static void replace(bpar_range_set *set, bpar_range range)
{
    remove_all(set, range);
    if (!bpar_range_empty(range))
        bpar_ranges_insert(set, bpar_duplicate(&range, sizeof range));
}

void bpar_extent_add_static(bpar_range range)
{
    replace(&statics, range);
}

void bpar_extent_add_heap(bpar_range range)
{
    replace(&heap, range);
}

void bpar_extent_remove_heap(bpar_range range)
{
    remove_all(&heap, range);
}

bool bpar_extents_have_heap(void)
{
    return heap.root != NULL;
}

void bpar_extent_push_local(bpar_range range)
{
    BPAR_PUSH(&locals, range);
}

// Lives nest, so the variable is the last one, unless it has been forgotten.
void bpar_extent_pop_local(bpar_range range)
{
    for (long i = locals.count - 1; i >= 0; i--)
        if (locals.items[i].low == range.low) {
            locals.count = i;
            return;
        }
}

void bpar_extents_forget(void)
{
    if (heap.root)
        bpar_ranges_destroy(&heap);
    locals.count = 0;
}
