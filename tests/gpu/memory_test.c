// A memory's active cells, counters, readings and decoded vectors on a device equal the
// processor's.
#include "gpu/harness.h"

#include "common/memory.h"
#include "sdm/experiment/workload.h"
#include "sdm/memory/memory.h"

#include <bpar/collective.h>

#include <string.h>

typedef struct {
    bpar_sdm *sides[2]; // on the processor, and on the device
    Workload *workload;
    long written;
    long found, missed; // by the reads so far, on rank 0
} Pair;

#define SUCCEED(function, ...)                                                                     \
    do {                                                                                           \
        bpar_sdm_error cause = {0};                                                                \
        bool is_done = function(__VA_ARGS__, &cause);                                              \
        assert_string_equal(cause.message, "");                                                    \
        assert_true(is_done);                                                                      \
    } while (0)

static Pair pair_of(bpar_sdm_parameters parameters, double skew)
{
    int flags = team_size() > 1 ? BPAR_SDM_ALL_RANKS : 0;
    Pair pair = {.workload = workload_new(&parameters, skew, 1)};
    for (int side = 0; side < 2; side++)
        assert_non_null(pair.sides[side] = bpar_sdm_new(&parameters, flags, NULL));
    SUCCEED(bpar_sdm_use_device, pair.sides[1], device);
    return pair;
}

static void pair_clear(Pair *pair)
{
    bpar_sdm_close(pair->sides[0]);
    bpar_sdm_close(pair->sides[1]);
    workload_free(pair->workload);
}

static void write_both(Pair *pair, bpar_sdm_vectors addresses, const bpar_sdm_vectors *values,
                       const uint32_t *weights)
{
    long count = addresses.count;
    g_autofree long *active = g_new0(long, 2 * count);
    for (int side = 0; side < 2; side++)
        SUCCEED(bpar_sdm_write_batch, pair->sides[side], &addresses, values, weights,
                active + side * count);
    assert_memory_equal(active, active + count, count * sizeof *active);
}

static void write_more(Pair *pair, long count, bool has_other_values, const uint32_t *weights)
{
    double first = (double)pair->written;
    bpar_sdm_vectors addresses = workload_draw(pair->workload, CUE_EXACT, first, 1, count);
    bpar_sdm_vectors values = workload_draw(pair->workload, OTHER_VALUE, first, 1, count);
    write_both(pair, addresses, has_other_values ? &values : NULL, weights);
    pair->written += count;
}

// Returns a bit for each tier in which some rank's device has a cell.
static int compare_cells(const Pair *pair)
{
    Backend *backend = pair->sides[1]->backend;
    assert_true(backend->lend_cells(backend, NULL));
    const Cells *ours = &pair->sides[1]->model.cells, *theirs = &pair->sides[0]->model.cells;
    int counters = ours->counters;
    int32_t tiers = 0;
    g_autofree int64_t *wide = ZEROED_NEW(int64_t, 2 * counters);
    for (long cell = 0; cell < ours->count; cell++) {
        uint32_t own = ours->slots[cell], other = theirs->slots[cell];
        assert_int_equal(own != 0, other != 0);
        if (!own)
            continue;
        sdm_counters_widen(slot_row(ours, own), slot_tier(own), counters, wide);
        sdm_counters_widen(slot_row(theirs, other), slot_tier(other), counters, wide + counters);
        assert_memory_equal(wide, wide + counters, counters * sizeof *wide);
        tiers |= 1 << slot_tier(own);
    }
    if (team_size() > 1)
        bpar_all_reduce(&tiers, 1, BPAR_INT32, BPAR_OR);
    return tiers;
}

static void compare_raw(const Pair *pair, bpar_sdm_vectors cues)
{
    long count = cues.count, sums = count * bpar_sdm_facts_of(pair->sides[0]).sums;
    g_autofree float *raw = g_new0(float, 2 * sums);
    g_autofree long *active = g_new0(long, 2 * count);
    for (int side = 0; side < 2; side++)
        SUCCEED(bpar_sdm_read_raw_batch, pair->sides[side], &cues, raw + side * sums,
                active + side * count);
    assert_memory_equal(active, active + count, count * sizeof *active);
    assert_memory_equal(raw, raw + sums, sums * sizeof *raw);
}

