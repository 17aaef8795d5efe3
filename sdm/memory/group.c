#include "sdm/memory/group.h"

#include "common/agreement.h"
#include "common/memory.h"

#include <bpar/bpar.h>

#include <string.h>
#include <unistd.h>

void sdm_group_init(Group *group, bool has_all_ranks)
{
    *group = has_all_ranks ? (Group){bpar_rank(), .size = bpar_ranks()} : (Group){.size = 1};
    if (group->size > 1) {
        group->exchange = bpar_exchange_new();
        group->arrivals = ARRAY_NEW(int64_t);
    }
}

void sdm_group_clear(Group *group)
{
    if (group->size > 1) {
        bpar_exchange_free(group->exchange);
        g_array_unref(group->arrivals);
    }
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

static uint64_t *gather_numbers(const Group *group, uint64_t own)
{
    uint64_t *all = ZEROED_NEW(uint64_t, group->size);
    all[0] = own;
    if (group->size > 1)
        bpar_all_gather(&own, sizeof own, all);
    return all;
}

uint64_t sdm_group_sum(const Group *group, uint64_t own, uint64_t *before)
{
    g_autofree uint64_t *all = gather_numbers(group, own);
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
CellRange sdm_group_cells(const Group *group, long cells)
{
    long tiles = divide_up(cells, TILE_CELLS);
    bpar_placement placement = bpar_placement_blocks(1, &tiles, &group->size);
    bpar_box all = bpar_box_of(1, &tiles), own;
    if (bpar_owned_blocks(&placement, &all, group->rank, &own, 1) == 0)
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
    g_autofree uint64_t *nodes = gather_numbers(group, node);
    int neighbours = 0;
    for (int rank = 0; rank < group->size; rank++)
        neighbours += nodes[rank] == node;
    return node_memory() / neighbours;
}

Slice sdm_group_slice(const Group *group, int rank, int count)
{
    int first = (int)divide_up((long)count * rank, group->size);
    return (Slice){first, (int)divide_up((long)count * (rank + 1), group->size) - first};
}

static bpar_piece piece_of(void *items, Slice slice, size_t item_bytes)
{
    return (bpar_piece){.address = (char *)items + slice.first * item_bytes,
                        .bytes = (long)(slice.count * item_bytes)};
}

static void run_exchange(Group *group)
{
    bpar_exchange_begin(group->exchange);
    bpar_exchange_end(group->exchange);
    bpar_exchange_clear(group->exchange);
}

void sdm_group_sum_slices(Group *group, int64_t *readings, int count, int reading_size)
{
    if (group->size == 1)
        return;
    Slice own = sdm_group_slice(group, group->rank, count);
    size_t bytes = reading_size * sizeof *readings, size = (size_t)own.count * reading_size;
    g_array_set_size(group->arrivals, size * (group->size - 1));
    int64_t *restrict parts = ARRAY_ITEMS(group->arrivals, int64_t);
    for (int shift = 1; shift < group->size; shift++) {
        int peer = (group->rank + shift) % group->size;
        bpar_piece sent = piece_of(readings, sdm_group_slice(group, peer, count), bytes);
        if (sent.bytes > 0)
            bpar_exchange_send(group->exchange, peer, &sent);
        if (size == 0)
            continue;
        bpar_piece room = piece_of(parts, (Slice){(shift - 1) * own.count, own.count}, bytes);
        bpar_exchange_receive(group->exchange, peer, &room);
    }
    run_exchange(group);
    int64_t *restrict sums = readings + (size_t)own.first * reading_size;
    for (int part = 0; part < group->size - 1; part++)
        for (size_t i = 0; i < size; i++)
            sums[i] += parts[part * size + i];
}

void sdm_group_gather_slices(Group *group, void *items, int count, size_t item_bytes)
{
    if (group->size == 1)
        return;
    for (int rank = 1; rank < group->size; rank++) {
        bpar_piece piece = piece_of(items, sdm_group_slice(group, rank, count), item_bytes);
        if (piece.bytes > 0 && group->rank == 0)
            bpar_exchange_receive(group->exchange, rank, &piece);
        else if (piece.bytes > 0 && group->rank == rank)
            bpar_exchange_send(group->exchange, 0, &piece);
    }
    run_exchange(group);
}
