#include "sdm/device/device.h"

#include "common/memory.h"
#include "sdm/decode/completion.h"
#include "sdm/decode/tuning.h"
#include "sdm/device/mirror.h"
#include "sdm/device/program.h"
#include "sdm/device/search.h"

#include <string.h>

// A batch's lists of cells, its readings and a launch's decoders stay about this small.
enum { BATCH_CELLS = 1 << 22, BATCH_COUNTERS = 1 << 22, WORKSPACE_WORDS = 1 << 26 };
enum { MOST_INDEXED = 8192, MOST_SCANNED = 256 }; // queries in a batch
// One more copy costs about as much as so many more bytes in a copy.
enum { COPY_BYTES = 1 << 15 };

typedef struct {
    Backend backend;
    Model *model;
    Backend *cpu; // for the decoders that have no kernel

    Gpu *gpu;
    SdmShape shape; // with the queries of the last `activate`
    Search search;
    Mirror mirror;
    GpuBuffer by_row, by_column, row_weights;
    GpuBuffer values, weights, units, heads, visits;
    GpuBuffer readings, raw, workspaces, guesses, positions;
    int64_t *host_readings; // those that `recall` needs
} Resident;

#define ACTIVE_BUFFERS(search) &(search).starts, &(search).counts, &(search).cells
#define CELL_BUFFERS(mirror)                                                                       \
    &(mirror).slots, (mirror).pools, (mirror).pools + 1, (mirror).pools + 2, (mirror).pools + 3

static bool activate(Backend *backend, const Batch *addresses, GError **error)
{
    Resident *resident = (Resident *)backend;
    resident->shape.queries = addresses->count;
    return sdm_search(&resident->search, resident->shape, addresses, error);
}

// It returns while the device is still adding, so that the host prepares the next batch meanwhile.
static bool write_values(Backend *backend, const Batch *values, const uint32_t *weights,
                         uint32_t *active, GError **error)
{
    static const GpuBuffer all_ones;
    Resident *resident = (Resident *)backend;
    Gpu *gpu = resident->gpu;
    Search *search = &resident->search;
    SdmShape shape = resident->shape;
    size_t count = values->count;
    shape.parts = sdm_share_out(shape.queries, search->most_count);
    long groups = (long)shape.queries * shape.parts;
    const GpuBuffer *factors = weights ? &resident->weights : &all_ones;
    sdm_mirror_refresh(&resident->mirror);
    sdm_put_batch(gpu, &resident->values, values);
    gpu_put(gpu, &resident->weights, weights, weights ? count * sizeof *weights : 0);
    gpu_reserve(gpu, &resident->units, count * shape.counters * sizeof(int16_t));
    gpu_reserve(gpu, &resident->visits, search->host_starts[count] * sizeof(Visit));
    GPU_LAUNCH(gpu, ENCODE, shape.queries, shape, &resident->values, &resident->by_column,
               &resident->units, &resident->heads, &resident->visits, ACTIVE_BUFFERS(*search));
    GPU_LAUNCH(gpu, PLACE, groups, shape, &resident->units, factors, &resident->heads,
               &resident->visits, ACTIVE_BUFFERS(*search), CELL_BUFFERS(resident->mirror),
               &resident->mirror.used);
    if (!sdm_mirror_make_room(&resident->mirror, error))
        return false;
    GPU_LAUNCH(gpu, ADD, groups, shape, &resident->units, factors, &resident->heads,
               &resident->visits, ACTIVE_BUFFERS(*search), CELL_BUFFERS(resident->mirror));
    if (active)
        memcpy(active, search->host_counts, count * sizeof *active);
    return true;
}

// ---- Reading ----

static size_t reading_bytes(const Resident *resident, int queries, int totals)
{
    return sizeof(int64_t) * queries * reading_size(&resident->model->geometry, totals);
}

// Returns the shape of the launch.
static SdmShape sum_cells(Resident *resident, int totals)
{
    SdmShape shape = resident->shape;
    shape.totals = totals;
    shape.parts = (int)divide_up(shape.counters / 4, NARROW_LANES);
    sdm_mirror_refresh(&resident->mirror);
    gpu_reserve(resident->gpu, &resident->readings, reading_bytes(resident, shape.queries, totals));
    GPU_LAUNCH(resident->gpu, READ, (long)shape.queries * shape.parts, shape,
               &resident->row_weights, ACTIVE_BUFFERS(resident->search),
               CELL_BUFFERS(resident->mirror), &resident->readings);
    return shape;
}

static bool read_cells(Backend *backend, int totals, int64_t *readings, GError **error)
{
    Resident *resident = (Resident *)backend;
    int queries = sum_cells(resident, totals).queries;
    gpu_download(resident->gpu, readings, &resident->readings, 0,
                 reading_bytes(resident, queries, totals));
    return gpu_wait(resident->gpu, error);
}