// Doubtful guesses are compared too, since they show the least change of arithmetic.
static void compare_recalls(Pair *pair, bpar_sdm_vectors cues, bpar_sdm_decoder decoder)
{
    long count = cues.count, room = count * bpar_sdm_facts_of(pair->sides[0]).most_ones;
    g_autofree bpar_sdm_recall *recalls = g_new0(bpar_sdm_recall, 2 * count);
    g_autofree uint32_t *positions = g_new0(uint32_t, 2 * room);
    for (int side = 0; side < 2; side++) {
        SUCCEED(bpar_sdm_set_options, pair->sides[side], &(bpar_sdm_options){decoder, true, true});
        SUCCEED(bpar_sdm_read_batch, pair->sides[side], &cues, recalls + side * count,
                positions + side * room);
    }
    assert_memory_equal(positions, positions + room, room * sizeof *positions);
    assert_memory_equal(recalls, recalls + count, count * sizeof *recalls);
    for (long i = 0; i < count; i++)
        ++*(recalls[i].is_found ? &pair->found : &pair->missed);
}

static void compare_reads(Pair *pair, long count, bpar_sdm_decoder decoder)
{
    double stride = (double)pair->written / (double)count;
    for (int role = 0; role < CUE_KINDS; role++) {
        bpar_sdm_vectors cues = workload_draw(pair->workload, role, 0, stride, count);
        if (!is_small || role == CUE_EXACT)
            compare_raw(pair, cues);
        compare_recalls(pair, cues, decoder);
    }
}

static void assert_mixed_outcomes(const Pair *pair)
{
    assert_true(team_rank() > 0 || (pair->found > 0 && pair->missed > 0));
}

// ---- Tests ----

TEST(every_kernel_agrees_on_a_tiny_memory)
{
    static const bpar_sdm_parameters designs[] = {
        {BPAR_SDM_CS, .length = 70, .ones = 4, .rows = 27, .mask_bits = 2, .cells = 1501},
        {BPAR_SDM_KANERVA, .length = 45, .radius = 13, .cells = 1031},
        {BPAR_SDM_JAECKEL, .length = 45, .mask_bits = 7, .cells = 601},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        Pair pair = pair_of(designs[i], 0);
        write_more(&pair, 33, false, NULL);
        write_more(&pair, 4, false, (const uint32_t[]){1, 200, 70000, UINT32_MAX});
        compare_reads(&pair, 1, BPAR_SDM_BEST_DECODER);
        if (designs[i].design == BPAR_SDM_CS)
            compare_reads(&pair, 1, BPAR_SDM_COSAMP);
        assert_int_equal(compare_cells(&pair), 0xf);
        pair_clear(&pair);
    }
}

TEST(decoders_agree_from_light_loads_to_hopeless_ones)
{
    Pair pair = pair_of((bpar_sdm_parameters){.length = 301, .ones = 10, .cells = 20011}, 0);
    compare_reads(&pair, 3, BPAR_SDM_MESSAGE_PASSING);
    compare_reads(&pair, 3, BPAR_SDM_COSAMP);
    for (long count = 333; count < 30000; count *= 6) {
        write_more(&pair, count, false, NULL);
        compare_reads(&pair, 67, BPAR_SDM_MESSAGE_PASSING);
        compare_reads(&pair, 23, BPAR_SDM_COSAMP);
    }
    compare_reads(&pair, 1, BPAR_SDM_LINEAR);
    compare_cells(&pair);
    assert_mixed_outcomes(&pair);
    pair_clear(&pair);
}

TEST(values_at_other_addresses_agree)
{
    Pair pair = pair_of((bpar_sdm_parameters){.length = 600, .ones = 12, .cells = 100003}, 0);
    write_more(&pair, 9001, true, NULL);
    compare_reads(&pair, 41, BPAR_SDM_MESSAGE_PASSING);
    compare_cells(&pair);
    assert_mixed_outcomes(&pair);
    pair_clear(&pair);
}

// Skewed vectors meet in the same cells, many times in one batch.
TEST(cells_widen_as_they_fill)
{
    enum { COUNT_WEIGHED = 77 };
    Pair pair = pair_of((bpar_sdm_parameters){.length = 200, .ones = 8, .cells = 30001}, 1.2);
    write_more(&pair, 2003, false, NULL);
    assert_int_equal(compare_cells(&pair), 0x3);
    compare_reads(&pair, 31, BPAR_SDM_MESSAGE_PASSING);
    uint32_t weights[COUNT_WEIGHED];
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < COUNT_WEIGHED; i++)
            weights[i] = 1U << (i * 7 + round) % 32;
        write_more(&pair, COUNT_WEIGHED, false, weights);
    }
    compare_reads(&pair, 31, BPAR_SDM_MESSAGE_PASSING);
    assert_int_equal(compare_cells(&pair), 0xf);
    pair_clear(&pair);
}

