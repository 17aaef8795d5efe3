// A memory across all ranks against a lone one on other kernels, to the bit, and against the plain
// reference. Stores pass between the two.
#include "common/memory.h"
#include "tests/sdm/helpers.h"

#include "support/ranks.h"

#include <bpar/collective.h>

#include <glib/gstdio.h>

static const bpar_sdm_parameters designs[] = {
    {BPAR_SDM_CS, 60, 8, .cells = 5000},
    {BPAR_SDM_CS, 41, 6, .rows = 37, .counter_bits = 16, .cells = 700},
    {BPAR_SDM_JAECKEL, 70, 8, .counter_bits = 64, .cells = 4000},
    {BPAR_SDM_JAECKEL, 90, .counter_bits = 32, .cells = 2600},
    {BPAR_SDM_KANERVA, 300, .cells = 2100},
    {BPAR_SDM_KANERVA, 80, 12, .cells = 3000},
};

enum { WRITES = 120, READS = 2 * WRITES + 30 };

typedef struct {
    bpar_sdm *shared, *lone;
    Workload *workload;
} Pair;

static Pair pair_new(const bpar_sdm_parameters *parameters)
{
    g_setenv("BPAR_SDM_KERNELS", bpar_ranks() % 2 ? "portable" : "avx2", true);
    bpar_sdm *lone = new_memory(parameters, 0);
    g_unsetenv("BPAR_SDM_KERNELS");
    return (Pair){new_memory(bpar_rank() ? NULL : parameters, BPAR_SDM_ALL_RANKS), lone,
                  workload_new(parameters, 0, 1)};
}

static void pair_clear(Pair *pair)
{
    bpar_sdm_close(pair->shared);
    bpar_sdm_close(pair->lone);
    workload_free(pair->workload);
}

static void compare_recalls(const Pair *pair, const bpar_sdm_vectors *cues,
                            bpar_sdm_decoder decoder)
{
    long most = bpar_sdm_facts_of(pair->lone).most_ones, count = cues->count;
    g_autofree bpar_sdm_recall *recalls = ZEROED_NEW(bpar_sdm_recall, 2 * count);
    g_autofree uint32_t *positions = ZEROED_NEW(uint32_t, 2 * count * most);
    memset(positions, 0xff, 2 * count * most * sizeof *positions);
    bpar_sdm_options options = {decoder, .guesses = true};
    assert_done(bpar_sdm_set_options(pair->shared, &options, &error));
    assert_done(bpar_sdm_read_batch(pair->shared, cues, recalls, positions, &error));
    if (bpar_rank() > 0)
        return;
    options.skips_cache = true;
    assert_done(bpar_sdm_set_options(pair->lone, &options, &error));
    assert_done(
        bpar_sdm_read_batch(pair->lone, cues, recalls + count, positions + count * most, &error));
    assert_memory_equal(recalls, recalls + count, count * sizeof *recalls);
    assert_memory_equal(positions, positions + count * most, count * most * sizeof *positions);
    for (long i = 0; i < count; i++)
        assert_true(recalls[i].ones == most || positions[i * most + recalls[i].ones] == UINT32_MAX);
}

static void compare_reads(const Pair *pair)
{
    bpar_sdm_vectors cues = workload_draw(pair->workload, CUE_MOVED, 0, 0.5, READS);
    g_autoptr(GBytes) shared = read_raw(pair->shared, &cues);
    g_autoptr(GBytes) lone = read_raw(pair->lone, &cues);
    assert_true(bpar_rank() > 0 || g_bytes_equal(shared, lone));
    compare_recalls(pair, &cues, BPAR_SDM_BEST_DECODER);
    bool is_classic = bpar_sdm_parameters_of(pair->lone)->design != BPAR_SDM_CS;
    cues.count = 7;
    compare_recalls(pair, &cues, is_classic ? BPAR_SDM_SIGNS : BPAR_SDM_COSAMP);
    cues.count = 2;
    compare_recalls(pair, &cues, is_classic ? BPAR_SDM_VOTES : BPAR_SDM_LINEAR);
}

static void compare_with_reference(const Pair *pair, const Reference *reference)
{
    bpar_sdm_vectors cues = workload_draw(pair->workload, CUE_CLEARED, 0, 3, WRITES / 2);
    g_autoptr(GBytes) bytes = read_raw(pair->lone, &cues);
    const float *raw = g_bytes_get_data(bytes, NULL);
    g_autofree double *expected = ZEROED_NEW(double, reference->sums);
    // A cell's weight in a mean is rounded, by under 2 parts in 10,000.
    double slack = reference->model.geometry.is_compressed ? 2e-3 : 0;
    for (long i = 0; i < cues.count; i++) {
        reference_read(reference, list_at(&cues, i), expected);
        for (int sum = 0; sum < reference->sums; sum++)
            assert_true(fabsf(raw[i * reference->sums + sum] - (float)expected[sum]) <= slack);
    }
}

