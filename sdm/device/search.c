#include "sdm/device/search.h"

#include "common/memory.h"
#include "sdm/device/program.h"

enum { ENOUGH_GROUPS = 1 << 14, SPARE_CELLS = 32 };
// So many queries share a group of Kanerva's scan. Each then has 32 lanes, which run in step.
enum { MOST_BUNDLED = WIDE_LANES / 32 };

void sdm_put_batch(Gpu *gpu, GpuBuffer *buffer, const Batch *batch)
{
    size_t starts = (batch->count + 1) * sizeof(uint32_t);
    size_t items = (batch->starts[batch->count] - batch->starts[0]) * sizeof(uint32_t);
    gpu_reserve(gpu, buffer, starts + items);
    gpu_upload(gpu, buffer, 0, batch->starts, starts);
    gpu_upload(gpu, buffer, starts, batch->items + batch->starts[0], items);
}

int sdm_share_out(int queries, double items)
{
    return (int)CLAMP(ceil(items), 1, (double)divide_up(ENOUGH_GROUPS, MAX(queries, 1)));
}

void sdm_search_init(Search *search, Gpu *gpu, const Model *model, int batch)
{
    const Geometry *geometry = &model->geometry;
    const Selectors *selectors = &model->selectors;
    size_t bits = geometry->parameters.mask_bits, cells = model->cells.count;
    *search = (Search){gpu, model, .host_starts = g_new0(uint32_t, batch + 1),
                       .host_counts = g_new0(uint32_t, batch)};
    if (geometry->activation == ACTIVATE_SUBSETS)
        gpu_put(gpu, &search->selectors, selectors->subsets.terms,
                bits * geometry->length * sizeof(uint64_t));
    else if (geometry->activation == ACTIVATE_MASKS)
        gpu_put(gpu, &search->selectors, selectors->masks, cells * bits * sizeof(uint16_t));
    else
        gpu_put(gpu, &search->selectors, selectors->planes,
                divide_up((long)cells, TILE_CELLS) * (geometry->length + EXTRA_PLANES) *
                    sizeof(Plane));
}

void sdm_search_clear(Search *search)
{
    g_free(search->host_starts);
    g_free(search->host_counts);
}

// ---- Launches ----

static void put_binomials(Search *search, int rows, int columns)
{
    g_autofree uint32_t *table = ZEROED_NEW(uint32_t, (size_t)rows *columns);
    for (int k = 0; k < rows; k++)
        for (int n = 0; n < columns; n++)
            table[k * columns + n] = (uint32_t)sdm_choose(n, k);
    gpu_put(search->gpu, &search->binomials, table, sizeof *table * rows * columns);
    search->binomial_columns = columns;
}

static void index_cells(Search *search, SdmShape shape, const Batch *addresses)
{
    int most_ones = 1;
    for (int i = 0; i < addresses->count; i++)
        most_ones = MAX(most_ones, batch_list(addresses, i).count);
    if (most_ones > search->binomial_columns)
        put_binomials(search, shape.mask_bits, most_ones);
    shape.binomial = search->binomial_columns;
    shape.parts =
        sdm_share_out(shape.queries, sdm_choose(most_ones - 1, shape.mask_bits - 1) / NARROW_LANES);
    GPU_LAUNCH(search->gpu, INDEX, (long)shape.queries * shape.parts, shape, &search->addresses,
               &search->selectors, &search->binomials, &search->starts, &search->counts,
               &search->cells);
}

static void scan_masks(Search *search, SdmShape shape)
{
    gpu_put_zeros(search->gpu, &search->having,
                  divide_up(shape.queries, 32) * shape.length * sizeof(uint32_t));
    GPU_LAUNCH(search->gpu, TRANSPOSE, shape.queries, shape, &search->addresses, &search->having);
    GPU_LAUNCH(search->gpu, SCAN_MASKS, divide_up(shape.cells, WIDE_LANES), shape, &search->having,
               &search->selectors, &search->starts, &search->counts, &search->cells);
}

static void scan_planes(Search *search, SdmShape shape)
{
    for (shape.bundle = MOST_BUNDLED; shape.bundle > MAX(shape.queries, 1);)
        shape.bundle /= 2;
    long groups = divide_up(shape.cells, WIDE_LANES / shape.bundle * LANE_CELLS) *
                  divide_up(shape.queries, shape.bundle);
    GPU_LAUNCH(search->gpu, SCAN_PLANES, groups, shape, &search->addresses, &search->selectors,
               &search->starts, &search->counts, &search->cells);
}

static void launch(Search *search, SdmShape shape, const Batch *addresses)
{
    Activation activation = search->model->geometry.activation;
    if (activation == ACTIVATE_SUBSETS)
        index_cells(search, shape, addresses);
    else if (activation == ACTIVATE_MASKS)
        scan_masks(search, shape);
    else
        scan_planes(search, shape);
}

// ---- Searching ----

// Gives each address room for the cells that host_counts says, and then stores its true count.
static bool search_with_room(Search *search, SdmShape shape, const Batch *addresses, GError **error)
{
    Gpu *gpu = search->gpu;
    size_t count = addresses->count, room = 0;
    for (size_t i = 0; i < count; i++)
        search->host_starts[i + 1] = (uint32_t)(room += search->host_counts[i]);
    if (room > INT32_MAX)
        return fail(error, "a batch of addresses activates more than %d cells", INT32_MAX);
    gpu_put(gpu, &search->starts, search->host_starts, (count + 1) * sizeof(uint32_t));
    gpu_put_zeros(gpu, &search->counts, count * sizeof(uint32_t));
    gpu_reserve(gpu, &search->cells, room * sizeof(uint32_t));
    launch(search, shape, addresses);
    gpu_download(gpu, search->host_counts, &search->counts, 0, count * sizeof(uint32_t));
    return gpu_wait(gpu, error);
}

// Twice the expected number of cells is nearly always room enough for one search to do.
bool sdm_search(Search *search, SdmShape shape, const Batch *addresses, GError **error)
{
    const Geometry *geometry = &search->model->geometry;
    double expected = geometry->active_cells * shape.cells / (double)geometry->parameters.cells;
    uint32_t room = (uint32_t)MIN(2 * expected + SPARE_CELLS, shape.cells);
    for (int i = 0; i < addresses->count; i++)
        search->host_counts[i] = room;
    sdm_put_batch(search->gpu, &search->addresses, addresses);
    if (!search_with_room(search, shape, addresses, error))
        return false;
    search->most_count = 0;
    for (int i = 0; i < addresses->count; i++)
        search->most_count = MAX(search->most_count, search->host_counts[i]);
    return search->most_count <= room || search_with_room(search, shape, addresses, error);
}
