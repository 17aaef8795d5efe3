// The ranks that share a memory. A group of one makes no call of the runtime, so a lone program
// need not start it. Every function here but one is collective.
#pragma once

#include "common/error.h"
#include "sdm/model/selectors.h"

typedef struct {
    int rank, size;
} Group;

Group sdm_group(bool has_all_ranks);

// True if it is on every rank. Else all get the error of the first rank that failed.
bool sdm_group_agree(const Group *group, bool is_well, GError **error);
// These copy from rank 0.
void sdm_group_share(const Group *group, void *data, size_t bytes);
void sdm_group_share_array(const Group *group, GArray *array);

// Each rank's number, for g_free.
uint64_t *sdm_group_collect(const Group *group, uint64_t own);
// The sum of all ranks' numbers, and in *before that of the earlier ranks'.
uint64_t sdm_group_sum(const Group *group, uint64_t own, uint64_t *before);
void sdm_group_add_up(const Group *group, uint32_t *counts, long count);

// Not collective.
CellRange sdm_group_cells(const Group *group, int rank, long cells);
// The bytes of its node's memory that are this rank's share.
double sdm_group_room(const Group *group);
