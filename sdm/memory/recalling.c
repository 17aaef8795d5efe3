// Rank 0 broadcasts a parcel of cues. Every rank reads its own cells for all of them, and then
// sums and decodes the readings of its slice, whose results go back to rank 0.
#include "sdm/memory/recalling.h"

#include "common/memory.h"
#include "sdm/decode/completion.h"
#include "sdm/memory/storage.h"
#include "sdm/memory/verdict.h"

#include <string.h>

// The classic designs read again at their guess, while that stays this close to the cue.
enum { CLASSIC_ROUNDS = 8 };
static const float HOPEFUL_CLOSENESS = 0.2f;

// Returns the number of cues, or -1.
static long start_reading(Memory *memory, const bpar_sdm_vectors *cues, GError **error)
{
    Limits limits = {"cues", 0, memory->model.geometry.most_address_ones};
    bool leads = is_root(memory);
    bool is_ready = (!leads || sdm_check_vectors(memory, cues, limits, error)) &&
                    sdm_storage_replay(memory, error);
    if (!sdm_group_agree(&memory->group, is_ready, error))
        return -1;
    long count = leads ? cues->count : 0;
    sdm_group_share(&memory->group, &count, sizeof count);
    return count;
}

static Batch share_cues(Memory *memory)
{
    sdm_group_share_array(&memory->group, memory->parcel);
    return sdm_parcel_view(ARRAY_ITEMS(memory->parcel, uint32_t)).addresses;
}

static bool activate(Memory *memory, const Batch *cues, GError **error)
{
    return memory->backend->activate(memory->backend, cues, error) &&
           sdm_storage_load_active(memory, error);
}

// Leaves whole readings in this rank's slice of memory->readings.
static bool take_readings(Memory *memory, const Batch *cues, int totals, GError **error)
{
    Backend *backend = memory->backend;
    bool is_read =
        activate(memory, cues, error) && backend->read(backend, totals, memory->readings, error);
    if (!sdm_group_agree(&memory->group, is_read, error))
        return false;
    sdm_group_sum_slices(&memory->group, memory->readings, cues->count,
                         reading_size(&memory->model.geometry, totals));
    return true;
}

// ---- Raw reads ----

static void convert_reading(const Geometry *geometry, const int64_t *reading, float *raw)
{
    const int64_t *total = reading_total(geometry, reading, raw_total(geometry->is_compressed));
    double scale = raw_scale(geometry->is_compressed, total[COUNT]);
    for (int i = 0; i < geometry->sums; i++)
        raw[i] = (float)((double)total[FIRST_SUM + i] * scale);
}

// Only rank 0 has `raw`.
static bool read_raw_parcel(Memory *memory, float *raw, long *active, GError **error)
{
    const Geometry *geometry = &memory->model.geometry;
    Batch cues = share_cues(memory);
    if (memory->backend->read_raw)
        return activate(memory, &cues, error) &&
               memory->backend->read_raw(memory->backend, raw, active, error);
    int totals = raw_total(geometry->is_compressed) + 1;
    if (!take_readings(memory, &cues, totals, error))
        return false;
    Slice own = sdm_group_slice(&memory->group, memory->group.rank, cues.count);
    uint32_t *counts = ARRAY_ITEMS(g_array_set_size(memory->counts, cues.count), uint32_t);
    raw = raw ? raw : memory->raw;
    for (size_t i = own.first; i < (size_t)own.first + own.count; i++) {
        const int64_t *reading = memory->readings + i * reading_size(geometry, totals);
        convert_reading(geometry, reading, raw + i * geometry->sums);
        counts[i] = (uint32_t)reading[TALLY_ACTIVE];
    }
    sdm_group_gather_slices(&memory->group, raw, cues.count, geometry->sums * sizeof *raw);
    sdm_group_gather_slices(&memory->group, counts, cues.count, sizeof *counts);
    for (int i = 0; active && i < cues.count; i++)
        active[i] = counts[i];
    return true;
}

