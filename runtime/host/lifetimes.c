// The beginnings and ends of objects.
#include <bpar/generated.h>

#include "host/blocks.h"
#include "host/custody.h"
#include "host/gate.h"
#include "host/settings.h"
#include "host/watch.h"
#include "memory/extents.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

// So many small blocks may be recorded, and so many freed while any are, in a few milliseconds.
enum { MOST_SMALL_BLOCKS = 1 << 18 };

// Of looking for a small object among what is tracked.
static const double LOOKUP_SECONDS = 2e-8;

int bpar_has_tables;
static long small_births, small_deaths;

static bool is_always_recorded(unsigned long bytes)
{
    return bytes >= BPAR_SMALL_BYTES || bpar_settings.machine.always;
}

// Where nests index tables, a small block may be a row or a table.
static bool records_small(void)
{
    return bpar_gate_open && bpar_caller != BPAR_FOREIGN && small_births < MOST_SMALL_BLOCKS &&
           small_deaths < MOST_SMALL_BLOCKS;
}

static inline bool is_recorded(unsigned long bytes)
{
    return is_always_recorded(bytes) || (bpar_has_tables && records_small());
}

// A block may be resized once for each element, which is too often for advice on its pages.
static void *recorded_as(void *address, unsigned long bytes, bool is_resized)
{
    if (!address || !is_recorded(bytes) || !bpar_enter())
        return address;
    bpar_range block = bpar_range_at(address, bytes);
    if (!is_resized)
        bpar_prefer_huge_pages(block);
    bpar_pages_renew(block);
    if (!is_always_recorded(bytes)) {
        small_births++;
        bpar_extent_add_small(block);
    } else if (bpar_caller != BPAR_FOREIGN) {
        bpar_extent_add_heap(block);
    }
    bpar_leave();
    return address;
}

static void *recorded(void *address, unsigned long bytes)
{
    return recorded_as(address, bytes, false);
}

void *bpar_malloc(unsigned long bpar_bytes)
{
    if (!is_recorded(bpar_bytes))
        return malloc(bpar_bytes);
    return recorded(bpar_block_new(bpar_bytes), bpar_bytes);
}

void *bpar_calloc(unsigned long bpar_count, unsigned long bpar_bytes)
{
    unsigned long bytes;
    if (__builtin_mul_overflow(bpar_count, bpar_bytes, &bytes) ||
        !bpar_block_is_worth_clearing(bytes))
        return recorded(calloc(bpar_count, bpar_bytes), bytes);
    void *address = bpar_malloc(bytes);
    if (address && bpar_enter()) {
        bpar_block_clear(address, bytes);
        bpar_leave();
    }
    return address;
}

void *bpar_aligned_alloc(unsigned long bpar_alignment, unsigned long bpar_bytes)
{
    return recorded(aligned_alloc(bpar_alignment, bpar_bytes), bpar_bytes);
}

int bpar_posix_memalign(void **bpar_address, unsigned long bpar_alignment, unsigned long bpar_bytes)
{
    int failure = posix_memalign(bpar_address, bpar_alignment, bpar_bytes);
    if (!failure)
        recorded(*bpar_address, bpar_bytes);
    return failure;
}

static bool may_be_tracked(unsigned long bytes)
{
    return bpar_tracks_small || (bpar_tracked_count && bytes >= BPAR_SMALL_BYTES);
}

static void discard(bpar_range object)
{
    if (object.high - object.low < BPAR_SMALL_BYTES)
        bpar_note_overhead(LOOKUP_SECONDS);
    bpar_discard(object);
}

// A pointer to an unknown object may now lead into any table.
static void forget_small_blocks(void)
{
    bpar_extents_forget_small();
    BPAR_EACH (allocation, &bpar_allocations)
        if (*allocation && (*allocation)->table)
            (*allocation)->table->in_all = (bpar_range){0};
}

static void end_block(void *address, bool keep_data)
{
    // Asking for a block's size costs a cache miss.
    if (!address || !bpar_gate_open ||
        !(bpar_tracked_count || bpar_tracks_small || bpar_extents_have_heap()))
        return;
    unsigned long bytes = malloc_usable_size(address);
    if (!(may_be_tracked(bytes) || is_always_recorded(bytes) || bpar_extents_have_small()) ||
        !bpar_enter())
        return;
    if (!is_always_recorded(bytes) && bpar_extents_have_small() &&
        ++small_deaths == MOST_SMALL_BLOCKS)
        forget_small_blocks();
    bpar_range block = bpar_range_at(address, bytes);
    if (keep_data)
        bpar_take_range(block, true);
    else
        bpar_block_note_end(block);
    if (may_be_tracked(bytes))
        discard(block);
    bpar_extent_remove_heap(block);
    bpar_leave();
}

void *bpar_realloc(void *bpar_address, unsigned long bpar_bytes)
{
    if (!bpar_must_release && !is_recorded(bpar_bytes))
        return realloc(bpar_address, bpar_bytes);
    bool is_resized = bpar_address != NULL;
    end_block(bpar_address, true);
    bpar_block_note_resizing(bpar_address, bpar_bytes);
    return recorded_as(realloc(bpar_address, bpar_bytes), bpar_bytes, is_resized);
}

void bpar_free(void *bpar_address)
{
    if (bpar_must_release)
        end_block(bpar_address, false);
    free(bpar_address);
}

void bpar_declare_static(const void *bpar_address, unsigned long bpar_bytes)
{
    // Constructors declare statics before the runtime starts, and so before the gate opens.
    bool started = bpar_settings.machine.ranks > 0;
    bpar_range range = bpar_range_at(bpar_address, bpar_bytes);
    if ((started && !bpar_gate_open) || bpar_range_holds(bpar_extent_at(range.low).range, range))
        return;
    int users_errno = errno;
    bpar_extent_add_static(range);
    bpar_prefer_huge_pages(range);
    errno = users_errno;
}

void bpar_declare_local(const void *bpar_address, unsigned long bpar_bytes)
{
    if (!bpar_gate_open)
        return;
    bpar_extent_push_local(bpar_range_at(bpar_address, bpar_bytes));
    bpar_must_release = 1;
}

void bpar_retire_local(const void *bpar_address, unsigned long bpar_bytes)
{
    if (!bpar_gate_open)
        return;
    bpar_extent_pop_local(bpar_range_at(bpar_address, bpar_bytes));
    if (may_be_tracked(bpar_bytes) && bpar_enter()) {
        discard(bpar_range_at(bpar_address, bpar_bytes));
        bpar_leave();
    }
}