static bool read_raw(Backend *backend, float *raw, long *active, GError **error)
{
    Resident *resident = (Resident *)backend;
    SdmShape shape = sum_cells(resident, raw_total(resident->shape.is_compressed) + 1);
    size_t bytes = sizeof *raw * shape.queries * shape.sums;
    gpu_reserve(resident->gpu, &resident->raw, bytes);
    GPU_LAUNCH(resident->gpu, SCALE, shape.queries, shape, &resident->readings, &resident->raw);
    gpu_download(resident->gpu, raw, &resident->raw, 0, bytes);
    for (int i = 0; active && i < shape.queries; i++)
        active[i] = resident->search.host_counts[i];
    return gpu_wait(resident->gpu, error);
}

// ---- Decoding ----

static DecoderShape decoder_shape(const Resident *resident, const Decoding *decoding, int cues)
{
    const Geometry *geometry = &resident->model->geometry;
    const History *history = &decoding->history;
    int widest = widest_support((int)history->most_ones, geometry->sums, geometry->length);
    int64_t words = decoding->decoder == BPAR_SDM_COSAMP
                        ? pursuit_words(geometry->length, geometry->counters, widest)
                        : passing_words(geometry->padded_length, geometry->counters);
    DecoderShape shape = {.memory = resident->shape,
                          .workspace = (int32_t)round_up(words, LANES),
                          .most_ones = geometry->most_ones,
                          .usual_ones = geometry->parameters.ones,
                          .fewest_written = (int32_t)history->fewest_ones,
                          .most_written = (int32_t)history->most_ones,
                          .has_hint = history->foreign_writes == 0,
                          .least_closeness = least_closeness(geometry)};
    shape.memory.queries = cues;
    shape.memory.totals = decoding->totals;
    return shape;
}

#define ANSWER_BUFFERS(resident) &(resident)->guesses, &(resident)->positions

static void decode_compressed(Resident *resident, SdmKernel kernel, DecoderShape shape)
{
    int cues = shape.memory.queries, step = MIN(MAX(WORKSPACE_WORDS / shape.workspace, 1), cues);
    gpu_reserve(resident->gpu, &resident->workspaces, sizeof(float) * step * shape.workspace);
    for (; shape.first < cues; shape.first += step)
        GPU_LAUNCH(resident->gpu, kernel, MIN(step, cues - shape.first), shape,
                   &resident->search.addresses, &resident->readings, &resident->by_row,
                   &resident->by_column, &resident->workspaces, ANSWER_BUFFERS(resident));
}

// From the cues and readings that the device has.
static bool fetch_guesses(Resident *resident, const Decoding *decoding, int cues, Guess *guesses,
                          uint32_t *positions, GError **error)
{
    Gpu *gpu = resident->gpu;
    DecoderShape shape = decoder_shape(resident, decoding, cues);
    size_t position_bytes = sizeof *positions * cues * shape.most_ones;
    gpu_reserve(gpu, &resident->guesses, cues * sizeof *guesses);
    gpu_put_zeros(gpu, &resident->positions, position_bytes);
    if (shape.memory.is_compressed)
        decode_compressed(resident, decoding->decoder == BPAR_SDM_COSAMP ? PURSUE : PASS_MESSAGES,
                          shape);
    else
        GPU_LAUNCH(gpu, THRESHOLD, cues, shape, &resident->readings, ANSWER_BUFFERS(resident));
    GPU_LAUNCH(gpu, WEIGH, divide_up(cues, NARROW_LANES), shape, &resident->readings,
               ANSWER_BUFFERS(resident));
    gpu_download(gpu, guesses, &resident->guesses, 0, cues * sizeof *guesses);
    gpu_download(gpu, positions, &resident->positions, 0, position_bytes);
    return gpu_wait(gpu, error);
}

// The host has these readings, and takes a threshold sooner than it could send them.
static bool decode(Backend *backend, const Decoding *decoding, const Batch *cues,
                   const int64_t *readings, Guess *guesses, uint32_t *positions, GError **error)
{
    Resident *resident = (Resident *)backend;
    if (decoding->decoder != BPAR_SDM_MESSAGE_PASSING && decoding->decoder != BPAR_SDM_COSAMP)
        return resident->cpu->decode(resident->cpu, decoding, cues, readings, guesses, positions,
                                     error);
    sdm_put_batch(resident->gpu, &resident->search.addresses, cues);
    gpu_put(resident->gpu, &resident->readings, readings,
            reading_bytes(resident, cues->count, decoding->totals));
    return fetch_guesses(resident, decoding, cues->count, guesses, positions, error);
}

static bool is_doubtful(const Guess *guess)
{
    return guess->correlation < BEYOND_DOUBT && guess->written >= MAX(guess->active, 1);
}

// Readings that lie close together come in one copy.
static bool fetch_doubtful(Resident *resident, const Guess *guesses, int cues, GError **error)
{
    size_t bytes = reading_bytes(resident, 1, TOTALS);
    for (int first = 0, end; first < cues; first = end) {
        end = first + 1;
        if (!is_doubtful(&guesses[first]))
            continue;
        for (int i = end; i < cues && (i - end) * bytes < COPY_BYTES; i++)
            end = is_doubtful(&guesses[i]) ? i + 1 : end;
        gpu_download(resident->gpu, (char *)resident->host_readings + first * bytes,
                     &resident->readings, first * bytes, (end - first) * bytes);
    }
    return gpu_wait(resident->gpu, error);
}

