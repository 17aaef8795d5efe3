#include "sdm/model/selectors.h"

#include "common/memory.h"
#include "sdm/model/random.h"

#include <string.h>

typedef unsigned __int128 Wide;

// ---- Subsets ----

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static uint64_t choose_exactly(int n, int k)
{
    Wide ways = k <= n;
    for (int i = 0; i < k && ways; i++)
        ways = ways * (n - i) / (i + 1);
    return (uint64_t)ways;
}

static uint64_t as_fraction(Wide number, uint64_t whole)
{
    return (uint64_t)(((number % whole) << 64) / whole);
}

// The multiples of the golden ratio keep furthest apart, so no two positions select alike.
static uint64_t choose_multiplier(uint64_t masks)
{
    uint64_t multiplier = (uint64_t)((Wide)masks * 0x9e3779b97f4a7c15U >> 64);
    while (common_divisor(masks, multiplier) != 1)
        multiplier++;
    return multiplier;
}

static void init_subsets(Subsets *subsets, const Geometry *geometry, CellRange range)
{
    int length = geometry->length, bits = geometry->parameters.mask_bits;
    uint64_t masks = choose_exactly(length, bits);
    g_assert(masks > 0);
    subsets->masks = masks;
    subsets->multiplier = choose_multiplier(masks);
    subsets->offset = draw(geometry->parameters.seed, STREAM_SUBSETS) % masks;
    // Each fraction is rounded down by under a unit. Half a cell, 128 units or more, covers that.
    subsets->origin =
        as_fraction(subsets->offset + masks - range.first, masks) + UINT64_MAX / masks / 2;
    subsets->span = (uint64_t)range.count == masks ? UINT64_MAX : as_fraction(range.count, masks);
    subsets->terms = ALIGNED_NEW(uint64_t, (size_t)bits *length);
    for (int k = 0; k < bits; k++)
        for (int position = 0; position < length; position++)
            subsets->terms[k * length + position] =
                as_fraction((Wide)subsets->multiplier * choose_exactly(position, k + 1), masks);
}

// ---- Jaeckel's masks ----

static uint16_t *new_masks(const Geometry *geometry, CellRange range, uint64_t key)
{
    int bits = geometry->parameters.mask_bits;
    uint16_t *masks = ALIGNED_NEW(uint16_t, (size_t)range.count *bits);
    for (long cell = 0; cell < range.count; cell++) {
        uint64_t own_key = draw(key, range.first + cell);
        uint32_t positions[MOST_MASK_BITS];
        draw_subset(own_key, bits, geometry->length, positions);
        for (int k = 0; k < bits; k++)
            masks[cell * bits + k] = (uint16_t)(2 * positions[k] + (own_key >> k & 1));
    }
    return masks;
}

// ---- Kanerva's addresses ----

enum { PLANE_WORDS = TILE_CELLS / 64 };

static void fill_dense(Plane *planes, int length, uint64_t key)
{
    for (int position = 0; position < length; position++)
        for (int word = 0; word < PLANE_WORDS; word++)
            planes[position].words[word] = draw(key, position * PLANE_WORDS + word);
}

// Dense addresses would lie near a sparse vector or far from it by their own number of ones alone.
// This is draw_subset, with the planes as its set.
static void fill_sparse(Plane *planes, int length, int ones, uint64_t key)
{
    memset(planes, 0, length * sizeof *planes);
    for (int cell = 0; cell < TILE_CELLS; cell++) {
        uint64_t own_key = draw(key, cell), bit = (uint64_t)1 << cell % 64;
        for (int size = 0; size < ones; size++) {
            uint32_t top = length - ones + size, number = draw_below(own_key, size, top + 1);
            planes[planes[number].words[cell / 64] & bit ? top : number].words[cell / 64] |= bit;
        }
    }
}

static void spell_number(Plane *digits, int number)
{
    for (int digit = 0; digit < WEIGHT_PLANES; digit++)
        memset(&digits[digit], -(number >> digit & 1), sizeof *digits);
}

// Adds a plane to the digits from `first` up to `end`.
static inline void add_plane(Plane *digits, int first, int end, const Plane *addend)
{
    Plane carry = *addend;
    for (int digit = first; digit < end; digit++)
        for (int word = 0; word < PLANE_WORDS; word++) {
            uint64_t old = digits[digit].words[word];
            digits[digit].words[word] = old ^ carry.words[word];
            carry.words[word] &= old;
        }
}

// Counts in a short counter, which is cheap to carry through, and empties that before it fills.
static void count_zeros(const Plane *planes, int length, Plane *digits)
{
    enum { SHORT_DIGITS = 5, SHORT_MOST = (1 << SHORT_DIGITS) - 1 };
    for (int first = 0; first < length; first += SHORT_MOST) {
        Plane part[SHORT_DIGITS] = {0};
        for (int position = first; position < MIN(first + SHORT_MOST, length); position++) {
            Plane zeros;
            for (int word = 0; word < PLANE_WORDS; word++)
                zeros.words[word] = ~planes[position].words[word];
            add_plane(part, 0, SHORT_DIGITS, &zeros);
        }
        for (int digit = 0; digit < SHORT_DIGITS; digit++)
            add_plane(digits, digit, WEIGHT_PLANES, &part[digit]);
    }
}

static Plane *new_planes(const Geometry *geometry, CellRange range, uint64_t key)
{
    int length = geometry->length;
    long tiles = divide_up(range.count, TILE_CELLS);
    Plane *planes = ALIGNED_NEW(Plane, tiles * (length + EXTRA_PLANES));
    for (long tile = 0; tile < tiles; tile++) {
        Plane *own = planes + tile * (length + EXTRA_PLANES);
        uint64_t own_key = draw(key, range.first / TILE_CELLS + tile);
        memset(own + length, 0, EXTRA_PLANES * sizeof *own);
        if (geometry->is_sparse) {
            fill_sparse(own, length, geometry->parameters.ones, own_key);
            spell_number(own + length + 1, length - geometry->parameters.ones);
        } else {
            fill_dense(own, length, own_key);
            count_zeros(own, length, own + length + 1);
        }
    }
    return planes;
}

void sdm_selectors_init(Selectors *selectors, const Geometry *geometry, CellRange range)
{
    uint64_t key = draw(geometry->parameters.seed, STREAM_CELLS);
    *selectors = (Selectors){.range = range};
    if (geometry->activation == ACTIVATE_SUBSETS)
        init_subsets(&selectors->subsets, geometry, range);
    else if (geometry->activation == ACTIVATE_MASKS)
        selectors->masks = new_masks(geometry, range, key);
    else
        selectors->planes = new_planes(geometry, range, key);
}

void sdm_selectors_clear(Selectors *selectors)
{
    g_free(selectors->subsets.terms);
    g_free(selectors->masks);
    g_free(selectors->planes);
}
