#include "sdm/model/geometry.h"

#include "common/memory.h"

#include <math.h>

enum {
    MOST_LENGTH = 1 << 20,
    MOST_CLASSIC_LENGTH = 1 << 15,
    MOST_COMPRESSED_ONES = 512,
    MOST_ROWS = 8192,
    MOST_MATRIX_ENTRIES = 1 << 28,
    MOST_SUBSETS = 1 << 24, // of one address
    FEWEST_ROWS = 48,
    FEWEST_ROWS_PER_ONE = 4,
    DEFAULT_CELLS = 1 << 22,
    DEFAULT_CLASSIC_CELLS = 1 << 20,
    DEFAULT_MASK_BITS = 4,
    // With this many active cells on average, 6 addresses in a million activate none.
    ENOUGH_ACTIVE = 12,
};

static const double MOST_CELLS = 0x1p40, MOST_MASKS = 0x1p56;

double sdm_choose(int n, int k)
{
    double ways = k >= 0 && k <= n;
    for (int i = 0; i < k && ways > 0; i++)
        ways = ways * (n - i) / (i + 1);
    return ways;
}

static bool check_range(const char *name, long value, long low, long high, GError **error)
{
    return (value >= low && value <= high) ||
           fail(error, "%s must be from %ld to %ld, not %ld", name, low, high, value);
}

static bool check_unused(const char *name, int value, const char *user, GError **error)
{
    return value == 0 || fail(error, "only %s has %s", user, name);
}

// ---- Subsets of ones ----

static double active_subsets(const bpar_sdm_parameters *given, int bits)
{
    double share = (double)given->cells / sdm_choose(given->length, bits);
    return sdm_choose(given->ones, bits) * MIN(share, 1);
}

// Longer masks tell more addresses apart, but there must be cells for enough of them.
static int default_subset_bits(const bpar_sdm_parameters *given)
{
    for (int bits = DEFAULT_MASK_BITS; bits > 1; bits--) {
        double masks = sdm_choose(given->length, bits);
        bool has_every_mask = (double)given->cells >= masks && given->ones >= bits + 2;
        if (masks <= MOST_MASKS && sdm_choose(2 * given->ones, bits) <= MOST_SUBSETS &&
            (has_every_mask || active_subsets(given, bits) >= ENOUGH_ACTIVE))
            return bits;
    }
    return 1;
}

static bool plan_subsets(Geometry *geometry, GError **error)
{
    bpar_sdm_parameters *given = &geometry->parameters;
    if (given->mask_bits == 0)
        given->mask_bits = default_subset_bits(given);
    int bits = given->mask_bits, most = bits;
    if (!check_range("the mask bits", bits, 1, MIN(given->ones, MOST_SUBSET_BITS), error))
        return false;
    double masks = sdm_choose(given->length, bits);
    while (most < given->length && sdm_choose(most + 1, bits) <= MOST_SUBSETS)
        most++;
    if (masks > MOST_MASKS || most < given->ones)
        return fail(error, "masks of %d bits are too many to index; use fewer mask bits", bits);
    given->cells = MIN(given->cells, (long)masks);
    geometry->activation = ACTIVATE_SUBSETS;
    geometry->fewest_address_ones = bits;
    geometry->most_address_ones = most;
    geometry->active_cells = active_subsets(given, bits);
    return true;
}

// ---- Scans ----

// Kanerva's optimum goes with the cube root; this is his thousandth for a million cells.
static double wanted_share(long cells)
{
    return MIN(MAX(0.1 / cbrt((double)cells), 2.0 * ENOUGH_ACTIVE / (double)cells), 0.5);
}

static bool plan_masks(Geometry *geometry, GError **error)
{
    bpar_sdm_parameters *given = &geometry->parameters;
    if (given->mask_bits == 0)
        given->mask_bits = MIN((int)lround(-log2(wanted_share(given->cells))), given->length);
    geometry->activation = ACTIVATE_MASKS;
    geometry->active_cells = ldexp((double)given->cells, -given->mask_bits);
    return check_range("the mask bits", given->mask_bits, 1, MIN(given->length, MOST_MASK_BITS),
                       error);
}

