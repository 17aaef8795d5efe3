#include "memory/pages.h"

#include "base/fatal.h"
#include "base/integers.h"
#include "memory/range_set.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_RUNS = 8, LEAST_RUN_BYTES = 256 << 10, ENTRIES_AT_ONCE = 2048 };

// MADV_COLLAPSE, which came with Linux 6.1 and is missing from older headers.
enum { COLLAPSE = 25 };

// Of an entry of /proc/self/pagemap: the page is present, or swapped out.
static const uint64_t TOUCHED = 3ULL << 62;

// Ranges that had no untouched run. Reading their pages' entries takes a tenth of a pass over them.
static bpar_range_set used;

static bpar_range inner_pages(bpar_range range)
{
    long page = getpagesize();
    return (bpar_range){bpar_ceil_divide(range.low, page) * page, range.high / page * page};
}

bpar_range bpar_pages_around(bpar_range range)
{
    long page = getpagesize();
    return (bpar_range){range.low / page * page, bpar_ceil_divide(range.high, page) * page};
}

static int advise(bpar_range range, int advice)
{
    bpar_range pages = inner_pages(range);
    return bpar_range_empty(pages) ? -1
                                   : madvise((void *)pages.low, pages.high - pages.low, advice);
}

void bpar_pages_advise(bpar_range range, bool huge)
{
    if (range.high - range.low >= 2L * BPAR_HUGE_PAGE)
        advise(range, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void bpar_pages_merge(bpar_range range)
{
    advise(range, COLLAPSE);
}

bool bpar_pages_seem_mapped(bpar_range range)
{
    unsigned char resident = 0;
    mincore((void *)((range.low + (range.high - range.low) / 2) & -getpagesize()), 1, &resident);
    return resident & 1;
}

void bpar_pages_populate(bpar_range range)
{
    advise(range, MADV_POPULATE_WRITE);
}

void bpar_pages_zero(void *address, unsigned long bytes)
{
    bpar_range all = bpar_range_at(address, bytes), pages = inner_pages(all);
    if (advise(all, MADV_DONTNEED) != 0)
        pages = (bpar_range){all.low, all.low};
    memset(address, 0, pages.low - all.low);
    memset((void *)pages.high, 0, all.high - pages.high);
}

static int open_pagemap(void)
{
    return open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
}

// `close` may be the program's own name, as for a day's last price.
static void close_pagemap(int file)
{
    syscall(SYS_close, file);
}

static void end_run(bpar_range run, bpar_range_vector *runs)
{
    if (run.high - run.low >= LEAST_RUN_BYTES && runs->count < MOST_RUNS)
        BPAR_PUSH(runs, run);
}

static void scan_pagemap(int file, bpar_range pages, bpar_range_vector *runs)
{
    uint64_t entries[ENTRIES_AT_ONCE];
    long page = getpagesize(), size = sizeof *entries;
    bpar_range run = {pages.low, pages.low};
    while (run.high < pages.high) {
        long wanted = bpar_min(ENTRIES_AT_ONCE, (pages.high - run.high) / page);
        if (pread(file, entries, wanted * size, run.high / page * size) != wanted * size)
            break;
        for (long i = 0; i < wanted; i++, run.high += page)
            if (entries[i] & TOUCHED) {
                end_run(run, runs);
                run.low = run.high + page;
            }
    }
    end_run(run, runs);
}

void bpar_pages_untouched(bpar_range range, bpar_range_vector *runs)
{
    const bpar_entry *known = bpar_ranges_find(&used, range);
    if (range.high - range.low < LEAST_RUN_BYTES ||
        (known && bpar_range_holds(known->range, range)))
        return;
    int file = open_pagemap();
    if (file < 0)
        return;
    long before = runs->count;
    scan_pagemap(file, inner_pages(range), runs);
    close_pagemap(file);
    bpar_pages_renew(range);
    if (runs->count == before)
        bpar_ranges_insert(&used, (bpar_entry){.range = range});
}

void bpar_pages_renew(bpar_range range)
{
    bpar_ranges_remove(&used, range);
}

static bool holds_zeros(bpar_range range)
{
    const char *bytes = (const char *)range.low;
    return !bytes[0] && memcmp(bytes, bytes + 1, range.high - range.low - 1) == 0;
}

static bool is_zero(int file, bpar_range range)
{
    uint64_t entries[ENTRIES_AT_ONCE];
    long page = getpagesize(), size = sizeof *entries, end = bpar_ceil_divide(range.high, page);
    for (long first = range.low / page; first < end; first += ENTRIES_AT_ONCE) {
        long wanted = bpar_min(ENTRIES_AT_ONCE, end - first);
        if (pread(file, entries, wanted * size, first * size) != wanted * size)
            return false;
        for (long i = 0; i < wanted; i++)
            if (entries[i] & TOUCHED &&
                !holds_zeros(bpar_range_common(
                    range, (bpar_range){(first + i) * page, (first + i + 1) * page})))
                return false;
    }
    return true;
}

void bpar_pages_find_zeros(const bpar_range *ranges, long count, bool *zero)
{
    int file = open_pagemap();
    for (long i = 0; i < count; i++)
        zero[i] = file >= 0 && !bpar_range_empty(ranges[i]) && is_zero(file, ranges[i]);
    if (file >= 0)
        close_pagemap(file);
}

bpar_mirror bpar_mirror_open(bpar_range range, bool huge)
{
    long low = bpar_floor_divide(range.low, BPAR_HUGE_PAGE) * BPAR_HUGE_PAGE;
    long bytes = range.high - low + 2L * BPAR_HUGE_PAGE;
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    BPAR_REQUIRE(start != MAP_FAILED, "cannot reserve %ld bytes of addresses for an array: %s",
                 bytes, strerror(errno));
    bpar_mirror mirror = {bpar_range_at(start, bytes),
                          bpar_ceil_divide((long)start, BPAR_HUGE_PAGE) * BPAR_HUGE_PAGE - low};
    bpar_pages_advise(mirror.mapping, huge);
    return mirror;
}

void bpar_mirror_close(bpar_mirror *mirror)
{
    if (!bpar_range_empty(mirror->mapping))
        munmap((void *)mirror->mapping.low, mirror->mapping.high - mirror->mapping.low);
    *mirror = (bpar_mirror){0};
}

double bpar_physical_memory(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * getpagesize();
}

// The file counts the pages that are mapped, resident, and resident with a file behind them.
long bpar_resident_bytes(long process)
{
    char path[64], line[256] = "", *next;
    snprintf(path, sizeof path, "/proc/%ld/statm", process);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    bool was_read = fgets(line, sizeof line, file);
    fclose(file);
    long resident = strtol(line + strcspn(line, " "), &next, 10);
    return was_read ? (resident - strtol(next, NULL, 10)) * getpagesize() : 0;
}
