// Lays out the program's large blocks of memory for the nests that may come.
#pragma once

#include "memory/ranges.h"

// False once many blocks of about this size in a row have died without a nest touching them. Such
// blocks are left as libc makes them, since their pages would be readied again and again in vain.
bool bpar_block_is_promising(unsigned long bytes);
// Before a block is freed, and its allocation forgotten.
void bpar_block_note_end(bpar_range block);

// As malloc.
void *bpar_block_new(unsigned long bytes);
// Before realloc is called with these arguments.
void bpar_block_note_resizing(void *address, unsigned long bytes);
void bpar_prefer_huge_pages(bpar_range range);
// Whether bpar_block_clear does better than calloc.
bool bpar_block_is_worth_clearing(unsigned long bytes);
void bpar_block_clear(void *address, unsigned long bytes);