bool sdm_read_raw(Memory *memory, const bpar_sdm_vectors *cues, float *raw, long *active,
                  GError **error)
{
    long count = start_reading(memory, cues, error), step = memory->backend->batch;
    bool leads = is_root(memory);
    for (long first = 0; first < count; first += step) {
        if (leads)
            sdm_parcel_pack(memory->parcel, cues, NULL, NULL, first, (int)MIN(step, count - first));
        if (!read_raw_parcel(memory, leads ? raw + first * memory->model.geometry.sums : NULL,
                             leads && active ? active + first : NULL, error))
            return false;
    }
    return count >= 0;
}

// ---- Decoded reads ----

static Decoding decoding_of(const Memory *memory)
{
    bpar_sdm_decoder decoder = memory->options.decoder;
    if (decoder == BPAR_SDM_BEST_DECODER)
        decoder = memory->model.geometry.is_compressed ? BPAR_SDM_MESSAGE_PASSING : BPAR_SDM_VOTES;
    bool needs_both = decoder == BPAR_SDM_MESSAGE_PASSING || decoder == BPAR_SDM_SIGNS;
    return (Decoding){decoder, !memory->options.skips_cache, needs_both ? TOTALS : 1,
                      memory->history};
}

static void complete_cues(Memory *memory, const Batch *cues, Slice own)
{
    const Geometry *geometry = &memory->model.geometry;
    for (size_t i = own.first; i < (size_t)own.first + own.count; i++)
        sdm_complete_cue(geometry, &memory->history,
                         memory->readings + i * reading_size(geometry, TOTALS),
                         batch_list(cues, (int)i), memory->guesses + i,
                         memory->positions + i * geometry->most_ones);
}

// Leaves rank 0 with memory->guesses and memory->positions.
static bool take_guesses(Memory *memory, const Batch *cues, GError **error)
{
    const Geometry *geometry = &memory->model.geometry;
    Group *group = &memory->group;
    Decoding decoding = decoding_of(memory);
    if (memory->backend->recall)
        return activate(memory, cues, error) &&
               memory->backend->recall(memory->backend, &decoding, cues, memory->guesses,
                                       memory->positions, error);
    if (!take_readings(memory, cues, decoding.totals, error))
        return false;
    Slice own = sdm_group_slice(group, group->rank, cues->count);
    Batch own_cues = batch_slice(cues, own.first, own.count);
    size_t first = own.first;
    bool is_decoded = memory->backend->decode(
        memory->backend, &decoding, &own_cues,
        memory->readings + first * reading_size(geometry, decoding.totals), memory->guesses + first,
        memory->positions + first * geometry->most_ones, error);
    if (!sdm_group_agree(group, is_decoded, error))
        return false;
    if (decoding.decoder == BPAR_SDM_MESSAGE_PASSING && memory->history.foreign_writes == 0)
        complete_cues(memory, cues, own);
    sdm_group_gather_slices(group, memory->guesses, cues->count, sizeof(Guess));
    sdm_group_gather_slices(group, memory->positions, cues->count,
                            geometry->most_ones * sizeof(uint32_t));
    return true;
}

// Rank 0's view of a parcel of the user's cues.
typedef struct {
    Standard standard;
    Batch cues;
    const Guess *firsts;
    bpar_sdm_recall *recalls;
    uint32_t *positions;
} Answers;

static List guessed_by(const Memory *memory, int index)
{
    return (List){memory->positions + (size_t)index * memory->model.geometry.most_ones,
                  memory->guesses[index].ones};
}

// Answers a cue with one of the guesses.
static void answer(const Memory *memory, const Answers *answers, int cue, int index)
{
    const Geometry *geometry = &memory->model.geometry;
    const Guess *guess = &memory->guesses[index];
    List guessed = guessed_by(memory, index);
    bpar_sdm_recall *recall = &answers->recalls[cue];
    recall->confidence = sdm_confidence(&answers->standard, batch_list(&answers->cues, cue),
                                        &answers->firsts[cue], guess, guessed);
    recall->is_found = recall->confidence > 0.5f;
    recall->ones = recall->is_found || memory->options.guesses ? guess->ones : 0;
    memcpy(answers->positions + (size_t)cue * geometry->most_ones, guessed.items,
           recall->ones * sizeof *guessed.items);
}

