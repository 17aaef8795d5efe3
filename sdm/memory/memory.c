#include "sdm/memory/memory.h"

#include "common/memory.h"
#include "sdm/device/device.h"

Memory *sdm_memory_new(int flags)
{
    Memory *memory = g_new(Memory, 1);
    *memory = (Memory){sdm_group(flags & BPAR_SDM_ALL_RANKS),
                       .kernels = sdm_kernels(),
                       .is_writable = flags & BPAR_SDM_WRITABLE,
                       .culprit = -1,
                       .parcel = ARRAY_NEW(uint32_t),
                       .counts = ARRAY_NEW(uint32_t),
                       .cues = lists_new(),
                       .sent = lists_new(),
                       .received = lists_new()};
    sdm_dealer_init(&memory->dealer, &memory->group);
    return memory;
}

static bool check_fit(const Geometry *geometry, CellRange range, double room, bool must_fit_whole,
                      GError **error)
{
    double cells = (double)geometry->parameters.cells;
    double all = sdm_scan_bytes(geometry) + (must_fit_whole ? sdm_cell_bytes(geometry) : 0);
    double own = all * (double)range.count / cells;
    if (own > room)
        return fail(error,
                    "%.0f cells need %.1f GB of memory on a rank, which has %.1f GB; "
                    "use fewer cells or more nodes",
                    cells, own / 1e9, room / 1e9);
    return range.count <= MOST_RANK_CELLS ||
           fail(error, "a rank holds at most %d cells, not %ld; use more ranks", MOST_RANK_CELLS,
                range.count);
}

static void drop_backend(Memory *memory)
{
    if (memory->backend)
        memory->backend->free(memory->backend);
    g_free(memory->readings);
    g_free(memory->guesses);
    g_free(memory->positions);
    g_free(memory->raw);
    g_free(memory->recalls);
    g_free(memory->recalled);
}

static void set_backend(Memory *memory, Backend *backend)
{
    const Geometry *geometry = &memory->model.geometry;
    int batch = backend->batch;
    drop_backend(memory);
    memory->backend = backend;
    memory->readings = ALIGNED_NEW(int64_t, (size_t)batch *reading_size(geometry, TOTALS));
    memory->guesses = ALIGNED_NEW(Guess, batch);
    memory->positions = ALIGNED_NEW(uint32_t, (size_t)batch * geometry->most_ones);
    memory->raw = ALIGNED_NEW(float, (size_t)batch * geometry->sums);
    memory->recalls = ZEROED_NEW(bpar_sdm_recall, batch);
    memory->recalled = ZEROED_NEW(uint32_t, (long)sdm_memory_step(memory) * geometry->most_ones);
}

bool sdm_memory_build(Memory *memory, const Geometry *geometry, bool must_fit_whole, GError **error)
{
    const Group *group = &memory->group;
    CellRange range = sdm_group_cells(group, group->rank, geometry->parameters.cells);
    double room = sdm_group_room(group);
    if (!sdm_group_agree(group, check_fit(geometry, range, room, must_fit_whole, error), error))
        return false;
    sdm_model_init(&memory->model, geometry, range, room);
    set_backend(memory, sdm_cpu_backend_new(&memory->model));
    memory->router = sdm_router_new(group, geometry);
    memory->marks = ZEROED_NEW(uint64_t, geometry->length);
    return true;
}

bool sdm_memory_use_device(Memory *memory, bpar_device device, GError **error)
{
    if (device == memory->device)
        return true;
    Backend *next = NULL;
    if (memory->backend->lend_cells(memory->backend, error))
        next = device == BPAR_CPU
                   ? sdm_cpu_backend_new(&memory->model)
                   : sdm_device_backend_new(device, &memory->model, memory->group.size == 1, error);
    if (!sdm_group_agree(&memory->group, next != NULL, error) || !next) {
        if (next)
            next->free(next);
        return false;
    }
    set_backend(memory, next);
    memory->device = device;
    return true;
}

void sdm_memory_free(Memory *memory)
{
    drop_backend(memory);
    sdm_model_clear(&memory->model);
    sdm_dealer_clear(&memory->dealer);
    g_clear_pointer(&memory->router, sdm_router_free);
    lists_clear(&memory->cues);
    lists_clear(&memory->sent);
    lists_clear(&memory->received);
    g_array_unref(memory->parcel);
    g_array_unref(memory->counts);
    g_free(memory->marks);
    g_free(memory);
}

static bool check_vector(Memory *memory, const uint32_t *positions, long ones, Limits limits,
                         GError **error)
{
    uint32_t length = memory->model.geometry.length;
    uint64_t mark = ++memory->mark, *marks = memory->marks;
    for (long k = 0; k < ones; k++) {
        if (positions[k] >= length)
            return fail(error, "position %u is out of range: positions go from 0 to %u",
                        positions[k], length - 1);
        if (marks[positions[k]] == mark)
            return fail(error, "position %u is given twice", positions[k]);
        marks[positions[k]] = mark;
    }
    return (ones >= limits.fewest_ones && ones <= limits.most_ones) ||
           fail(error, "this memory takes %s of %d to %d ones, not %ld", limits.role,
                limits.fewest_ones, limits.most_ones, ones);
}

bool sdm_check_vectors(Memory *memory, const bpar_sdm_vectors *vectors, Limits limits,
                       GError **error)
{
    if (!vectors || vectors->count < 0)
        return fail(error, "the batch of %s is missing", limits.role);
    for (long i = 0; i < vectors->count; i++) {
        long start = vectors->starts[i], ones = vectors->starts[i + 1] - start;
        if (!check_vector(memory, ones > 0 ? vectors->positions + start : NULL, ones, limits,
                          error)) {
            memory->culprit = i;
            return false;
        }
    }
    return true;
}

int sdm_memory_step(const Memory *memory)
{
    enum { MOST_BATCHES = 8 }; // a rank may have a part of every reading, and keeps them all
    return memory->backend->batch * MIN(memory->group.size, MOST_BATCHES);
}

Batch sdm_memory_request(Memory *memory, const Batch *own)
{
    Batch sent = is_routed(memory) ? sdm_route(memory->router, own, &memory->sent) : *own;
    sdm_dealer_ask(&memory->dealer, &sent, &memory->received);
    return lists_view(&memory->received);
}

bool sdm_memory_serve(Memory *memory, const Batch *requests, GError **error)
{
    if (!is_routed(memory))
        return memory->backend->activate(memory->backend, requests, error);
    sdm_cpu_select(memory->backend, requests);
    return true;
}

bool sdm_memory_apply(Memory *memory, const Parcel *parcel, uint32_t *active, GError **error)
{
    Backend *backend = memory->backend;
    for (int first = 0; first < parcel->addresses.count; first += backend->batch) {
        int count = MIN(backend->batch, parcel->addresses.count - first);
        Batch addresses = batch_slice(&parcel->addresses, first, count);
        Batch values = batch_slice(&parcel->values, first, count);
        if (!backend->activate(backend, &addresses, error) ||
            !backend->write(backend, &values, parcel->weights ? parcel->weights + first : NULL,
                            active ? active + first : NULL, error))
            return false;
    }
    return true;
}