static double log_choose(int n, int k)
{
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

// That a cell's address lies at exactly this distance from a typical vector.
static double distance_chance(const Geometry *geometry, int distance)
{
    int length = geometry->length, ones = geometry->parameters.ones, apart = distance / 2;
    if (!geometry->is_sparse)
        return exp(log_choose(length, distance) - length * M_LN2);
    if (distance % 2 || apart > ones)
        return 0;
    return exp(log_choose(ones, apart) + log_choose(length - ones, apart) -
               log_choose(length, ones));
}

static double share_within(const Geometry *geometry, int radius)
{
    double share = 0;
    for (int distance = 0; distance <= radius; distance++)
        share += distance_chance(geometry, distance);
    return share;
}

// The radius whose share of cells is nearest the wanted one by ratio, if that activates enough.
static int default_radius(const Geometry *geometry)
{
    long cells = geometry->parameters.cells;
    double wanted = wanted_share(cells), share = 0, before = 0;
    int radius = -1, step = geometry->is_sparse ? 2 : 1;
    while (share < wanted) {
        before = share;
        share += distance_chance(geometry, ++radius);
    }
    if (before * share > wanted * wanted && before * (double)cells >= 2 * ENOUGH_ACTIVE)
        radius -= step;
    // Sparse addresses lie an even distance apart, so a cue with an extra 1 reaches only the cells
    // one step nearer. If those are too few, an odd radius makes up for it.
    bool needs_slack = geometry->is_sparse &&
                       share_within(geometry, radius - step) * (double)cells < ENOUGH_ACTIVE;
    return MAX(radius + needs_slack, 1);
}

static bool plan_radius(Geometry *geometry, GError **error)
{
    bpar_sdm_parameters *given = &geometry->parameters;
    if (given->radius == 0)
        given->radius = default_radius(geometry);
    if (!check_range("the radius", given->radius, 1, given->length, error))
        return false;
    geometry->activation = ACTIVATE_RADIUS;
    geometry->active_cells = (double)given->cells * share_within(geometry, given->radius);
    return true;
}

// ---- Cells ----

// A fifth more rows than the vector has bits of entropy.
static int default_rows(int length, int ones)
{
    int per_one = (int)ceil(1.19 * log2(M_E * length / ones));
    return MAX(FEWEST_ROWS, MIN(MAX(per_one, 8) * ones, MOST_ROWS));
}

static bool plan_compression(Geometry *geometry, GError **error)
{
    bpar_sdm_parameters *given = &geometry->parameters;
    if (given->ones == 0)
        return fail(error, "CS-SDM needs the number of ones in a vector");
    if (!check_range("the ones", given->ones, 1, MIN(given->length / 2, MOST_COMPRESSED_ONES),
                     error))
        return false;
    if (given->rows == 0)
        given->rows = default_rows(given->length, given->ones);
    geometry->sums = given->rows;
    geometry->most_ones = MIN(MAX(given->ones, given->rows / FEWEST_ROWS_PER_ONE), given->length);
    return check_range("the rows", given->rows, 2 * given->ones,
                       MIN(MOST_ROWS, MOST_MATRIX_ENTRIES / given->length), error);
}

static bool plan_cells(Geometry *geometry, GError **error)
{
    bpar_sdm_parameters *given = &geometry->parameters;
    if (given->cells == 0)
        given->cells = geometry->is_compressed ? DEFAULT_CELLS : DEFAULT_CLASSIC_CELLS;
    if (given->counter_bits == 0)
        given->counter_bits = 8;
    int bits = given->counter_bits;
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return fail(error, "counters have 8, 16, 32 or 64 bits, not %d", bits);
    geometry->first_tier = __builtin_ctz(bits / 8);
    geometry->sums = geometry->most_ones = geometry->most_address_ones = given->length;
    if (geometry->is_compressed && !plan_compression(geometry, error))
        return false;
    geometry->counters = FIRST_SUM + (int)round_up(geometry->sums, LANES);
    return check_range("the cells", given->cells, 1, (long)MOST_CELLS, error);
}

bool sdm_geometry_init(Geometry *geometry, const bpar_sdm_parameters *parameters, GError **error)
{
    int length = parameters->length, ones = parameters->ones;
    bool is_compressed = parameters->design == BPAR_SDM_CS;
    bool is_kanerva = parameters->design == BPAR_SDM_KANERVA;
    if (!check_range("the design", parameters->design, BPAR_SDM_CS, BPAR_SDM_JAECKEL, error) ||
        !check_range("the length", length, 2, is_compressed ? MOST_LENGTH : MOST_CLASSIC_LENGTH,
                     error) ||
        !check_range("the ones", ones, 0, length, error) ||
        !check_unused("rows", is_compressed ? 0 : parameters->rows, "CS-SDM", error) ||
        !check_unused("a radius", is_kanerva ? 0 : parameters->radius, "Kanerva's design", error))
        return false;
    if (is_kanerva && parameters->mask_bits)
        return fail(error, "Kanerva's design has no masks");
    *geometry = (Geometry){
        .parameters = *parameters,
        .is_compressed = is_compressed,
        .is_sparse = is_compressed || (ones > 0 && ones <= length / 4),
        .length = length,
        .padded_length = (int)round_up(length, 4 * LANES),
    };
    if (!plan_cells(geometry, error))
        return false;
    if (is_kanerva)
        return plan_radius(geometry, error);
    return geometry->is_sparse ? plan_subsets(geometry, error) : plan_masks(geometry, error);
}

double sdm_cell_bytes(const Geometry *geometry)
{
    size_t bytes = ((size_t)geometry->counters << geometry->first_tier) + sizeof(uint32_t);
    return (double)geometry->parameters.cells * (double)bytes;
}

double sdm_scan_bytes(const Geometry *geometry)
{
    double cells = (double)geometry->parameters.cells;
    if (geometry->activation == ACTIVATE_RADIUS)
        return cells * geometry->length / 8;
    return geometry->activation == ACTIVATE_MASKS
               ? cells * geometry->parameters.mask_bits * sizeof(uint16_t)
               : 0;
}

// Beyond it, over 1% of cues with one 1 cleared fail; both divisors are measured. The others add
// noise of variance ones * vectors / (cells * rows) to a position's view. A vector at its own
// address needs only its signature, whose noise is vectors / cells, and more for a cue that has
// lost some of its cells.
long sdm_capacity(const Geometry *geometry, bool has_other_values)
{
    const bpar_sdm_parameters *given = &geometry->parameters;
    if (!geometry->is_compressed)
        return 0;
    double by_sums = given->rows / 48.0, by_checks = (given->ones - given->mask_bits) / 1.7;
    return (long)((double)given->cells / given->ones *
                  (has_other_values ? by_sums : MAX(by_sums, by_checks)));
}
