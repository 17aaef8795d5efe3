// Rank 0 deals the cues out. Each home takes the readings of its own, decodes and judges them, and
// sends rank 0 the answers.
#include "sdm/memory/recalling.h"

#include "common/memory.h"
#include "sdm/decode/completion.h"
#include "sdm/memory/readings.h"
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

// Other ranks have no cues to send.
static Batch view_cues(Memory *memory, const bpar_sdm_vectors *cues, long first, int count)
{
    uint32_t *starts = lists_resize(&memory->sent, is_root(memory) ? count : 0);
    Batch view = lists_view(&memory->sent);
    for (int i = 1; i <= view.count; i++)
        starts[i] = (uint32_t)(cues->starts[first + i] - cues->starts[first]);
    if (starts[view.count] > 0)
        view.items = cues->positions + cues->starts[first];
    return view;
}

// Deals out the next cues of `left`, and returns this home's.
static Batch deal_cues(Memory *memory, const bpar_sdm_vectors *cues, long first, long left)
{
    sdm_dealer_divide(&memory->dealer, (int)MIN(sdm_memory_step(memory), left));
    Batch whole = view_cues(memory, cues, first, memory->dealer.count);
    sdm_dealer_scatter(&memory->dealer, &whole, &memory->cues);
    Batch own = lists_view(&memory->cues);
    for (int i = 0; i < own.count; i++)
        sdm_sort_positions(ARRAY_ITEMS(memory->cues.items, uint32_t) + own.starts[i],
                           batch_list(&own, i).count);
    return own;
}

static bool activate(Memory *memory, const Batch *cues, GError **error)
{
    return memory->backend->activate(memory->backend, cues, error) &&
           sdm_storage_load_active(memory, error);
}

// ---- Raw reads ----

static bool read_raw_dealt(Memory *memory, const Batch *own, float *raw, long *active,
                           GError **error)
{
    const Geometry *geometry = &memory->model.geometry;
    if (memory->backend->read_raw)
        return activate(memory, own, error) &&
               memory->backend->read_raw(memory->backend, raw, active, error);
    int total = raw_total(geometry->is_compressed);
    Wanted wanted = {total + 1, reading_size(geometry, total) + COUNT};
    const int64_t *reading = sdm_take_readings(memory, own, wanted, error);
    if (!reading)
        return false;
    int count = memory->dealer.count;
    uint32_t *counts = ARRAY_ITEMS(g_array_set_size(memory->counts, count), uint32_t);
    for (long i = 0; i < own->count; i++, reading += reading_size(geometry, wanted.totals)) {
        memory->kernels->make_raw(geometry, reading, raw + i * geometry->sums);
        counts[i] = (uint32_t)reading[TALLY_ACTIVE];
    }
    sdm_dealer_gather(&memory->dealer, counts, sizeof *counts);
    sdm_dealer_gather(&memory->dealer, raw, geometry->sums * sizeof *raw);
    for (int i = 0; active && i < count; i++)
        active[i] = counts[i];
    return true;
}