// The longest activate far more cells than are expected, and the shortest none.
TEST(vectors_of_any_size_agree)
{
    enum { LENGTH = 150, VECTORS = 61 };
    static const int mask_bits[] = {1, 3, 5};
    long starts[VECTORS + 1] = {0};
    uint32_t positions[VECTORS * VECTORS];
    for (int i = 0; i < VECTORS; i++) {
        starts[i + 1] = starts[i] + (i < 40 ? 5 + i % 9 : i - 40 + (i == VECTORS - 1) * 20);
        for (long k = starts[i]; k < starts[i + 1]; k++)
            positions[k] = (uint32_t)((i * 11 + (k - starts[i]) * (7 + i % 3 * 6)) % LENGTH);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(mask_bits); i++) {
        Pair pair = pair_of((bpar_sdm_parameters){.length = LENGTH,
                                                  .ones = 9,
                                                  .mask_bits = mask_bits[i],
                                                  .counter_bits = 8 << i,
                                                  .cells = 400009},
                            0);
        write_both(&pair, (bpar_sdm_vectors){40, starts, positions}, NULL, NULL);
        bpar_sdm_vectors cues = {VECTORS, starts, positions};
        compare_raw(&pair, cues);
        compare_recalls(&pair, cues, BPAR_SDM_MESSAGE_PASSING);
        compare_recalls(&pair, cues, BPAR_SDM_COSAMP);
        compare_recalls(&pair, (bpar_sdm_vectors){1, starts + 40, positions}, 0);
        assert_true(compare_cells(&pair) & 1 << i);
        pair_clear(&pair);
    }
}

// In the last, a second rank has no cells.
TEST(classic_designs_agree)
{
    static const bpar_sdm_parameters designs[] = {
        {BPAR_SDM_KANERVA, .length = 257, .cells = 17011},
        {BPAR_SDM_KANERVA, .length = 1100, .cells = 2003},
        {BPAR_SDM_KANERVA, .length = 300, .ones = 21, .cells = 9001},
        {BPAR_SDM_JAECKEL, .length = 257, .cells = 9001},
        {BPAR_SDM_JAECKEL, .length = 300, .ones = 11, .cells = 9001},
        {BPAR_SDM_JAECKEL, .length = 33, .cells = 301},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        Pair pair = pair_of(designs[i], 0);
        write_more(&pair, 291, false, NULL);
        compare_reads(&pair, 35, BPAR_SDM_VOTES);
        compare_reads(&pair, 3, BPAR_SDM_SIGNS);
        assert_true(compare_cells(&pair));
        pair_clear(&pair);
    }
}

TEST(cells_move_to_the_device_and_back)
{
    Pair pair = pair_of((bpar_sdm_parameters){.length = 200, .ones = 8, .cells = 30001}, 1);
    for (int round = 0; round < 4; round++) {
        SUCCEED(bpar_sdm_use_device, pair.sides[1], round % 2 ? device : BPAR_CPU);
        write_more(&pair, 501, false, NULL);
        compare_reads(&pair, 5, BPAR_SDM_BEST_DECODER);
    }
    assert_false(bpar_sdm_use_device(pair.sides[1], (bpar_device)7, NULL));
    write_more(&pair, 10, false, NULL);
    assert_true(compare_cells(&pair));
    pair_clear(&pair);
}

int main(int count, char **words)
{
    const struct CMUnitTest small[] = {cmocka_unit_test(every_kernel_agrees_on_a_tiny_memory)};
    const struct CMUnitTest tests[] = {
        small[0],
        cmocka_unit_test(decoders_agree_from_light_loads_to_hopeless_ones),
        cmocka_unit_test(values_at_other_addresses_agree),
        cmocka_unit_test(cells_widen_as_they_fill),
        cmocka_unit_test(vectors_of_any_size_agree),
        cmocka_unit_test(classic_designs_agree),
        cmocka_unit_test(cells_move_to_the_device_and_back),
    };
    int status = take_arguments(count, words);
    return status ? status : is_small ? RUN_ON_TEAM(small) : RUN_ON_TEAM(tests);
}