// The weights take counters through every width.
TEST(weighted_writes_match_the_reference)
{
    static const uint32_t heavy[] = {3, 100, 127, 128, 30000, 70000, INT32_MAX, UINT32_MAX};
    Random random = {1};
    for (size_t design = 0; design < G_N_ELEMENTS(designs); design++) {
        Pair pair = pair_new(&designs[design]);
        bpar_sdm_vectors addresses = workload_draw(pair.workload, CUE_EXACT, 0, 1, WRITES);
        bpar_sdm_vectors values = workload_draw(pair.workload, OTHER_VALUE, 0, 1, WRITES);
        uint32_t weights[WRITES];
        long active[WRITES], lone_active[WRITES];
        for (int i = 0; i < WRITES; i++)
            weights[i] = i % 3 ? 1 : heavy[random_between(&random, 0, G_N_ELEMENTS(heavy) - 1)];
        assert_done(
            bpar_sdm_write_batch(pair.shared, &addresses, &values, weights, active, &error));
        assert_done(
            bpar_sdm_write_batch(pair.lone, &addresses, &values, weights, lone_active, &error));
        if (bpar_rank() == 0) {
            g_autoptr(Reference) reference = reference_new(&designs[design]);
            for (int i = 0; i < WRITES; i++)
                assert_int_equal(active[i], reference_write(reference, list_at(&addresses, i),
                                                            list_at(&values, i), weights[i]));
            assert_memory_equal(active, lone_active, sizeof active);
            compare_with_reference(&pair, reference);
        }
        compare_reads(&pair);
        pair_clear(&pair);
    }
}

static void reopen(bpar_sdm **memory, const char *path, int flags)
{
    bpar_sdm_close(*memory);
    bpar_barrier();
    assert_done(*memory = bpar_sdm_open(path, flags, &error));
}

static void assert_same_files(const char *path, const char *other)
{
    g_autoptr(GMappedFile) a = g_mapped_file_new(path, false, NULL);
    g_autoptr(GMappedFile) b = g_mapped_file_new(other, false, NULL);
    assert_int_equal(g_mapped_file_get_length(a), g_mapped_file_get_length(b));
    assert_memory_equal(g_mapped_file_get_contents(a), g_mapped_file_get_contents(b),
                        g_mapped_file_get_length(a));
}

static void pass_stores(Pair *pair, const char *shared, const char *lone)
{
    bool leads = bpar_rank() == 0;
    for (int part = 0; part < 2; part++) {
        write_range(pair->shared, pair->workload, part * WRITES / 2, WRITES / 2);
        write_range(pair->lone, pair->workload, part * WRITES / 2, WRITES / 2);
        assert_done(part ? bpar_sdm_save(pair->shared, &error)
                         : bpar_sdm_save_as(pair->shared, shared, &error));
        assert_done(!leads || (part ? bpar_sdm_save(pair->lone, &error)
                                    : bpar_sdm_save_as(pair->lone, lone, &error)));
    }
    if (leads)
        assert_same_files(shared, lone);
    reopen(&pair->shared, lone, BPAR_SDM_ALL_RANKS);
    compare_reads(pair);
    reopen(&pair->lone, shared, 0);
    compare_reads(pair);
}

TEST(stores_do_not_depend_on_ranks)
{
    char folder[256] = "";
    if (bpar_rank() == 0) {
        g_autofree char *made = g_dir_make_tmp("bpar-XXXXXX", NULL);
        g_strlcpy(folder, made, sizeof folder);
    }
    bpar_broadcast(0, folder, sizeof folder);
    g_autofree char *shared = g_build_filename(folder, "shared", NULL);
    g_autofree char *lone = g_build_filename(folder, "lone", NULL);
    for (size_t design = 0; design < G_N_ELEMENTS(designs); design++) {
        Pair pair = pair_new(&designs[design]);
        pass_stores(&pair, shared, lone);
        pair_clear(&pair);
        bpar_barrier();
        assert_true(bpar_rank() > 0 || (g_remove(shared) == 0 && g_remove(lone) == 0));
    }
    assert_true(bpar_rank() > 0 || g_rmdir(folder) == 0);
}

TEST(all_ranks_fail_together)
{
    Pair pair = pair_new(&designs[0]);
    assert_refused(
        bpar_sdm_write(pair.shared, (uint32_t[]){1, 2, 3, 60}, 4, NULL, 0, 1, NULL, &error),
        "position 60 is out of range");
    assert_refused(bpar_sdm_open("no such store", BPAR_SDM_ALL_RANKS, &error), "no such store");
    assert_refused(bpar_sdm_save_as(pair.shared, "no such folder/store", &error), "cannot create");
    write_range(pair.shared, pair.workload, 0, WRITES);
    write_range(pair.lone, pair.workload, 0, WRITES);
    compare_reads(&pair);
    pair_clear(&pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weighted_writes_match_the_reference),
        cmocka_unit_test(stores_do_not_depend_on_ranks),
        cmocka_unit_test(all_ranks_fail_together),
    };
    return RUN_ON_RANKS(tests);
}
