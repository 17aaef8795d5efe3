#include "tests/sdm/reference.h"

#include "common/memory.h"

#include <string.h>

// Counting the subsets in colexicographic order gives each its number.
static void deal_subsets(Reference *reference, int *chosen, int left, int bound, uint64_t *number)
{
    const Subsets *subsets = &reference->model.selectors.subsets;
    for (int position = left - 1; left > 0 && position < bound; position++) {
        chosen[left - 1] = position;
        deal_subsets(reference, chosen, left - 1, position, number);
    }
    if (left > 0)
        return;
    long cell = (long)((subsets->multiplier * (*number)++ + subsets->offset) % subsets->masks);
    int bits = reference->model.geometry.parameters.mask_bits;
    for (int k = 0; cell < reference->cells && k < bits; k++)
        reference->patterns[cell * reference->length + chosen[k]] = 1;
}

static void copy_pattern(Reference *reference, long cell)
{
    const Selectors *selectors = &reference->model.selectors;
    int length = reference->length, bits = reference->model.geometry.parameters.mask_bits;
    int8_t *pattern = reference->patterns + cell * length;
    for (int k = 0; selectors->masks && k < bits; k++)
        pattern[selectors->masks[cell * bits + k] / 2] =
            (int8_t)(selectors->masks[cell * bits + k] % 2);
    for (int position = 0; selectors->planes && position < length; position++) {
        const Plane *plane =
            &selectors->planes[cell / TILE_CELLS * (length + EXTRA_PLANES) + position];
        pattern[position] = (int8_t)(plane->words[cell % TILE_CELLS / 64] >> cell % 64 & 1);
    }
}

Reference *reference_new(const bpar_sdm_parameters *parameters)
{
    Geometry geometry;
    g_autoptr(GError) error = NULL;
    if (!sdm_geometry_init(&geometry, parameters, &error))
        g_error("%s", error->message);
    long cells = geometry.parameters.cells, bytes = cells * geometry.length;
    Reference *reference = g_new(Reference, 1);
    *reference = (Reference){.cells = cells,
                             .length = geometry.length,
                             .sums = geometry.sums,
                             .patterns = memset(g_malloc(bytes), -1, bytes),
                             .counters = g_new0(int64_t, cells *geometry.sums),
                             .counts = g_new0(int64_t, cells)};
    sdm_model_init(&reference->model, &geometry, (CellRange){0, cells}, INFINITY);
    int chosen[MOST_SUBSET_BITS] = {0};
    if (geometry.activation == ACTIVATE_SUBSETS)
        deal_subsets(reference, chosen, geometry.parameters.mask_bits, geometry.length,
                     &(uint64_t){0});
    for (long cell = 0; cell < cells; cell++)
        copy_pattern(reference, cell);
    return reference;
}

void reference_free(Reference *reference)
{
    sdm_model_clear(&reference->model);
    g_free(reference->patterns);
    g_free(reference->counters);
    g_free(reference->counts);
    g_free(reference);
}

static int8_t *bits_of(List ones, int length)
{
    int8_t *bits = ZEROED_NEW(int8_t, length);
    for (int i = 0; i < ones.count; i++)
        bits[ones.items[i]] = 1;
    return bits;
}

GArray *reference_activate(const Reference *reference, List address)
{
    int length = reference->length;
    g_autofree int8_t *bits = bits_of(address, length);
    GArray *active = ARRAY_NEW(uint32_t);
    for (uint32_t cell = 0; cell < reference->cells; cell++) {
        const int8_t *pattern = reference->patterns + (size_t)cell * length;
        int distance = 0;
        for (int position = 0; position < length; position++)
            distance += pattern[position] == 1 - bits[position];
        if (distance <= reference->model.geometry.parameters.radius) // 0 for masks
            g_array_append_val(active, cell);
    }
    return active;
}

static int addend(const Reference *reference, const int8_t *bits, int sum)
{
    const Model *model = &reference->model;
    if (!model->geometry.is_compressed)
        return bits[sum] ? 1 : -1;
    int product = 0;
    for (int position = 0; position < reference->length; position++)
        product +=
            model->matrix.by_row[sum * model->geometry.padded_length + position] * bits[position];
    return product;
}

long reference_write(Reference *reference, List address, List value, int64_t weight)
{
    g_autoptr(GArray) active = reference_activate(reference, address);
    g_autofree int8_t *bits = bits_of(value, reference->length);
    const uint32_t *cells = ARRAY_ITEMS(active, uint32_t);
    for (int sum = 0; sum < reference->sums; sum++) {
        int64_t term = weight * addend(reference, bits, sum);
        for (guint i = 0; i < active->len; i++)
            reference->counters[(size_t)cells[i] * reference->sums + sum] += term;
    }
    for (guint i = 0; i < active->len; i++)
        reference->counts[cells[i]] += weight;
    return active->len;
}

long reference_read(const Reference *reference, List address, double *raw)
{
    g_autoptr(GArray) active = reference_activate(reference, address);
    bool takes_mean = reference->model.geometry.is_compressed;
    long written = 0;
    memset(raw, 0, reference->sums * sizeof *raw);
    for (guint i = 0; i < active->len; i++) {
        size_t cell = g_array_index(active, uint32_t, i);
        double divisor = takes_mean ? (double)reference->counts[cell] : 1;
        written += reference->counts[cell] > 0;
        for (int sum = 0; divisor > 0 && sum < reference->sums; sum++)
            raw[sum] += (double)reference->counters[cell * reference->sums + sum] / divisor;
    }
    for (int sum = 0; takes_mean && written > 0 && sum < reference->sums; sum++)
        raw[sum] /= (double)written;
    return active->len;
}