bool sdm_read_raw(Memory *memory, const bpar_sdm_vectors *cues, float *raw, long *active,
                  GError **error)
{
    long count = start_reading(memory, cues, error), sums = memory->model.geometry.sums;
    bool leads = is_root(memory);
    for (long first = 0; first < count; first += memory->dealer.count) {
        Batch own = deal_cues(memory, cues, first, count - first);
        if (!read_raw_dealt(memory, &own, leads ? raw + first * sums : memory->raw,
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

static void complete_cues(Memory *memory, const Batch *own, const int64_t *readings)
{
    const Geometry *geometry = &memory->model.geometry;
    for (long i = 0; i < own->count; i++)
        sdm_complete_cue(geometry, &memory->history, readings + i * reading_size(geometry, TOTALS),
                         batch_list(own, (int)i), memory->guesses + i,
                         memory->positions + i * geometry->most_ones);
}

// Fills in memory->guesses and memory->positions.
static bool take_guesses(Memory *memory, const Batch *own, GError **error)
{
    Backend *backend = memory->backend;
    Decoding decoding = decoding_of(memory);
    if (backend->recall)
        return activate(memory, own, error) &&
               backend->recall(backend, &decoding, own, memory->guesses, memory->positions, error);
    const int64_t *readings =
        sdm_take_readings(memory, own, (Wanted){decoding.totals, TALLY_FIELDS}, error);
    if (!readings)
        return false;
    bool is_decoded = backend->decode(backend, &decoding, own, readings, memory->guesses,
                                      memory->positions, error);
    if (is_decoded && decoding.decoder == BPAR_SDM_MESSAGE_PASSING &&
        memory->history.foreign_writes == 0)
        complete_cues(memory, own, readings);
    return sdm_group_agree(&memory->group, is_decoded, error);
}

// For a home's share of the user's cues.
typedef struct {
    Standard standard;
    Batch cues;
    const Guess *firsts;
    bpar_sdm_recall *recalls; // their positions are in memory->recalled
} Answers;

static List guessed_by(const Memory *memory, int index)
{
    return (List){memory->positions + (size_t)index * memory->model.geometry.most_ones,
                  memory->guesses[index].ones};
}

// Marks are several times faster than a merge, whose steps wait for each other.
static Overlap overlap_of(Memory *memory, List cue, List guessed)
{
    uint64_t mark = ++memory->mark, *marks = memory->marks;
    Overlap overlap = {cue.count, 0};
    for (int i = 0; i < cue.count; i++)
        marks[cue.items[i]] = mark;
    for (int i = 0; i < guessed.count; i++)
        overlap.shared += marks[guessed.items[i]] == mark;
    return overlap;
}

// Answers a cue with one of the guesses.
static void answer(Memory *memory, const Answers *answers, int cue, int index)
{
    size_t most_ones = memory->model.geometry.most_ones;
    List guessed = guessed_by(memory, index);
    Overlap overlap = overlap_of(memory, batch_list(&answers->cues, cue), guessed);
    bpar_sdm_recall *recall = &answers->recalls[cue];
    recall->confidence =
        sdm_confidence(&answers->standard, overlap, &answers->firsts[cue], &memory->guesses[index]);
    recall->is_found = recall->confidence > 0.5f;
    recall->ones = recall->is_found || memory->options.guesses ? guessed.count : 0;
    recall->active = answers->firsts[cue].active;
    memcpy(memory->recalled + cue * most_ones, guessed.items, recall->ones * sizeof *guessed.items);
}

static bool is_hopeful(const Memory *memory, List cue, List asked, List guessed)
{
    const Geometry *geometry = &memory->model.geometry;
    bool has_moved = asked.count != guessed.count ||
                     memcmp(asked.items, guessed.items, asked.count * sizeof *asked.items) != 0;
    return has_moved && guessed.count <= geometry->most_address_ones &&
           closeness(cue, guessed, geometry->length) > HOPEFUL_CLOSENESS;
}

// Lists the guesses that are worth reading again. Guess i is for cue pending[i], before and after.
static Batch list_retries(const Memory *memory, const Answers *answers, const Batch *asked,
                          int *pending, Lists *retries)
{
    uint32_t *starts = lists_resize(retries, asked->count);
    int count = 0;
    for (int i = 0; i < asked->count; i++) {
        List guessed = guessed_by(memory, i), cue = batch_list(&answers->cues, pending[i]);
        if (answers->recalls[pending[i]].is_found ||
            !is_hopeful(memory, cue, batch_list(asked, i), guessed))
            continue;
        starts[count + 1] = starts[count] + guessed.count;
        memcpy(lists_reserve(retries, starts[count + 1]) + starts[count], guessed.items,
               guessed.count * sizeof *guessed.items);
        pending[count++] = pending[i];
    }
    lists_resize(retries, count);
    return lists_view(retries);
}

// A guess is nearer the stored vector than the cue was, so Kanerva reads until it settles.
static bool converge(Memory *memory, Answers answers, GError **error)
{
    Batch asked = answers.cues;
    g_auto(Lists) even = lists_new();
    g_auto(Lists) odd = lists_new();
    g_autofree int *pending = ZEROED_NEW(int, asked.count);
    g_autofree Guess *firsts = g_memdup2(memory->guesses, asked.count * sizeof *firsts);
    answers.firsts = firsts;
    for (int i = 0; i < asked.count; i++)
        pending[i] = i;
    for (int round = 1; round < CLASSIC_ROUNDS; round++) {
        asked = list_retries(memory, &answers, &asked, pending, round % 2 ? &odd : &even);
        sdm_dealer_recount(&memory->dealer, asked.count);
        if (memory->dealer.count == 0)
            break;
        if (!take_guesses(memory, &asked, error))
            return false;
        for (int i = 0; i < asked.count; i++)
            answer(memory, &answers, pending[i], i);
    }
    return true;
}

// Only rank 0 has `positions`, the user's. They are written only as far as each recall has ones.
static void gather_answers(Memory *memory, bpar_sdm_recall *recalls, uint32_t *positions)
{
    Dealer *dealer = &memory->dealer;
    size_t most_ones = memory->model.geometry.most_ones;
    sdm_dealer_gather(dealer, recalls, sizeof *recalls);
    sdm_dealer_gather(dealer, memory->recalled, most_ones * sizeof *positions);
    for (int i = 0; positions && i < dealer->count; i++)
        memcpy(positions + i * most_ones, memory->recalled + i * most_ones,
               recalls[i].ones * sizeof *positions);
}

static bool recall_dealt(Memory *memory, const Answers *answers, GError **error)
{
    const Geometry *geometry = &memory->model.geometry;
    int count = memory->dealer.count;
    if (!take_guesses(memory, &answers->cues, error))
        return false;
    for (int i = 0; i < answers->cues.count; i++)
        answer(memory, answers, i, i);
    if (!geometry->is_compressed && memory->history.foreign_writes == 0 &&
        !converge(memory, *answers, error))
        return false;
    sdm_dealer_divide(&memory->dealer, count);
    return true;
}

bool sdm_recall(Memory *memory, const bpar_sdm_vectors *cues, bpar_sdm_recall *recalls,
                uint32_t *positions, GError **error)
{
    const Geometry *geometry = &memory->model.geometry;
    long count = start_reading(memory, cues, error);
    bool leads = is_root(memory);
    for (long first = 0; first < count; first += memory->dealer.count) {
        Answers answers = {sdm_standard(geometry, &memory->history),
                           deal_cues(memory, cues, first, count - first), memory->guesses,
                           leads ? recalls + first : memory->recalls};
        if (!recall_dealt(memory, &answers, error))
            return false;
        gather_answers(memory, answers.recalls,
                       leads ? positions + first * geometry->most_ones : NULL);
    }
    return count >= 0;
}
