// A temporary file with no name, made at the first write. A zeroed one is empty. Like running out
// of memory, running out of disk is fatal.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool is_open;
    int descriptor;
    size_t size;
} Spill;

void buran_spill_append(Spill *spill, const void *data, size_t bytes);
void buran_spill_read(const Spill *spill, size_t offset, void *data, size_t bytes);
void buran_spill_clear(Spill *spill);
