#include "sdm/store/snapshot.h"

#include "common/memory.h"

#include <string.h>
#include <xxhash.h>

enum {
    BLOCK_BYTES = 8192,    // about, when all of its cells are written
    MOST_BLOCK_CELLS = 64, // so that a cell's place and tier fit in one byte
    TIER_BITS = 2,
    RUN_BLOCKS = 128, // in one transfer
    // Loading one block costs as much as this many do in a run.
    SEEK_BLOCKS = 4,
};

// A block starts where the one before it ends. Its number is its checksum's seed.
typedef struct {
    uint64_t end, checksum;
} Entry;

static size_t stored_bytes(const Geometry *geometry, int tier)
{
    return (size_t)(FIRST_SUM + geometry->sums) << tier;
}

static long block_cells(const Geometry *geometry)
{
    long cells = MOST_BLOCK_CELLS;
    while (cells > 1 && cells * stored_bytes(geometry, geometry->first_tier) > BLOCK_BYTES)
        cells /= 2;
    return cells;
}

static uint64_t entry_offset(long block)
{
    return sizeof(Header) + block * sizeof(Entry);
}

uint64_t sdm_snapshot_start(const Geometry *geometry)
{
    return entry_offset(divide_up(geometry->parameters.cells, block_cells(geometry)));
}

// The number in the store of one of this rank's blocks.
static long block_number(const Model *model, long block)
{
    return model->selectors.range.first / block_cells(&model->geometry) + block;
}

// ---- Writing ----

uint64_t sdm_snapshot_bytes(const Model *model)
{
    uint64_t bytes = 0;
    for (long cell = 0; cell < model->cells.count; cell++) {
        uint32_t slot = model->cells.slots[cell];
        bytes += slot ? 1 + stored_bytes(&model->geometry, slot_tier(slot)) : 0;
    }
    return bytes;
}

// Each written cell is a byte of place and tier, then its counters.
static void pack_block(const Model *model, long first, long end, GByteArray *bytes)
{
    enum { CELLS_AHEAD = 32 };
    const Cells *cells = &model->cells;
    for (long cell = first; cell < end; cell++) {
        const char *ahead = slot_row(cells, cells->slots[MIN(cell + CELLS_AHEAD, cells->count)]);
        for (int offset = 0; offset < 192; offset += 64)
            __builtin_prefetch(ahead + offset);
        uint32_t slot = cells->slots[cell];
        if (!slot)
            continue;
        guint old = bytes->len, size = stored_bytes(&model->geometry, slot_tier(slot));
        g_byte_array_set_size(bytes, old + 1 + size);
        bytes->data[old] = (guint8)((cell - first) << TIER_BITS | slot_tier(slot));
        memcpy(bytes->data + old + 1, slot_row(cells, slot), size);
    }
}

bool sdm_snapshot_write(const Disk *disk, const Model *model, uint64_t offset, GError **error)
{
    long size = block_cells(&model->geometry), blocks = divide_up(model->cells.count, size);
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(RUN_BLOCKS * BLOCK_BYTES);
    for (long first = 0; first < blocks; first += RUN_BLOCKS, offset += bytes->len) {
        Entry entries[RUN_BLOCKS];
        long count = MIN(RUN_BLOCKS, blocks - first), number = block_number(model, first);
        g_byte_array_set_size(bytes, 0);
        for (long i = 0; i < count; i++) {
            long start = bytes->len, cell = (first + i) * size;
            pack_block(model, cell, MIN(cell + size, model->cells.count), bytes);
            entries[i] =
                (Entry){offset + bytes->len,
                        XXH3_64bits_withSeed(bytes->data + start, bytes->len - start, number + i)};
        }
        if (!sdm_disk_write(disk, bytes->data, bytes->len, offset, error) ||
            !sdm_disk_write(disk, entries, count * sizeof(Entry), entry_offset(number), error))
            return false;
    }
    return true;
}

// ---- Loading ----

void sdm_loader_init(Loader *loader, const Disk *disk, const Header *header, Model *model)
{
    long blocks = divide_up(model->cells.count, block_cells(&model->geometry));
    if (header->snapshot_end == sizeof *header)
        blocks = 0;
    *loader = (Loader){*disk,
                       model,
                       header->snapshot_end,
                       blocks,
                       blocks,
                       ZEROED_NEW(bool, blocks),
                       g_byte_array_sized_new(BLOCK_BYTES)};
}

void sdm_loader_clear(Loader *loader)
{
    g_free(loader->is_loaded);
    if (loader->buffer)
        g_byte_array_unref(loader->buffer);
    *loader = (Loader){0};
}

