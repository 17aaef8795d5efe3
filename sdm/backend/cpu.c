#include "sdm/backend/backend.h"

#include "common/memory.h"
#include "sdm/backend/finder.h"
#include "sdm/decode/cache.h"

#include <string.h>

// A batch's lists of cells, and its readings, stay about this small.
enum { BATCH_CELLS = 1 << 22, BATCH_COUNTERS = 1 << 20 };

typedef struct {
    Backend backend;
    Model *model;
    const Kernels *kernels;
    Finder finder;
    Batch active;
    Scratch scratch;
    float *estimates;
    Cache cache;
} Cpu;

static bool activate(Backend *backend, const Batch *addresses, G_GNUC_UNUSED GError **error)
{
    Cpu *cpu = (Cpu *)backend;
    cpu->active = sdm_find_cells(&cpu->finder, cpu->kernels, cpu->model, addresses);
    return true;
}

void sdm_cpu_select(Backend *backend, const Batch *cells)
{
    ((Cpu *)backend)->active = *cells;
}

static bool active_cells(Backend *backend, Batch *cells, G_GNUC_UNUSED GError **error)
{
    *cells = ((Cpu *)backend)->active;
    return true;
}

static bool write_values(Backend *backend, const Batch *values, const uint32_t *weights,
                         uint32_t *active, G_GNUC_UNUSED GError **error)
{
    Cpu *cpu = (Cpu *)backend;
    Cells *cells = &cpu->model->cells;
    const uint32_t *starts = cpu->active.starts;
    sdm_cells_reserve(cells, cells->first_tier, starts[cpu->active.count] - starts[0]);
    cpu->kernels->write(cpu->model, &cpu->active, values, weights, &cpu->scratch);
    for (int i = 0; active && i < values->count; i++)
        active[i] = batch_list(&cpu->active, i).count;
    return true;
}

static bool read_cells(Backend *backend, int totals, int64_t *readings,
                       G_GNUC_UNUSED GError **error)
{
    Cpu *cpu = (Cpu *)backend;
    cpu->kernels->read(cpu->model, &cpu->active, totals, &cpu->scratch, readings);
    return true;
}

static int decode_classic(const Geometry *geometry, bpar_sdm_decoder decoder,
                          const int64_t *reading, uint32_t *positions)
{
    bool votes = decoder == BPAR_SDM_VOTES;
    const int64_t *total = reading_total(geometry, reading, votes ? TOTAL_MEAN : TOTAL_SUMS);
    int64_t threshold = votes ? vote_threshold(geometry, total) : 0;
    int ones = 0;
    for (int position = 0; position < geometry->length; position++) {
        positions[ones] = position;
        ones += total[FIRST_SUM + position] > threshold;
    }
    return ones;
}

static int solve(Cpu *cpu, bpar_sdm_decoder decoder, const Problem *problem, uint32_t *positions)
{
    if (decoder == BPAR_SDM_MESSAGE_PASSING)
        return cpu->kernels->pass_messages(problem, &cpu->scratch, positions);
    return (decoder == BPAR_SDM_COSAMP ? sdm_decode_cosamp : sdm_decode_linear)(problem, positions);
}

static int decode_compressed(Cpu *cpu, const Decoding *decoding, List cue, const int64_t *reading,
                             uint32_t *positions)
{
    const History *history = &decoding->history;
    bool has_hint = decoding->decoder == BPAR_SDM_MESSAGE_PASSING && history->foreign_writes == 0;
    Problem problem = {cpu->model, cpu->estimates, has_hint ? cue : (List){0},
                       (int)history->fewest_ones, (int)history->most_ones};
    cpu->kernels->estimate(&cpu->model->geometry, reading, decoding->totals, cpu->estimates);
    if (!decoding->uses_cache)
        return solve(cpu, decoding->decoder, &problem, positions);
    CacheEntry *entry = sdm_cache_find(&cpu->cache, &problem, decoding->totals, decoding->decoder);
    if (entry->ones < 0)
        entry->ones = solve(cpu, decoding->decoder, &problem, entry->positions);
    memcpy(positions, entry->positions, entry->ones * sizeof *positions);
    return entry->ones;
}

static bool decode(Backend *backend, const Decoding *decoding, const Batch *cues,
                   const int64_t *readings, Guess *guesses, uint32_t *positions,
                   G_GNUC_UNUSED GError **error)
{
    Cpu *cpu = (Cpu *)backend;
    const Geometry *geometry = &cpu->model->geometry;
    for (int i = 0; i < cues->count; i++) {
        const int64_t *reading = readings + (size_t)i * reading_size(geometry, decoding->totals);
        uint32_t *own = positions + (size_t)i * geometry->most_ones;
        int ones = 0;
        if (reading[TALLY_WRITTEN] > 0)
            ones = geometry->is_compressed
                       ? decode_compressed(cpu, decoding, batch_list(cues, i), reading, own)
                       : decode_classic(geometry, decoding->decoder, reading, own);
        guesses[i] =
            cpu->kernels->weigh_guess(geometry, reading, decoding->totals, (List){own, ones});
    }
    return true;
}

static bool lend_cells(G_GNUC_UNUSED Backend *backend, G_GNUC_UNUSED GError **error)
{
    return true;
}

static void free_cpu(Backend *backend)
{
    Cpu *cpu = (Cpu *)backend;
    sdm_finder_clear(&cpu->finder);
    sdm_cache_clear(&cpu->cache);
    g_free(cpu->scratch.wide);
    g_free(cpu->scratch.messages);
    g_free(cpu->estimates);
    g_free(cpu);
}

Backend *sdm_cpu_backend_new(Model *model)
{
    const Geometry *geometry = &model->geometry;
    double batch = MIN(BATCH_CELLS / (geometry->active_cells + 1),
                       (double)BATCH_COUNTERS / geometry->counters);
    int most = geometry->activation == ACTIVATE_SUBSETS ? MOST_ADDRESSES : MOST_QUERIES;
    Cpu *cpu = g_new(Cpu, 1);
    *cpu = (Cpu){
        .backend = {(int)CLAMP(batch, 1, most), activate, active_cells, write_values, read_cells,
                    decode, lend_cells, free_cpu, NULL, NULL},
        .model = model,
        .kernels = sdm_kernels(),
        .scratch.wide = ALIGNED_NEW(int64_t, (TIERS + 1) * geometry->counters),
        .scratch.messages = ALIGNED_NEW(float, 5 * (geometry->padded_length + geometry->counters)),
        .estimates = ALIGNED_NEW(float, TOTALS * geometry->counters),
    };
    if (geometry->is_compressed)
        sdm_cache_init(&cpu->cache, geometry);
    return &cpu->backend;
}
