#include "machine/routing.h"

// STD interleaves digits of so many bits. With one bit, four cores would be too few to share the
// work of a single value of the first field.
enum { DIGIT_BITS = 2 };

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
    bool is_power_of_two = (route->cores & (route->cores - 1)) == 0;
    route->bits_used = is_power_of_two ? __builtin_ctz(route->cores) : 64;
    for (unsigned byte = 0; byte < G_N_ELEMENTS(route->spread); byte++)
        for (int bit = 0; bit < 8 && bit * stride < 64; bit += DIGIT_BITS)
            route->spread[byte] |= (uint64_t)(byte >> bit & ((1 << DIGIT_BITS) - 1))
                                   << (bit * stride);
}

void buran_route_init(Route *route, const Node *node, int cores)
{
    const Distribution *distribution = &node->distribution;
    *route = (Route){node, cores, .hashed = buran_field_bits(node->context, distribution->used)};
    for (int i = 0; i < distribution->count; i++)
        route->fields[i] = node->context->fields[distribution->fields[i]];
    if (distribution->rule == DISTRIBUTE_BLOCKS)
        init_blocks(route, distribution);
    else if (distribution->rule == DISTRIBUTE_STD)
        init_spread(route, distribution->count);
}

// The interleaved digits of the fields, modulo the number of cores. The last field gives the
// lowest.
static int interleaved_owner(const Route *route, BuranKey key)
{
    int count = route->node->distribution.count;
    uint64_t bits = 0;
    for (int i = 0; i < count; i++) {
        uint64_t rest = buran_field(key, &route->fields[i]);
        for (int shift = DIGIT_BITS * (count - 1 - i); shift < route->bits_used;
             shift += 8 * count) {
            bits |= route->spread[rest & 0xFF] << shift;
            rest >>= 8;
        }
    }
    return (int)(route->bits_used < 64 ? bits & (route->cores - 1) : bits % route->cores);
}

static void enter_block(Route *route, const long *index)
{
    for (int i = 0; i < route->placement.dims; i++) {
        long size = route->placement.block[i];
        route->block.begin[i] = index[i] - index[i] % size;
        route->block.end[i] = route->block.begin[i] + size;
    }
    route->block_owner = bpar_owner(&route->placement, index);
}

// A token mostly lies in the same block as the last, which spares several divisions.
static int block_owner(Route *route, BuranKey key)
{
    long index[BPAR_DIMS];
    bool is_inside = true;
    for (int i = 0; i < route->placement.dims; i++) {
        index[i] = buran_field(key, &route->fields[i]);
        is_inside &= index[i] >= route->block.begin[i] && index[i] < route->block.end[i];
    }
    if (!is_inside)
        enter_block(route, index);
    return route->block_owner;
}

// Indexes place tokens by the hash's highest bits, which must not be the same all over a core.
static int hash_owner(const Route *route, BuranKey key)
{
    uint32_t bits = (uint32_t)(buran_hash(~key & route->hashed) >> 16);
    return (int)((uint64_t)bits * route->cores >> 32);
}

int buran_route(Route *route, const Token *token)
{
    if (dfl_masked_routing(route->node, token->entry, token->masked))
        return EVERY_CORE;
    switch (route->node->distribution.rule) {
    case DISTRIBUTE_STD:
        return interleaved_owner(route, token->datum.key);
    case DISTRIBUTE_BLOCKS:
        return block_owner(route, token->datum.key);
    default:
        return hash_owner(route, token->datum.key);
    }
}
