// Finds the active cells of a batch of addresses, from the arrays of model/selectors.h.
#include "sdm/device/kernels/lists.h"

// ---- By index ----

// The greatest c up to `high` whose entry in a row of binomial coefficients is at most `rank`.
static inline int unrank(GLOBAL const uint32_t *row, int high, uint32_t rank)
{
    int low = 0;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (row[middle] <= rank)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

// A lane takes by their number the choices of all of a subset's ones but the lowest, and then tries
// every lowest one. Row k of `binomials` has C(0, k), C(1, k) and so on.
KERNEL(NARROW_LANES)
sdm_index(SdmShape shape, GLOBAL const uint32_t *addresses, GLOBAL const uint64_t *terms,
          GLOBAL const uint32_t *binomials, ACTIVE_PARAMETERS)
{
    int query = this_group() / shape.parts, upper = shape.mask_bits - 1;
    Ones ones = ones_of(addresses, shape.queries, query);
    uint32_t choices = ones.count > upper ? binomials[upper * shape.binomial + ones.count - 1] : 0;
    for (uint32_t choice = this_group() % shape.parts * NARROW_LANES + this_lane();
         choice < choices; choice += shape.parts * NARROW_LANES) {
        uint64_t sum = shape.origin;
        uint32_t rank = choice;
        int lowest = ones.count;
        for (int k = upper; k > 0; k--) {
            GLOBAL const uint32_t *row = binomials + k * shape.binomial;
            lowest = 1 + unrank(row, lowest - 2, rank);
            rank -= row[lowest - 1];
            sum += terms[k * shape.length + ones.items[lowest]];
        }
        for (int i = 0; i < lowest; i++) {
            uint64_t fraction = sum + terms[ones.items[i]];
            if (fraction < shape.span)
                activate_cell(ACTIVE, query, (uint32_t)high_product(fraction, shape.masks));
        }
    }
}

// ---- Kanerva's scan ----
//
// As on the processor, a cell scores 2 * (shared ones) + zeros(address), bit-sliced, so only the
// planes at the query's ones are read. A lane has 64 cells, and 8 neighbours read a plane whole.

enum { PLANE_WORDS = TILE_CELLS / LANE_CELLS, SCORE_DIGITS = WEIGHT_PLANES + 1, TREE_PLANES = 32 };

// A full adder on each bit: leaves the sum in `digit`, and returns the carry.
static inline uint64_t add_bits(uint64_t *digit, uint64_t a, uint64_t b)
{
    uint64_t odd = a ^ b, carry = (a & b) | (odd & *digit);
    *digit ^= odd;
    return carry;
}

// Adds twice the planes at some ones, to a score that stays at `most` or less. All loads come
// first, to be in flight at once.
static inline void add_planes(uint64_t *score, int most, GLOBAL const uint64_t *column,
                              GLOBAL const uint32_t *ones, int count)
{
    uint64_t words[TREE_PLANES];
#pragma unroll
    for (int i = 0; i < TREE_PLANES; i++)
        words[i] = i < count ? column[(uint64_t)ones[i] * PLANE_WORDS] : 0;
#pragma unroll
    for (int digit = 1; digit < SCORE_DIGITS; digit++) {
        int pairs = TREE_PLANES >> digit;
        if (pairs == 0 && most >> digit == 0)
            return;
#pragma unroll
        for (int i = 0; i < TREE_PLANES / 2; i++)
            if (i < pairs)
                words[i] = add_bits(&score[digit], words[2 * i], words[2 * i + 1]);
        if (pairs == 0)
            words[0] = add_bits(&score[digit], words[0], 0);
    }
}

// A group has a bundle of queries for the same cells, so they share its cache. Neighbouring groups
// have those cells too, so that a batch fetches them once.
KERNEL(WIDE_LANES)
sdm_scan_planes(SdmShape shape, GLOBAL const uint32_t *addresses, GLOBAL const uint64_t *planes,
                ACTIVE_PARAMETERS)
{
    int bundles = (shape.queries + shape.bundle - 1) / shape.bundle,
        width = WIDE_LANES / shape.bundle;
    int query = this_group() % bundles * shape.bundle + this_lane() / width;
    int first_cell = (this_group() / bundles * width + this_lane() % width) * LANE_CELLS;
    if (query >= shape.queries || first_cell >= shape.cells)
        return;
    int64_t first_plane = (int64_t)(first_cell / TILE_CELLS) * (shape.length + EXTRA_PLANES);
    GLOBAL const uint64_t *column = planes + first_plane * PLANE_WORDS + this_lane() % PLANE_WORDS;
    Ones ones = ones_of(addresses, shape.queries, query);
    uint64_t score[SCORE_DIGITS];
#pragma unroll
    for (int digit = 0; digit < SCORE_DIGITS; digit++)
        score[digit] = shape.length >> digit ? column[(shape.length + 1 + digit) * PLANE_WORDS] : 0;
    int most = shape.length + ones.count, first = 0;
    ROLLED
    for (; first + TREE_PLANES <= ones.count; first += TREE_PLANES)
        add_planes(score, most, column, ones.items + first, TREE_PLANES);
    add_planes(score, most, column, ones.items + first, ones.count - first);
    int least = most - shape.radius;
    uint64_t enough = ~(uint64_t)0;
#pragma unroll
    for (int digit = 0; digit < SCORE_DIGITS; digit++)
        enough = least >> digit & 1 ? enough & score[digit] : enough | score[digit];
    for (; enough; enough &= enough - 1) {
        uint32_t low = (uint32_t)enough;
        int cell = first_cell + (low ? lowest_bit(low) : 32 + lowest_bit((uint32_t)(enough >> 32)));
        if (cell < shape.cells)
            activate_cell(ACTIVE, query, cell);
    }
}

// ---- Jaeckel's scan ----

// Sets bit q % 32 of having[q / 32][position] for each one of query q. A group for each query.
KERNEL(NARROW_LANES)
sdm_transpose(SdmShape shape, GLOBAL const uint32_t *addresses, GLOBAL uint32_t *having)
{
    int query = this_group();
    Ones ones = ones_of(addresses, shape.queries, query);
    FOR_LANES (i, ones.count, NARROW_LANES)
        fetch_or(having + query / 32 * shape.length + ones.items[i], 1U << query % 32);
}

// A lane tests one cell against 32 queries at a time.
KERNEL(WIDE_LANES)
sdm_scan_masks(SdmShape shape, GLOBAL const uint32_t *having, GLOBAL const uint16_t *masks,
               ACTIVE_PARAMETERS)
{
    int cell = this_group() * WIDE_LANES + this_lane();
    if (cell >= shape.cells)
        return;
    GLOBAL const uint16_t *mask = masks + (int64_t)cell * shape.mask_bits;
    for (int first = 0; first < shape.queries; first += 32, having += shape.length) {
        uint32_t matching = ~0U >> MAX(first + 32 - shape.queries, 0);
        for (int k = 0; k < shape.mask_bits; k++)
            matching &= having[mask[k] / 2] ^ (mask[k] % 2U - 1);
        for (; matching; matching &= matching - 1)
            activate_cell(ACTIVE, first + lowest_bit(matching), cell);
    }
}