static bool is_hopeful(const Memory *memory, List cue, List asked, List guessed)
{
    const Geometry *geometry = &memory->model.geometry;
    bool has_moved = asked.count != guessed.count ||
                     memcmp(asked.items, guessed.items, asked.count * sizeof *asked.items) != 0;
    return has_moved && guessed.count <= geometry->most_address_ones &&
           closeness(cue, guessed, geometry->length) > HOPEFUL_CLOSENESS;
}

// Packs the guesses that are worth reading again. Guess i is for cue pending[i], before and after.
static void pack_retries(Memory *memory, const Answers *answers, const Batch *asked, int *pending)
{
    g_autofree long *starts = ZEROED_NEW(long, asked->count + 1);
    int count = 0;
    for (int i = 0; i < asked->count; i++) {
        List guessed = guessed_by(memory, i), cue = batch_list(&answers->cues, pending[i]);
        if (answers->recalls[pending[i]].is_found ||
            !is_hopeful(memory, cue, batch_list(asked, i), guessed))
            continue;
        memmove(memory->positions + starts[count], guessed.items, guessed.count * sizeof(uint32_t));
        starts[count + 1] = starts[count] + guessed.count;
        pending[count++] = pending[i];
    }
    sdm_parcel_pack(memory->parcel, &(bpar_sdm_vectors){count, starts, memory->positions}, NULL,
                    NULL, 0, count);
}

// A guess is nearer the stored vector than the cue was, so Kanerva reads until it settles.
static bool converge(Memory *memory, Answers *answers, Batch asked, GError **error)
{
    bool leads = answers->recalls != NULL;
    g_autoptr(GArray) original = g_array_copy(memory->parcel);
    g_autofree int *pending = ZEROED_NEW(int, asked.count);
    g_autofree Guess *firsts = g_memdup2(memory->guesses, asked.count * sizeof *firsts);
    answers->firsts = firsts;
    answers->cues = sdm_parcel_view(ARRAY_ITEMS(original, uint32_t)).addresses;
    for (int i = 0; i < asked.count; i++)
        pending[i] = i;
    for (int round = 1; round < CLASSIC_ROUNDS; round++) {
        if (leads)
            pack_retries(memory, answers, &asked, pending);
        asked = share_cues(memory);
        if (asked.count == 0)
            break;
        if (!take_guesses(memory, &asked, error))
            return false;
        for (int i = 0; leads && i < asked.count; i++)
            answer(memory, answers, pending[i], i);
    }
    return true;
}

static bool recall_parcel(Memory *memory, Answers *answers, GError **error)
{
    Batch cues = answers->cues = share_cues(memory);
    answers->firsts = memory->guesses;
    if (!take_guesses(memory, &cues, error))
        return false;
    for (int i = 0; answers->recalls && i < cues.count; i++) {
        answer(memory, answers, i, i);
        answers->recalls[i].active = memory->guesses[i].active;
    }
    return memory->model.geometry.is_compressed || memory->history.foreign_writes > 0 ||
           converge(memory, answers, cues, error);
}

bool sdm_recall(Memory *memory, const bpar_sdm_vectors *cues, bpar_sdm_recall *recalls,
                uint32_t *positions, GError **error)
{
    long count = start_reading(memory, cues, error), step = memory->backend->batch;
    for (long first = 0; first < count; first += step) {
        Answers answers = {.standard = sdm_standard(&memory->model.geometry, &memory->history)};
        if (is_root(memory)) {
            sdm_parcel_pack(memory->parcel, cues, NULL, NULL, first, (int)MIN(step, count - first));
            answers.recalls = recalls + first;
            answers.positions = positions + first * memory->model.geometry.most_ones;
        }
        if (!recall_parcel(memory, &answers, error))
            return false;
    }
    return count >= 0;
}
