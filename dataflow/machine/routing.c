#include "machine/routing.h"

static void init_blocks(Route *route, const Distribution *distribution)
{
    // Nothing is known of the fields' ranges, so the grid is the one for a cube.
    static const long cube[BPAR_DIMS] = {1 << 15, 1 << 15, 1 << 15, 1 << 15};
    int grid[BPAR_DIMS];
    bpar_choose_grid(distribution->count, cube, route->cores, grid);
    route->placement = bpar_placement_cyclic(distribution->count, distribution->blocks, grid);
}

static void init_spread(Route *route, int stride)
{
    for (unsigned byte = 0; byte < G_N_ELEMENTS(route->spread); byte++)
        for (int bit = 0; bit < 8 && bit * stride < 64; bit++)
            route->spread[byte] |= (uint64_t)(byte >> bit & 1) << (bit * stride);
}

void buran_route_init(Route *route, const Node *node, int cores)
{
    const Distribution *distribution = &node->distribution;
    *route = (Route){node, cores, .hashed = buran_field_bits(node->context, distribution->used)};
    if (distribution->rule == DISTRIBUTE_BLOCKS)
        init_blocks(route, distribution);
    else if (distribution->rule == DISTRIBUTE_STD)
        init_spread(route, distribution->count);
}

static int64_t chosen_field(const Node *node, int number, BuranKey key)
{
    return buran_field(key, &node->context->fields[node->distribution.fields[number]]);
}

// The low 64 bits of the fields' interleaved bits. The last field gives the lowest.
static uint64_t interleaved(const Route *route, BuranKey key)
{
    int count = route->node->distribution.count;
    uint64_t bits = 0;
    for (int i = 0; i < count; i++) {
        uint64_t rest = chosen_field(route->node, i, key);
        for (int shift = count - 1 - i; rest && shift < 64; shift += 8 * count, rest >>= 8)
            bits |= route->spread[rest & 0xFF] << shift;
    }
    return bits;
}

static int block_owner(const Route *route, BuranKey key)
{
    long index[BPAR_DIMS];
    for (int i = 0; i < route->placement.dims; i++)
        index[i] = chosen_field(route->node, i, key);
    return bpar_owner(&route->placement, index);
}

// Indexes place tokens by the hash's highest bits, which must not be the same all over a core.
static int hash_owner(const Route *route, BuranKey key)
{
    uint32_t bits = (uint32_t)(buran_hash(~key & route->hashed) >> 16);
    return (int)((uint64_t)bits * route->cores >> 32);
}

int buran_route(const Route *route, const Token *token)
{
    if (dfl_masked_routing(route->node, token->entry, token->masked))
        return EVERY_CORE;
    switch (route->node->distribution.rule) {
    case DISTRIBUTE_STD:
        return (int)(interleaved(route, token->datum.key) % route->cores);
    case DISTRIBUTE_BLOCKS:
        return block_owner(route, token->datum.key);
    default:
        return hash_owner(route, token->datum.key);
    }
}
