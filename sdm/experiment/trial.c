#include "sdm/experiment/trial.h"

#include "common/memory.h"
#include "common/progress.h"
#include "sdm/model/evidence.h"

enum { CHUNK_NUMBERS = 1 << 20, MOST_CHUNK = 2048 };

typedef struct {
    const Trial *trial;
    int most_ones;
    long chunk;
    long *active;
    bpar_sdm_recall *recalls;
    uint32_t *positions;
    long done, total; // writes and reads
} Run;

static long load_after(const Trial *trial, int steps)
{
    return trial->stored * steps / trial->steps;
}

static long count_operations(const Trial *trial)
{
    long reads = 0;
    for (int step = 1; step <= trial->steps; step++)
        for (guint i = 0; i < trial->decoders->len; i++)
            reads += MIN(load_after(trial, step),
                         g_array_index(trial->decoders, NamedDecoder, i).sample);
    return trial->stored + reads * CUE_KINDS;
}

static bpar_sdm_vectors draw_chunk(const Run *run, Role role, long first, double stride, long count)
{
    const Trial *trial = run->trial;
    return workload_draw(trial->workload, role, (double)first * stride, stride,
                         trial->leads ? count : 0);
}

static void advance(Run *run, long count)
{
    progress_show("Experiment", run->done += count, run->total);
}

// A vector that activates no cell is lost, and counts against recall.
static bool write_range(Run *run, long first, long end, bpar_sdm_error *error)
{
    bool has_values = run->trial->has_other_values;
    for (; first < end; first += run->chunk) {
        long count = MIN(run->chunk, end - first);
        bpar_sdm_vectors addresses = draw_chunk(run, CUE_EXACT, first, 1, count);
        bpar_sdm_vectors values = draw_chunk(run, OTHER_VALUE, first, 1, has_values ? count : 0);
        if (!bpar_sdm_write_batch(run->trial->memory, &addresses, has_values ? &values : NULL, NULL,
                                  run->active, error))
            return false;
        advance(run, count);
    }
    return true;
}

static void score_recall(Score *score, const bpar_sdm_recall *recall, List guess, List truth)
{
    if (score->cue == CUE_UNKNOWN) {
        score->mistaken += recall->is_found;
        return;
    }
    int shared = shared_ones(guess, truth);
    bool is_exact = shared == guess.count && shared == truth.count;
    score->recalled += recall->is_found && is_exact;
    score->mistaken += recall->is_found && !is_exact;
    score->guessed += is_exact;
    score->false_ones += guess.count - shared;
    score->lost_ones += truth.count - shared;
}

static bool read_sample(Run *run, Score *score, bpar_sdm_error *error)
{
    double stride = (double)score->stored / (double)score->reads;
    Role truth = run->trial->has_other_values ? OTHER_VALUE : CUE_EXACT;
    for (long first = 0; first < score->reads; first += run->chunk) {
        long count = MIN(run->chunk, score->reads - first);
        bpar_sdm_vectors cues = draw_chunk(run, score->cue, first, stride, count);
        if (!bpar_sdm_read_batch(run->trial->memory, &cues, run->recalls, run->positions, error))
            return false;
        bpar_sdm_vectors values = draw_chunk(run, truth, first, stride, count);
        for (long i = 0; i < values.count; i++)
            score_recall(score, &run->recalls[i],
                         (List){run->positions + i * run->most_ones, run->recalls[i].ones},
                         (List){values.positions + values.starts[i],
                                (int)(values.starts[i + 1] - values.starts[i])});
        advance(run, count);
    }
    return true;
}

static bool read_step(Run *run, long stored, GArray *scores, bpar_sdm_error *error)
{
    const Trial *trial = run->trial;
    for (guint i = 0; i < trial->decoders->len; i++) {
        NamedDecoder named = g_array_index(trial->decoders, NamedDecoder, i);
        bpar_sdm_options options = {.decoder = named.decoder, .guesses = true};
        if (!bpar_sdm_set_options(trial->memory, &options, error))
            return false;
        for (Role cue = 0; cue <= CUE_UNKNOWN; cue++) {
            Score score = {stored, named.name, cue, .reads = MIN(stored, named.sample)};
            if (!read_sample(run, &score, error))
                return false;
            g_array_append_val(scores, score);
        }
    }
    return true;
}

bool trial_run(const Trial *trial, GArray *scores, bpar_sdm_error *error)
{
    int most_ones = bpar_sdm_facts_of(trial->memory).most_ones;
    long chunk = MIN(divide_up(CHUNK_NUMBERS, most_ones), MOST_CHUNK);
    g_autofree long *active = ZEROED_NEW(long, chunk);
    g_autofree bpar_sdm_recall *recalls = ZEROED_NEW(bpar_sdm_recall, chunk);
    g_autofree uint32_t *positions = ZEROED_NEW(uint32_t, (size_t)chunk *most_ones);
    Run run = {trial, most_ones, chunk, active, recalls, positions, 0, count_operations(trial)};
    for (int step = 0; step < trial->steps; step++)
        if (!write_range(&run, load_after(trial, step), load_after(trial, step + 1), error) ||
            !read_step(&run, load_after(trial, step + 1), scores, error))
            return false;
    return true;
}
