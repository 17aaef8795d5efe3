#include "sdm/backend/finder.h"

#include "common/memory.h"

#include <bpar/job.h>

#include <string.h>

// Keeps the first `kept` bytes.
static void *reserve(Buffer *buffer, size_t bytes, size_t kept)
{
    if (bytes > buffer->bytes || !buffer->data) {
        void *data = aligned_new(buffer->bytes = 2 * bytes);
        if (kept)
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

static Batch lay_out_offsets(Buffer *buffer, const Batch *addresses, int length)
{
    int count = addresses->count;
    size_t ones = addresses->starts[count] - addresses->starts[0];
    uint32_t *starts = reserve(buffer, (ones + count * SCAN_STEP + 1) * sizeof *starts, 0);
    uint32_t *offsets = starts + count + 1;
    starts[0] = 0;
    for (int i = 0; i < count; i++) {
        List address = batch_list(addresses, i);
        int padded = (int)round_up(address.count, SCAN_STEP);
        for (int k = 0; k < padded; k++)
            offsets[starts[i] + k] =
                (k < address.count ? address.items[k] : (uint32_t)length) * sizeof(Plane);
        starts[i + 1] = starts[i] + padded;
    }
    return (Batch){count, starts, offsets};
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
        queries.offsets = lay_out_offsets(&finder->layout, addresses, model->geometry.length);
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
