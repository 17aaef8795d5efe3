// The index and the vectorised scans against the plain scan, on every instruction set.
#include "common/memory.h"
#include "sdm/backend/backend.h"
#include "sdm/model/parcel.h"
#include "support/unit.h"
#include "tests/sdm/reference.h"

static const char *const kernel_names[] = {"portable", "avx2", "avx512"};

typedef struct {
    GArray *starts, *items;
} Lists;

// Each has from `fewest` to `most` ones.
static Batch random_addresses(Random *random, Lists *lists, int count, int length, int fewest,
                              int most)
{
    *lists = (Lists){ARRAY_NEW(uint32_t), g_array_sized_new(false, false, sizeof(uint32_t), 1)};
    g_array_append_val(lists->starts, lists->items->len);
    for (int i = 0; i < count; i++) {
        long left = random_between(random, fewest, most);
        for (uint32_t position = 0; position < (uint32_t)length; position++)
            if (random_between(random, 1, length - position) <= left) {
                g_array_append_val(lists->items, position);
                left--;
            }
        g_array_append_val(lists->starts, lists->items->len);
    }
    return (Batch){count, ARRAY_ITEMS(lists->starts, uint32_t),
                   ARRAY_ITEMS(lists->items, uint32_t)};
}

// Appends each address's cells within the range.
static void activate_range(const Geometry *geometry, CellRange range, const Batch *addresses,
                           GArray **found)
{
    Model model;
    sdm_model_init(&model, geometry, range, INFINITY);
    Backend *backend = sdm_cpu_backend_new(&model);
    for (int first = 0; first < addresses->count; first += backend->batch) {
        Batch part = batch_slice(addresses, first, MIN(backend->batch, addresses->count - first));
        Batch cells;
        assert_true(backend->activate(backend, &part, NULL));
        assert_true(backend->active_cells(backend, &cells, NULL));
        for (int i = 0; i < part.count; i++)
            for (uint32_t k = cells.starts[i]; k < cells.starts[i + 1]; k++)
                g_array_append_vals(found[first + i], &(uint32_t){range.first + cells.items[k]}, 1);
    }
    backend->free(backend);
    sdm_model_clear(&model);
}

// Splits the cells in two, as ranks would. Returns how many were active.
static long compare(Random *random, const Reference *reference, const Batch *addresses)
{
    long cut = random_between(random, 0, reference->cells / TILE_CELLS) * TILE_CELLS, total = 0;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t set = 0; set < G_N_ELEMENTS(kernel_names); set++) {
        for (int i = 0; i < addresses->count; i++)
            g_ptr_array_add(found, ARRAY_NEW(uint32_t));
        GArray **own = (GArray **)found->pdata + set * addresses->count;
        g_setenv("BPAR_SDM_KERNELS", kernel_names[set], true);
        activate_range(&reference->model.geometry, (CellRange){0, cut}, addresses, own);
        activate_range(&reference->model.geometry, (CellRange){cut, reference->cells - cut},
                       addresses, own);
    }
    for (int i = 0; i < addresses->count; i++) {
        g_autoptr(GArray) expected = reference_activate(reference, batch_list(addresses, i));
        total += expected->len;
        for (guint k = i; k < found->len; k += addresses->count) {
            GArray *cells = found->pdata[k];
            sdm_sort_positions(ARRAY_ITEMS(cells, uint32_t), cells->len);
            assert_int_equal(cells->len, expected->len);
            assert_memory_equal(cells->data, expected->data, cells->len * sizeof(uint32_t));
        }
    }
    return total;
}

static long check(Random *random, bpar_sdm_parameters parameters, int count, int fewest, int most)
{
    parameters.seed = random->state;
    g_autoptr(Reference) reference = reference_new(&parameters);
    Lists lists;
    Batch addresses = random_addresses(random, &lists, count, parameters.length, fewest, most);
    long active = compare(random, reference, &addresses);
    g_array_unref(lists.starts);
    g_array_unref(lists.items);
    return active;
}

TEST(subsets_match_the_scan)
{
    Random random = {1};
    long active = 0;
    for (int round = 0; round < 40; round++) {
        int bits = 1 + round % 5, length = (int)random_between(&random, 24, bits < 4 ? 150 : 40);
        bpar_sdm_parameters parameters = {round % 2 ? BPAR_SDM_CS : BPAR_SDM_JAECKEL, length, 6,
                                          .mask_bits = bits,
                                          .cells = random_between(&random, 1, 12000)};
        active += check(&random, parameters, 12, 0, 24);
    }
    assert_true(active > 10000);
}

TEST(every_subset_can_be_a_cell)
{
    bpar_sdm_parameters parameters = {BPAR_SDM_CS, 24, 6, .mask_bits = 4, .cells = 20000};
    assert_int_equal(check(&(Random){2}, parameters, 1, 24, 24), 24 * 23 * 22 * 21 / 24);
}

TEST(masks_match_the_scan)
{
    Random random = {3};
    long active = 0;
    for (int round = 0; round < 12; round++) {
        int length = (int)random_between(&random, 12, 200);
        bpar_sdm_parameters parameters = {BPAR_SDM_JAECKEL, length, .mask_bits = 1 + round % 9,
                                          .cells = random_between(&random, 1, 2000)};
        active += check(&random, parameters, round == 5 ? 300 : 1 + 7 * round, 0, length);
    }
    assert_true(active > 10000);
}

TEST(dense_addresses_match_the_scan)
{
    static const int lengths[] = {2, 33, 256, 1000, 1023, 1024, 2500}, counts[] = {1, 2, 4, 7, 33};
    Random random = {4};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++)
        for (size_t k = 0; k < G_N_ELEMENTS(counts); k++) {
            int length = lengths[i];
            bpar_sdm_parameters parameters = {BPAR_SDM_KANERVA, length,
                                              .radius = length / 2 - (int)sqrt(length) / 2,
                                              .cells = random_between(&random, 300, 1600)};
            int fewest = k == 2 ? length - 1 : k == 3 ? 0 : length / 3;
            assert_true(check(&random, parameters, counts[k], fewest, length) > 0);
        }
}

TEST(sparse_addresses_match_the_scan)
{
    Random random = {5};
    for (int round = 0; round < 6; round++) {
        bpar_sdm_parameters parameters = {BPAR_SDM_KANERVA, 100 + 50 * round, 10 + round,
                                          .cells = random_between(&random, 500, 3000)};
        assert_true(check(&random, parameters, round ? 20 : 270, 5, 18) > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subsets_match_the_scan),
        cmocka_unit_test(every_subset_can_be_a_cell),
        cmocka_unit_test(masks_match_the_scan),
        cmocka_unit_test(dense_addresses_match_the_scan),
        cmocka_unit_test(sparse_addresses_match_the_scan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