static bool complete_cues(Resident *resident, const History *history, const Batch *cues,
                          Guess *guesses, uint32_t *positions, GError **error)
{
    const Geometry *geometry = &resident->model->geometry;
    if (!fetch_doubtful(resident, guesses, cues->count, error))
        return false;
    for (size_t i = 0; i < (size_t)cues->count; i++)
        if (is_doubtful(&guesses[i]))
            sdm_complete_cue(
                geometry, history, resident->host_readings + i * reading_size(geometry, TOTALS),
                batch_list(cues, (int)i), &guesses[i], positions + i * geometry->most_ones);
    return true;
}

static bool recall(Backend *backend, const Decoding *decoding, const Batch *cues, Guess *guesses,
                   uint32_t *positions, GError **error)
{
    Resident *resident = (Resident *)backend;
    if (decoding->decoder == BPAR_SDM_LINEAR)
        return read_cells(backend, decoding->totals, resident->host_readings, error) &&
               decode(backend, decoding, cues, resident->host_readings, guesses, positions, error);
    sum_cells(resident, decoding->totals);
    return fetch_guesses(resident, decoding, cues->count, guesses, positions, error) &&
           (decoding->decoder != BPAR_SDM_MESSAGE_PASSING || decoding->history.foreign_writes > 0 ||
            complete_cues(resident, &decoding->history, cues, guesses, positions, error));
}

// ---- The back end ----

static bool lend_cells(Backend *backend, GError **error)
{
    return sdm_mirror_lend(&((Resident *)backend)->mirror, error);
}

static void resident_free(Backend *backend)
{
    Resident *resident = (Resident *)backend;
    gpu_free(resident->gpu);
    sdm_search_clear(&resident->search);
    resident->cpu->free(resident->cpu);
    g_free(resident->host_readings);
    g_free(resident);
}

static SdmShape shape_of(const Model *model)
{
    const Geometry *geometry = &model->geometry;
    const Subsets *subsets = &model->selectors.subsets;
    return (SdmShape){.seed = geometry->parameters.seed,
                      .masks = subsets->masks,
                      .origin = subsets->origin,
                      .span = subsets->span,
                      .length = geometry->length,
                      .padded_length = geometry->padded_length,
                      .counters = geometry->counters,
                      .sums = geometry->sums,
                      .first_tier = geometry->first_tier,
                      .is_compressed = geometry->is_compressed,
                      .cells = (int32_t)model->cells.count,
                      .mask_bits = geometry->parameters.mask_bits,
                      .radius = geometry->parameters.radius};
}

static int batch_for(const Geometry *geometry)
{
    double batch = MIN(BATCH_CELLS / (geometry->active_cells + 1),
                       (double)BATCH_COUNTERS / geometry->counters);
    return (int)CLAMP(batch, 1,
                      geometry->activation == ACTIVATE_SUBSETS ? MOST_INDEXED : MOST_SCANNED);
}

static void put_model(Resident *resident)
{
    Gpu *gpu = resident->gpu;
    Model *model = resident->model;
    const Geometry *geometry = &model->geometry;
    size_t head_bytes = model->cells.count * sizeof(uint32_t);
    size_t matrix_bytes = (size_t)model->matrix.padded_rows * geometry->padded_length;
    double share = (double)model->cells.count / (double)geometry->parameters.cells;
    sdm_mirror_init(&resident->mirror, gpu, &model->cells,
                    (double)(head_bytes + 2 * matrix_bytes) + share * sdm_scan_bytes(geometry));
    sdm_search_init(&resident->search, gpu, model, resident->backend.batch);
    gpu_put_zeros(gpu, &resident->heads, head_bytes);
    gpu_put(gpu, &resident->by_row, model->matrix.by_row, matrix_bytes);
    gpu_put(gpu, &resident->by_column, model->matrix.by_column, matrix_bytes);
    gpu_put(gpu, &resident->row_weights, model->weights, sizeof model->weights);
    sdm_mirror_refresh(&resident->mirror);
}

Backend *sdm_device_backend_new(bpar_device kind, Model *model, bool is_alone, GError **error)
{
    Gpu *gpu = gpu_new(kind, sdm_device_program(), error);
    if (!gpu)
        return NULL;
    const Geometry *geometry = &model->geometry;
    int batch = batch_for(geometry);
    Resident *resident = g_new(Resident, 1);
    *resident = (Resident){
        .backend = {batch, activate, NULL, write_values, read_cells, decode, lend_cells,
                    resident_free, is_alone ? read_raw : NULL, is_alone ? recall : NULL},
        .model = model,
        .cpu = sdm_cpu_backend_new(model),
        .gpu = gpu,
        .shape = shape_of(model),
        .host_readings = ZEROED_NEW(int64_t, (long)batch *reading_size(geometry, TOTALS)),
    };
    put_model(resident);
    if (gpu_wait(gpu, error))
        return &resident->backend;
    resident_free(&resident->backend);
    return NULL;
}
