// The ranks that share a memory. A group of one makes no call of the runtime, so a lone program
// need not start it. Every function here is collective.
#pragma once

#include "common/error.h"
#include "sdm/model/selectors.h"

#include <bpar/transfer.h>

typedef struct {
    int rank, size;
    bpar_exchange *exchange;
    GArray *arrivals; // other ranks' parts of readings
} Group;

void sdm_group_init(Group *group, bool has_all_ranks);
void sdm_group_clear(Group *group);

// True if it is on every rank. Else all get the error of the first rank that failed.
bool sdm_group_agree(const Group *group, bool is_well, GError **error);
// These copy from rank 0.
void sdm_group_share(const Group *group, void *data, size_t bytes);
void sdm_group_share_array(const Group *group, GArray *array);

// The sum of all ranks' numbers, and in *before that of the earlier ranks'.
uint64_t sdm_group_sum(const Group *group, uint64_t own, uint64_t *before);
void sdm_group_add_up(const Group *group, uint32_t *counts, long count);

// This rank's cells, and the bytes of its node's memory that are its share.
CellRange sdm_group_cells(const Group *group, long cells);
double sdm_group_room(const Group *group);

// The work on a batch of `count` is shared out in slices, in rank order.
typedef struct {
    int first, count;
} Slice;

Slice sdm_group_slice(const Group *group, int rank, int count);
// Adds all ranks' parts of the readings in this rank's slice to its own.
void sdm_group_sum_slices(Group *group, int64_t *readings, int count, int reading_size);
// Brings each rank's slice of the items to the same place on rank 0.
void sdm_group_gather_slices(Group *group, void *items, int count, size_t item_bytes);
