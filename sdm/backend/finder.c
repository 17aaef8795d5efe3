#include "sdm/backend/finder.h"

#include "common/memory.h"

#include <bpar/job.h>

#include <string.h>

// Keeps the first `kept` bytes.
static void *reserve(Buffer *buffer, size_t bytes, size_t kept)
{
    if (bytes > buffer->bytes || !buffer->data) {
        void *data = aligned_new(buffer->bytes = 2 * bytes);
        if (buffer->data)
            memcpy(data, buffer->data, kept);
        g_free(buffer->data);
        buffer->data = data;
    }
    return buffer->data;
}

static void check_count(long cells)
{
    if (cells > INT32_MAX)
        bpar_fatal("a batch of addresses activates more than %d cells", INT32_MAX);
}

static Scratch room_for_subsets(Finder *finder, int ones, int bits)
{
    if (ones > finder->most_ones) {
        finder->most_ones = ones;
        finder->most_subsets = (long)sdm_choose(ones, bits);
        size_t sums = (size_t)sdm_choose(ones - 1, bits - 1) + SUBSET_SLACK;
        for (int i = 0; i < 2; i++)
            reserve(&finder->sums[i], sums * sizeof(uint64_t), 0);
        reserve(&finder->prefixes, ones * sizeof(long), 0);
    }
    return (Scratch){{finder->sums[0].data, finder->sums[1].data},
                     .prefixes = finder->prefixes.data};
}

static void match_all(Finder *finder, const Kernels *kernels, const Model *model,
                      const Batch *addresses)
{
    long count = 0;
    for (int i = 0; i < addresses->count; i++) {
        List address = batch_list(addresses, i);
        Scratch scratch =
            room_for_subsets(finder, address.count, model->geometry.parameters.mask_bits);
        uint32_t *cells = reserve(&finder->cells, (count + finder->most_subsets) * sizeof *cells,
                                  count * sizeof *cells);
        count += kernels->match_subsets(model, address, &scratch, cells + count);
        check_count(count);
        finder->starts[i + 1] = (uint32_t)count;
    }
}

// Lists of planes' offsets, as they are built.
typedef struct {
    uint32_t *starts, *offsets;
    int count, length;
} Layout;

static void add_list(Layout *layout, List positions)
{
    uint32_t start = layout->starts[layout->count++];
    int padded = (int)round_up(positions.count, SCAN_STEP);
    for (int k = 0; k < padded; k++)
        layout->offsets[start + k] =
            (k < positions.count ? positions.items[k] : (uint32_t)layout->length) * sizeof(Plane);
    layout->starts[layout->count] = start + padded;
}

static void add_classes(Layout *layout, const Batch *members)
{
    g_autofree uint8_t *classes = ZEROED_NEW(uint8_t, layout->length);
    g_autofree uint32_t *positions = ZEROED_NEW(uint32_t, layout->length);
    for (int member = 0; member < members->count; member++) {
        List address = batch_list(members, member);
        for (int k = 0; k < address.count; k++)
            classes[address.items[k]] |= 1 << member;
    }
    for (int step = 1; step <= SCAN_CLASSES; step++) {
        int count = 0;
        for (int position = 0; position < layout->length; position++) {
            positions[count] = position;
            count += classes[position] == gray_code(step);
        }
        add_list(layout, (List){positions, count});
    }
}

// A lone query waits for memory. Planes in ascending order would look like a stream to the
// processor, which would then fetch those at the query's zeros too. So they go in many runs that
// take turns, more than it can follow, and each is asked for well ahead.
static const uint32_t *scatter_planes(Layout *layout)
{
    enum { RUNS = 96, PLANES_AHEAD = 256 };
    uint32_t count = layout->starts[1], run = (count + RUNS - 1) / RUNS;
    uint32_t *offsets = layout->offsets, *ahead = offsets + count;
    uint32_t tile_bytes = (layout->length + EXTRA_PLANES) * sizeof(Plane);
    memcpy(ahead, offsets, count * sizeof *offsets);
    for (uint32_t first = 0, next = 0; first < run; first++)
        for (uint32_t i = first; i < count; i += run)
            offsets[next++] = ahead[i];
    for (uint32_t i = 0, later = PLANES_AHEAD; i < count; i++, later++)
        ahead[i] = offsets[later % count] + later / count * tile_bytes;
    return ahead;
}

