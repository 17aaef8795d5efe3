// What the runtime asks of the kernel's paging.
#pragma once

#include "base/vector.h"
#include "memory/ranges.h"

enum { BPAR_HUGE_PAGE = 2 << 20 };

typedef BPAR_VECTOR(bpar_range) bpar_range_vector;

// The whole pages that hold the range.
bpar_range bpar_pages_around(bpar_range range);
// Asks for huge pages, or for none. Ranges too small to gain are left alone.
void bpar_pages_advise(bpar_range range, bool huge);
// Replaces the small pages that have been touched by huge ones, if the kernel can.
void bpar_pages_merge(bpar_range range);
// Judges by its middle.
bool bpar_pages_seem_mapped(bpar_range range);
// Takes the page faults of a writable range now, if the kernel can.
void bpar_pages_populate(bpar_range range);
// Zeroes private, anonymous memory without touching its whole pages.
void bpar_pages_zero(void *address, unsigned long bytes);
// Appends the first few long runs of pages that have never been touched.
void bpar_pages_untouched(bpar_range range, bpar_range_vector *runs);
// Notes that a range which had none may have been mapped afresh.
void bpar_pages_renew(bpar_range range);

// Sets each flag to whether that range of private, anonymous memory holds only zeros. It reads only
// the pages that have been touched. An empty range counts as not zero.
void bpar_pages_find_zeros(const bpar_range *ranges, long count, bool *zero);

// Zeroed memory that stands in for a range of the host's, and costs only what is touched.
typedef struct {
    bpar_range mapping;
    long offset; // from a host address to its stand-in; a multiple of BPAR_HUGE_PAGE
} bpar_mirror;

bpar_mirror bpar_mirror_open(bpar_range range, bool huge);
void bpar_mirror_close(bpar_mirror *mirror);

double bpar_physical_memory(void);
// Of a process's memory that no file backs, or 0 if it cannot be seen.
long bpar_resident_bytes(long process);
