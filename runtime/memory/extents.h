// Where the program's objects begin and end, as far as it has said.
#pragma once

#include "memory/ranges.h"

typedef struct {
    bpar_range range;   // empty if the object is not known
    bool starts_zeroed; // its pages read as zero until they are touched
} bpar_extent;

bpar_extent bpar_extent_at(long address);
// The bytes of the object that holds a pointer, counted from there; or none.
bpar_range bpar_extent_from(const void *pointer);

void bpar_extent_add_static(bpar_range range);
void bpar_extent_add_heap(bpar_range range);
void bpar_extent_remove_heap(bpar_range range);
bool bpar_extents_have_heap(void);
// Small blocks are kept apart, so that they can be forgotten apart.
void bpar_extent_add_small(bpar_range range);
bool bpar_extents_have_small(void);
void bpar_extents_forget_small(void);
void bpar_extent_push_local(bpar_range range);
void bpar_extent_pop_local(bpar_range range);
// Keeps only the statics.
void bpar_extents_forget(void);
