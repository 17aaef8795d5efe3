// Allocation that never returns NULL: running out of memory is fatal. Release with free().
#pragma once

#include <stddef.h>

// `count` zeroed items of `size` bytes.
void *bpar_allocate(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
// As realloc: what is added is not zeroed.
void *bpar_reallocate(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
// A copy of `size` bytes.
void *bpar_duplicate(const void *bytes, size_t size) __attribute__((returns_nonnull));

#define BPAR_NEW(type, count) ((type *)bpar_allocate((size_t)(count), sizeof(type)))
