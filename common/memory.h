// Large arrays, and the arithmetic of their sizes.
#pragma once

#include <glib.h>

// Both are freed by g_free, and end the job with a message when memory runs out.

// Pages that are never touched take no memory.
void *zeroed_new(size_t bytes);
#define ZEROED_NEW(type, count) ((type *)zeroed_new(sizeof(type) * (size_t)(count)))

// Not cleared. Starts on a cache line, and uses huge pages where it fills one.
void *aligned_new(size_t bytes);
#define ALIGNED_NEW(type, count) ((type *)aligned_new(sizeof(type) * (size_t)(count)))

#define ARRAY_NEW(type) g_array_new(false, false, sizeof(type))
#define ARRAY_ITEMS(array, type) ((type *)(void *)(array)->data)

static inline long divide_up(long count, long size)
{
    return (count + size - 1) / size;
}

static inline long round_up(long count, long size)
{
    return divide_up(count, size) * size;
}

// Turns counts[1..n] into the starts of n consecutive lists; counts[0] is 0.
static inline void accumulate(long *counts, long n)
{
    for (long i = 0; i < n; i++)
        counts[i + 1] += counts[i];
}
