#include "memory/extents.h"

#include "base/vector.h"
#include "memory/range_set.h"

// The linker's bounds of the zeroed statics. A program may take the names of end(3) for itself.
extern char zeroed_begin __asm__("_edata"), zeroed_end __asm__("_end");

static bpar_range_set statics, heap, small;
static BPAR_VECTOR(bpar_range) locals;

bpar_extent bpar_extent_at(long address)
{
    bpar_range byte = {address, address + 1};
    const bpar_entry *found = bpar_ranges_find(&heap, byte);
    if (found || (found = bpar_ranges_find(&small, byte)))
        return (bpar_extent){found->range, true};
    if ((found = bpar_ranges_find(&statics, byte)))
        return (bpar_extent){
            found->range,
            bpar_range_holds((bpar_range){(long)&zeroed_begin, (long)&zeroed_end}, found->range)};
    for (long i = locals.count - 1; i >= 0; i--)
        if (bpar_range_holds(locals.items[i], byte))
            return (bpar_extent){locals.items[i], false};
    return (bpar_extent){0};
}

bpar_range bpar_extent_from(const void *pointer)
{
    bpar_range object = bpar_extent_at((long)pointer).range;
    return bpar_range_empty(object) ? object : bpar_range_moved(object, -(long)pointer);
}

static void replace(bpar_range_set *set, bpar_range range)
{
    bpar_ranges_remove(set, range);
    if (!bpar_range_empty(range))
        bpar_ranges_insert(set, (bpar_entry){.range = range});
}

void bpar_extent_add_static(bpar_range range)
{
    replace(&statics, range);
}

void bpar_extent_add_heap(bpar_range range)
{
    bpar_ranges_remove(&small, range);
    replace(&heap, range);
}

void bpar_extent_add_small(bpar_range range)
{
    bpar_ranges_remove(&heap, range);
    replace(&small, range);
}

void bpar_extent_remove_heap(bpar_range range)
{
    bpar_ranges_remove(&heap, range);
    bpar_ranges_remove(&small, range);
}

bool bpar_extents_have_heap(void)
{
    return bpar_ranges_exist(&heap) || bpar_ranges_exist(&small);
}

bool bpar_extents_have_small(void)
{
    return bpar_ranges_exist(&small);
}

void bpar_extents_forget_small(void)
{
    bpar_ranges_clear(&small);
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
    bpar_ranges_clear(&heap);
    bpar_ranges_clear(&small);
    locals.count = 0;
}