// A group pays if its members have many ones in common.
static void lay_out_offsets(Buffer *buffer, Queries *queries, int length)
{
    enum { FEWEST_GROUPED_ONES = 128 };
    const Batch *addresses = queries->addresses;
    int count = addresses->count;
    long ones = addresses->starts[count] - addresses->starts[0];
    queries->are_grouped = count > 1 && ones >= count * MAX(FEWEST_GROUPED_ONES, length / 4);
    long lists = queries->are_grouped ? divide_up(count, SCAN_GROUP) * SCAN_CLASSES : count;
    uint32_t *starts = reserve(buffer, 2 * (ones + lists * (SCAN_STEP + 1)) * sizeof *starts, 0);
    Layout layout = {starts, starts + lists + 1, 0, length};
    starts[0] = 0;
    for (int first = 0; queries->are_grouped && first < count; first += SCAN_GROUP) {
        Batch members = batch_slice(addresses, first, MIN(SCAN_GROUP, count - first));
        add_classes(&layout, &members);
    }
    for (int i = 0; !queries->are_grouped && i < count; i++)
        add_list(&layout, batch_list(addresses, i));
    queries->ahead = count == 1 ? scatter_planes(&layout) : NULL;
    queries->offsets = (Batch){layout.count, starts, layout.offsets};
}

static QuerySet *lay_out_bits(Buffer *buffer, const Batch *addresses, int length)
{
    size_t bytes = sizeof(QuerySet) * 2 * length;
    QuerySet *having = memset(reserve(buffer, bytes, 0), 0, bytes), all = {0};
    for (int i = 0; i < addresses->count; i++) {
        List address = batch_list(addresses, i);
        all[i / 64] |= (uint64_t)1 << i % 64;
        for (int k = 0; k < address.count; k++)
            having[2 * address.items[k] + 1][i / 64] |= (uint64_t)1 << i % 64;
    }
    for (int position = 0; position < length; position++)
        having[2 * position] = all & ~having[2 * position + 1];
    return having;
}

static void sort_by_query(Finder *finder, const Hit *hits, long count)
{
    uint32_t *cells = reserve(&finder->cells, count * sizeof *cells, 0), next[MOST_QUERIES] = {0};
    for (long i = 0; i < count; i++)
        next[hits[i].query]++;
    for (int query = 0; query < MOST_QUERIES; query++) {
        finder->starts[query + 1] = finder->starts[query] + next[query];
        next[query] = finder->starts[query];
    }
    for (long i = 0; i < count; i++)
        cells[next[hits[i].query]++] = hits[i].cell;
}

static void scan_all(Finder *finder, const Kernels *kernels, const Model *model,
                     const Batch *addresses)
{
    Queries queries = {.addresses = addresses};
    if (model->geometry.activation == ACTIVATE_RADIUS)
        lay_out_offsets(&finder->layout, &queries, model->geometry.length);
    else
        queries.having = lay_out_bits(&finder->layout, addresses, model->geometry.length);
    long count = 0;
    for (long tile = 0; tile * TILE_CELLS < model->cells.count; tile++) {
        Hit *hits = reserve(&finder->hits, (count + addresses->count * TILE_CELLS) * sizeof *hits,
                            count * sizeof *hits);
        count += kernels->scan_tile(model, &queries, tile, hits + count);
        check_count(count);
    }
    sort_by_query(finder, finder->hits.data, count);
}

Batch sdm_find_cells(Finder *finder, const Kernels *kernels, const Model *model,
                     const Batch *addresses)
{
    if (model->geometry.activation == ACTIVATE_SUBSETS)
        match_all(finder, kernels, model, addresses);
    else
        scan_all(finder, kernels, model, addresses);
    return (Batch){addresses->count, finder->starts, reserve(&finder->cells, 0, 0)};
}

void sdm_finder_clear(Finder *finder)
{
    Buffer *buffers[] = {&finder->cells,   &finder->hits,    &finder->layout,
                         &finder->sums[0], &finder->sums[1], &finder->prefixes};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        g_free(buffers[i]->data);
}
