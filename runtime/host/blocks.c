#include "host/blocks.h"

#include "host/allocation.h"
#include "host/gate.h"
#include "host/settings.h"
#include "memory/balloon.h"
#include "memory/pages.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <string.h>

enum {
    LEAST_LARGE_BYTES = 2 * BPAR_HUGE_PAGE,
    // glibc's calloc writes zeros to blocks of these sizes, even where their pages are new.
    LEAST_CLEARED_BYTES = 32 << 10,
    MOST_CLEARED_BYTES = 128 << 10,
    MOST_IDLE_LIVES = 16,
};

// For sizes within the same powers of two. `bytes` is not 0.
static long *idle_lives_of(unsigned long bytes)
{
    static long idle_lives[sizeof bytes * CHAR_BIT];
    return &idle_lives[__builtin_clzl(bytes)];
}

bool bpar_block_is_promising(unsigned long bytes)
{
    return bytes >= LEAST_LARGE_BYTES && *idle_lives_of(bytes) < MOST_IDLE_LIVES;
}

void bpar_block_note_end(bpar_range block)
{
    if (block.high - block.low < LEAST_LARGE_BYTES)
        return;
    long *idle_lives = idle_lives_of(block.high - block.low);
    *idle_lives = bpar_stretch_in(block).allocation ? 0 : *idle_lives + 1;
}

static bool is_large(unsigned long bytes)
{
    return bpar_gate_open && bpar_block_is_promising(bytes);
}

// A large block starts as far into its first page as it is aligned. Varying that keeps arrays that
// are walked together out of each other's cache sets, and free() still takes them.
void *bpar_block_new(unsigned long bytes)
{
    static const int alignments[] = {4096, 2048, 1024, 512, 256, 128};
    static unsigned turn;
    if (!is_large(bytes))
        return malloc(bytes);
    return memalign(alignments[turn++ % (sizeof alignments / sizeof *alignments)], bytes);
}

// Advice for the inside of a block has split its mapping, and libc could then grow it only by
// copying. The same advice for all of its pages joins them again.
void bpar_block_note_resizing(void *address, unsigned long bytes)
{
    unsigned long room = bytes > LEAST_LARGE_BYTES ? malloc_usable_size(address) : 0;
    if (room < LEAST_LARGE_BYTES || bytes <= room)
        return;
    int users_errno = errno;
    bpar_pages_advise(bpar_pages_around(bpar_range_at(address, room)), true);
    errno = users_errno;
}

// Huge pages would multiply the memory of a vast array that is used sparsely, so such a one gets
// them only when a nest touches it. So does one that serial code would fill sooner without.
void bpar_prefer_huge_pages(bpar_range range)
{
    long bytes = range.high - range.low;
    if (bpar_block_is_promising(bytes) && (double)bytes < bpar_physical_memory() / 8 &&
        !bpar_balloon_favours_small_pages(bytes))
        bpar_pages_advise(range, true);
}

// Pages that no block has had before stay untouched, so that only the rank that uses them pays.
void bpar_block_clear(void *address, unsigned long bytes)
{
    static long frontier;
    long end = bpar_range_at(address, bytes).high;
    if (bytes < LEAST_LARGE_BYTES && end <= frontier) {
        memset(address, 0, bytes);
        return;
    }
    frontier = bytes < LEAST_LARGE_BYTES ? end : frontier;
    bpar_pages_zero(address, bytes);
}

bool bpar_block_is_worth_clearing(unsigned long bytes)
{
    return is_large(bytes) || (bpar_gate_open && bpar_settings.machine.ranks > 1 &&
                               bytes >= LEAST_CLEARED_BYTES && bytes < MOST_CLEARED_BYTES);
}
