#include <bpar/placement.h>

#include "base/fatal.h"
#include "base/integers.h"

#include <limits.h>
#include <stddef.h>

const char *bpar_placement_fault(const bpar_placement *placement)
{
    if (placement->dims < 1 || placement->dims > BPAR_DIMS)
        return "it must have 1 to 4 dimensions";
    if (placement->ranks < 1)
        return "it must have at least one rank";
    for (int dim = 0; dim < placement->dims; dim++)
        if (placement->block[dim] < 1)
            return "its blocks must be at least one element wide";
    return NULL;
}

bpar_placement bpar_placement_cyclic(int dims, const long *block, const int *grid)
{
    BPAR_REQUIRE(dims >= 1 && dims <= BPAR_DIMS, "a placement has 1 to 4 dimensions, not %d", dims);
    bpar_placement placement = {.dims = dims, .ranks = 1};
    for (int dim = dims - 1; dim >= 0; dim--) {
        BPAR_REQUIRE(grid[dim] >= 1 && grid[dim] <= INT_MAX / placement.ranks,
                     "a grid cannot have %d ranks along dimension %d", grid[dim], dim);
        BPAR_REQUIRE(block[dim] >= 1, "a block cannot be %ld elements wide", block[dim]);
        placement.block[dim] = block[dim];
        placement.step[dim] = grid[dim] > 1 ? placement.ranks : 0;
        placement.ranks *= grid[dim];
    }
    return placement;
}

bpar_placement bpar_placement_blocks(int dims, const long *extent, const int *grid)
{
    static const long single[BPAR_DIMS] = {1, 1, 1, 1};
    bpar_placement placement = bpar_placement_cyclic(dims, single, grid);
    for (int dim = 0; dim < dims; dim++)
        placement.block[dim] = bpar_max(1, bpar_ceil_divide(extent[dim], grid[dim]));
    return placement;
}

static long block_number(const bpar_placement *placement, int dim, long index)
{
    return bpar_floor_divide(index + placement->offset[dim], placement->block[dim]);
}

// How many ranks further on block `number` of a dimension lies. Reducing first avoids overflow.
static long rank_shift(const bpar_placement *placement, int dim, long number)
{
    long ranks = placement->ranks;
    return bpar_modulo(number, ranks) * bpar_modulo(placement->step[dim], ranks) % ranks;
}

int bpar_owner(const bpar_placement *placement, const long *index)
{
    long owner = bpar_modulo(placement->first, placement->ranks);
    for (int dim = 0; dim < placement->dims; dim++)
        owner += rank_shift(placement, dim, block_number(placement, dim, index[dim]));
    return (int)(owner % placement->ranks);
}

// ---- Owned blocks ----
//
// The dimensions after k can move the owner only by multiples of some modulus. So block numbers
// of dimension k must solve a linear congruence, whose solutions form an arithmetic progression.

typedef struct {
    long low, high; // the region's block numbers, inclusive
    long step;      // mod ranks; 0 if the region lies in one block, or is not cut
    long divisor;   // gcd(step, modulus)
    long period;    // modulus / divisor: the distance between solutions
    long inverse;   // of step / divisor, mod period
} congruence;

typedef struct {
    const bpar_placement *placement;
    const bpar_box *region;
    int rank;
    bpar_block_visitor *visit;
    void *context;
    congruence dims[BPAR_DIMS];
    bpar_box block;
} walk;

// The two are coprime.
static long modular_inverse(long value, long modulus)
{
    long a = value % modulus, b = modulus, x = 1, y = 0;
    while (b) {
        long quotient = a / b, remainder = a % b, next = x - quotient * y;
        a = b, b = remainder;
        x = y, y = next;
    }
    return bpar_modulo(x, modulus);
}

static congruence congruence_of(const walk *self, int dim, long modulus)
{
    const bpar_placement *placement = self->placement;
    congruence result = {.low = block_number(placement, dim, self->region->begin[dim]),
                         .high = block_number(placement, dim, self->region->end[dim] - 1)};
    if (result.low < result.high)
        result.step = bpar_modulo(placement->step[dim], placement->ranks);
    result.divisor = bpar_gcd(result.step, modulus);
    result.period = modulus / result.divisor; // NOLINT(*.DivideZero): the modulus is positive
    result.inverse = modular_inverse(result.step / result.divisor, result.period);
    return result;
}

static void cut_block(walk *self, int dim, long number)
{
    long width = self->placement->block[dim];
    long begin = number * width - self->placement->offset[dim];
    self->block.begin[dim] = bpar_max(begin, self->region->begin[dim]);
    self->block.end[dim] = begin + bpar_min(width, self->region->end[dim] - begin);
}

// `owner` is that of the region's first block in every dimension from `dim` on.
static void walk_from(walk *self, int dim, long owner)
{
    if (dim == self->placement->dims) {
        self->visit(&self->block, (int)owner, self->context);
        return;
    }
    const congruence *along = &self->dims[dim];
    if (!along->step) {
        walk_from(self, dim + 1, owner);
        return;
    }
    long ranks = self->placement->ranks;
    long missing = bpar_modulo(self->rank - owner, ranks);
    long skipped = missing / along->divisor * along->inverse % along->period;
    for (; skipped <= along->high - along->low; skipped += along->period) {
        cut_block(self, dim, along->low + skipped);
        walk_from(self, dim + 1, (owner + rank_shift(self->placement, dim, skipped)) % ranks);
    }
}

void bpar_visit_blocks(const bpar_placement *placement, const bpar_box *region, int rank,
                       bpar_block_visitor *visit, void *context)
{
    for (int dim = 0; dim < placement->dims; dim++)
        if (region->end[dim] <= region->begin[dim])
            return;
    walk self = {placement, region, rank, visit, context, .block = *region};
    long modulus = rank == BPAR_ANY_RANK ? 1 : placement->ranks;
    for (int dim = placement->dims - 1; dim >= 0; dim--) {
        self.dims[dim] = congruence_of(&self, dim, modulus);
        modulus = self.dims[dim].divisor;
    }
    long owner = bpar_owner(placement, region->begin);
    if (rank < placement->ranks && (rank - owner) % modulus == 0)
        walk_from(&self, 0, owner);
}

typedef struct {
    bpar_box *blocks;
    long count, capacity;
} collection;

static void collect(const bpar_box *block, int owner, void *context)
{
    (void)owner;
    collection *found = context;
    if (found->count < found->capacity)
        found->blocks[found->count] = *block;
    found->count++;
}

long bpar_owned_blocks(const bpar_placement *placement, const bpar_box *region, int rank,
                       bpar_box *blocks, long capacity)
{
    collection found = {.blocks = blocks, .capacity = capacity};
    bpar_visit_blocks(placement, region, rank, collect, &found);
    return found.count;
}
