// A home asks every rank for its *part* of each reading, and adds the parts up. A part is an empty
// list if the rank has no active cell. Else its numbers take one word each if all of them fit,
// which they do unless hundreds of cells or very heavy ones are summed, or else two.
#include "sdm/memory/readings.h"

#include "sdm/memory/storage.h"

#include <string.h>

// Readings that are packed while they are still in the nearest caches.
enum { ROUTED_STEP = 32 };

typedef struct {
    Memory *memory;
    Batch requests; // for the whole batch
    Wanted wanted;
    int size;         // of a reading
    uint32_t *starts; // of the parts to send
} Job;

static bool read_slice(const Job *job, Slice slice, GError **error)
{
    Memory *memory = job->memory;
    Batch requests = batch_slice(&job->requests, slice.first, slice.count);
    return slice.count == 0 ||
           (sdm_memory_serve(memory, &requests, error) && sdm_storage_load_active(memory, error) &&
            memory->backend->read(memory->backend, job->wanted.totals, memory->readings, error));
}

// ---- Parts ----

static int pack_part(const Job *job, const int64_t *reading, uint32_t *words)
{
    int first = job->wanted.first, count = job->size - first;
    if (reading[TALLY_ACTIVE] == 0)
        return 0;
    const Kernels *kernels = job->memory->kernels;
    if (kernels->narrow(reading, TALLY_FIELDS, words) &&
        kernels->narrow(reading + first, count, words + TALLY_FIELDS))
        return TALLY_FIELDS + count;
    memcpy(words, reading, TALLY_FIELDS * sizeof *reading);
    memcpy(words + 2 * TALLY_FIELDS, reading + first, count * sizeof *reading);
    return 2 * (TALLY_FIELDS + count);
}

static void add_part(const Job *job, List part, int64_t *reading)
{
    int first = job->wanted.first, count = job->size - first;
    if (part.count == 0)
        return;
    int width = part.count > TALLY_FIELDS + count ? 2 : 1;
    job->memory->kernels->add_words(part.items, width, TALLY_FIELDS, reading);
    job->memory->kernels->add_words(part.items + width * TALLY_FIELDS, width, count,
                                    reading + first);
}

static bool is_own(const Job *job, int cue)
{
    Slice own = job->memory->dealer.own;
    return cue >= own.first && cue < own.first + own.count;
}

static void pack_parts(const Job *job, Slice slice)
{
    Memory *memory = job->memory;
    uint32_t *starts = job->starts + slice.first;
    uint32_t *words = lists_reserve(&memory->sent, starts[0] + 2L * slice.count * job->size);
    for (int i = 0; i < slice.count; i++) {
        starts[i + 1] = starts[i];
        if (!is_own(job, slice.first + i))
            starts[i + 1] +=
                pack_part(job, memory->readings + (size_t)i * job->size, words + starts[i]);
    }
}

static bool read_and_pack(const Job *job, int first, int end, int step, GError **error)
{
    for (; first < end; first += step) {
        Slice slice = {first, MIN(step, end - first)};
        if (!read_slice(job, slice, error))
            return false;
        pack_parts(job, slice);
    }
    return true;
}

// ---- Whole readings ----

// Returns this rank's parts of its own readings, which it takes last unless all fit in one batch.
static int64_t *read_parts(const Job *job, GError **error)
{
    Memory *memory = job->memory;
    Slice own = memory->dealer.own;
    int count = job->requests.count, step = memory->backend->batch;
    if (count <= step)
        return read_and_pack(job, 0, count, step, error)
                   ? memory->readings + (size_t)own.first * job->size
                   : NULL;
    step = is_routed(memory) ? MIN(step, ROUTED_STEP) : step;
    if (!read_and_pack(job, 0, own.first, step, error))
        return NULL;
    pack_parts(job, own);
    return read_and_pack(job, own.first + own.count, count, step, error) &&
                   read_slice(job, own, error)
               ? memory->readings
               : NULL;
}

const int64_t *sdm_take_readings(Memory *memory, const Batch *own, Wanted wanted, GError **error)
{
    Job job = {memory, *own, wanted, .size = reading_size(&memory->model.geometry, wanted.totals)};
    if (memory->group.size == 1)
        return read_slice(&job, memory->dealer.own, error) ? memory->readings : NULL;
    job.requests = sdm_memory_request(memory, own);
    job.starts = lists_resize(&memory->sent, job.requests.count);
    int64_t *readings = read_parts(&job, error);
    if (!sdm_group_agree(&memory->group, readings != NULL, error) || !readings)
        return NULL;
    Batch parts = lists_view(&memory->sent);
    sdm_dealer_reply(&memory->dealer, &parts, &memory->received);
    parts = lists_view(&memory->received);
    for (int i = 0; i < own->count; i++)
        for (int part = i; part < parts.count; part += own->count)
            add_part(&job, batch_list(&parts, part), readings + (size_t)i * job.size);
    return readings;
}