static bool is_well_formed(const Model *model, long block, const guint8 *data, size_t bytes)
{
    long size = block_cells(&model->geometry), last = -1;
    size_t place = 0;
    while (place < bytes) {
        int cell = data[place] >> TIER_BITS, tier = data[place] % TIERS;
        if (cell <= last || cell >= MIN(size, model->cells.count - block * size))
            return false;
        last = cell;
        place += 1 + stored_bytes(&model->geometry, tier);
    }
    return place == bytes;
}

static void add_cell(Model *model, uint32_t cell, int tier, const guint8 *counters)
{
    Cells *cells = &model->cells;
    if (!cells->slots[cell]) {
        sdm_cells_reserve(cells, tier, 1);
        cells->slots[cell] = slot_take(cells, tier);
        memcpy(slot_row(cells, cells->slots[cell]), counters, stored_bytes(&model->geometry, tier));
        return;
    }
    g_autofree int64_t *wide = ZEROED_NEW(int64_t, cells->counters);
    sdm_counters_widen(counters, tier, FIRST_SUM + model->geometry.sums, wide);
    sdm_cells_add(cells, cell, wide);
}

static void add_block(Loader *loader, long block, const guint8 *data, size_t bytes)
{
    const Geometry *geometry = &loader->model->geometry;
    long first = block * block_cells(geometry);
    for (size_t place = 0; place < bytes; place += 1 + stored_bytes(geometry, data[place] % TIERS))
        add_cell(loader->model, (uint32_t)(first + (data[place] >> TIER_BITS)), data[place] % TIERS,
                 data + place + 1);
    loader->is_loaded[block] = true;
    loader->blocks_left--;
}

// Fills entries[1..count], and the end of the block before them.
static bool read_entries(const Loader *loader, long number, long count, Entry *entries,
                         GError **error)
{
    const Geometry *geometry = &loader->model->geometry;
    uint64_t most_bytes = block_cells(geometry) * (1 + stored_bytes(geometry, TIERS - 1));
    if (!sdm_disk_read(&loader->disk, entries, (count + 1) * sizeof(Entry),
                       entry_offset(number) - sizeof(Entry), error))
        return false;
    if (number == 0)
        entries[0].end = sdm_snapshot_start(geometry);
    for (long i = 0; i < count; i++)
        if (entries[i + 1].end > loader->end || entries[i].end > entries[i + 1].end ||
            entries[i + 1].end - entries[i].end > most_bytes)
            return fail_damaged(&loader->disk, entry_offset(number + i), error,
                                "the directory puts block %ld in an impossible place", number + i);
    return true;
}

static bool read_run(Loader *loader, long first, long count, bool loads, GError **error)
{
    Entry entries[RUN_BLOCKS + 1];
    long number = block_number(loader->model, first);
    if (!read_entries(loader, number, count, entries, error))
        return false;
    GByteArray *buffer = g_byte_array_set_size(loader->buffer, entries[count].end - entries[0].end);
    if (!sdm_disk_read(&loader->disk, buffer->data, buffer->len, entries[0].end, error))
        return false;
    for (long i = 0; i < count; i++) {
        const guint8 *data = buffer->data + (entries[i].end - entries[0].end);
        size_t bytes = entries[i + 1].end - entries[i].end;
        if (XXH3_64bits_withSeed(data, bytes, number + i) != entries[i + 1].checksum ||
            !is_well_formed(loader->model, first + i, data, bytes))
            return fail_damaged(&loader->disk, entries[i].end, error,
                                "block %ld of the cells fails its checksum", number + i);
        if (loads && !loader->is_loaded[first + i])
            add_block(loader, first + i, data, bytes);
    }
    return true;
}

static bool read_all(Loader *loader, bool loads, GError **error)
{
    for (long first = 0; first < loader->blocks; first += RUN_BLOCKS)
        if (!read_run(loader, first, MIN(RUN_BLOCKS, loader->blocks - first), loads, error))
            return false;
    return true;
}

bool sdm_loader_load_all(Loader *loader, GError **error)
{
    return loader->blocks_left == 0 || read_all(loader, true, error);
}

bool sdm_loader_verify(Loader *loader, GError **error)
{
    return read_all(loader, false, error);
}

bool sdm_loader_load(Loader *loader, const Batch *cells, GError **error)
{
    long size = block_cells(&loader->model->geometry);
    for (uint32_t i = cells->starts[0]; i < cells->starts[cells->count]; i++) {
        if ((loader->blocks - loader->blocks_left) * SEEK_BLOCKS >= loader->blocks)
            return sdm_loader_load_all(loader, error);
        long block = cells->items[i] / size;
        if (!loader->is_loaded[block] && !read_run(loader, block, 1, true, error))
            return false;
    }
    return true;
}
