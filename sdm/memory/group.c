#include "sdm/memory/group.h"

#include "common/agreement.h"
#include "common/memory.h"

#include <bpar/bpar.h>

#include <string.h>
#include <unistd.h>

Group sdm_group(bool has_all_ranks)
{
    return has_all_ranks ? (Group){bpar_rank(), bpar_ranks()} : (Group){0, 1};
}

bool sdm_group_agree(const Group *group, bool is_well, GError **error)
{
    if (group->size == 1)
        return is_well;
    return ranks_agree(group->size, is_well ? NULL : g_steal_pointer(error), error) && is_well;
}

void sdm_group_share(const Group *group, void *data, size_t bytes)
{
    if (group->size > 1 && bytes > 0)
        bpar_broadcast(0, data, (long)bytes);
}

void sdm_group_share_array(const Group *group, GArray *array)
{
    if (group->size == 1)
        return;
    guint size = array->len;
    sdm_group_share(group, &size, sizeof size);
    g_array_set_size(array, size);
    sdm_group_share(group, array->data, (size_t)size * g_array_get_element_size(array));
}

uint64_t *sdm_group_collect(const Group *group, uint64_t own)
{
    uint64_t *all = ZEROED_NEW(uint64_t, group->size);
    all[0] = own;
    if (group->size > 1)
        bpar_all_gather(&own, sizeof own, all);
    return all;
}

uint64_t sdm_group_sum(const Group *group, uint64_t own, uint64_t *before)
{
    g_autofree uint64_t *all = sdm_group_collect(group, own);
    uint64_t sum = 0;
    for (int rank = 0; rank < group->size; sum += all[rank++])
        if (rank == group->rank)
            *before = sum;
    return sum;
}

void sdm_group_add_up(const Group *group, uint32_t *counts, long count)
{
    if (group->size > 1)
        bpar_reduce(0, counts, count, BPAR_UINT32, BPAR_SUM);
}

// Activation spreads evenly over the cells' numbers, so a block of tiles to each rank is balanced.
CellRange sdm_group_cells(const Group *group, int rank, long cells)
{
    long tiles = divide_up(cells, TILE_CELLS);
    bpar_placement placement = bpar_placement_blocks(1, &tiles, &group->size);
    bpar_box all = bpar_box_of(1, &tiles), own;
    if (bpar_owned_blocks(&placement, &all, rank, &own, 1) == 0)
        return (CellRange){0, 0};
    long first = own.begin[0] * TILE_CELLS;
    return (CellRange){first, MIN(own.end[0] * TILE_CELLS, cells) - first};
}

static double node_memory(void)
{
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    g_autofree char *limit = NULL; // of a container, or "max"
    if (g_file_get_contents("/sys/fs/cgroup/memory.max", &limit, NULL, NULL) &&
        g_ascii_isdigit(*limit))
        return MIN(bytes, g_ascii_strtod(limit, NULL));
    return bytes;
}

double sdm_group_room(const Group *group)
{
    uint64_t node = g_str_hash(g_get_host_name());
    g_autofree uint64_t *nodes = sdm_group_collect(group, node);
    int neighbours = 0;
    for (int rank = 0; rank < group->size; rank++)
        neighbours += nodes[rank] == node;
    return node_memory() / neighbours;
}
