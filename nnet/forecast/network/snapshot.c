#include "forecast/network/snapshot.h"

#include "common/error.h"
#include "common/memory.h"

#include <bpar/collective.h>
#include <bpar/transfer.h>

#include <string.h>

enum { VERSION = 1 };

typedef struct {
    uint64_t version, design_hash, is_delay_line, tick;
} Header;
G_STATIC_ASSERT(sizeof(Header) == RNN_SNAPSHOT_HEADER_BYTES);

static Header to_or_from_little_endian(Header header)
{
    return (Header){GUINT64_TO_LE(header.version), GUINT64_TO_LE(header.design_hash),
                    GUINT64_TO_LE(header.is_delay_line), GUINT64_TO_LE(header.tick)};
}

// ---- Sizes ----

static long layer_neurons(const RnnPlan *plan)
{
    return (long)plan->fields * plan->field_neurons;
}

static long spike_bytes(const RnnPlan *plan)
{
    return layer_neurons(plan) * RNN_LAYERS * plan->refractory;
}

static long counter_bytes(const RnnPlan *plan)
{
    long targets = plan->is_delay_line ? (long)plan->phases * plan->channel_neurons
                                       : RNN_LAYERS * layer_neurons(plan);
    return targets * layer_neurons(plan);
}

static long padded_index(const RnnPlan *plan, long neuron)
{
    return neuron / plan->field_neurons * plan->field_chunks * RNN_CHUNK +
           neuron % plan->field_neurons;
}

// Stores the lanes of the chunk's targets that are saved, and returns how many there are.
static int saved_lanes(const RnnPlan *plan, int chunk, int *lanes)
{
    int count = 0;
    for (int lane = 0; lane < RNN_CHUNK; lane++) {
        int neuron = chunk % plan->field_chunks * RNN_CHUNK + lane;
        bool is_channel = neuron < plan->phases * plan->phase_neurons &&
                          neuron % plan->phase_neurons < plan->channel_neurons;
        if (plan->is_delay_line ? is_channel : neuron < plan->field_neurons)
            lanes[count++] = lane;
    }
    return count;
}

// ---- Copying, in either direction ----

typedef struct {
    const RnnPlan *plan;
    const RnnState *state;
    bool is_saving;
    int8_t *bytes;      // where the next part goes or comes from, on rank 0
    int8_t *in_transit; // a chunk's counters, on the other ranks
} Copy;

static void copy_spikes(Copy *copy, int layer, int age)
{
    const RnnPlan *plan = copy->plan;
    uint32_t *words = rnn_spikes_at(plan, copy->state->spikes, layer, copy->state->tick - 1 - age);
    for (long neuron = 0; neuron < layer_neurons(plan); neuron++, copy->bytes++) {
        ldiv_t place = ldiv(padded_index(plan, neuron), RNN_CHUNK);
        if (copy->is_saving)
            *copy->bytes = (int8_t)(words[place.quot] >> place.rem & 1);
        else
            words[place.quot] |= (uint32_t)(*copy->bytes != 0) << place.rem;
    }
}

// Transposes between the state's columns and `rows`, one for each lane.
static void copy_own_chunk(const Copy *copy, int8_t *column, const int *lanes, int count,
                           int8_t *rows)
{
    const RnnPlan *plan = copy->plan;
    long neurons = layer_neurons(plan);
    for (long source = 0; source < neurons; source++) {
        int8_t *counters = column + padded_index(plan, source) * rnn_row_bytes(plan);
        for (int k = 0; k < count; k++)
            if (copy->is_saving)
                rows[k * neurons + source] = counters[lanes[k]];
            else
                counters[lanes[k]] = rows[k * neurons + source];
    }
}

// `column` is where the chunk's counters begin, if this rank owns it.
static void copy_chunk(Copy *copy, int chunk, int8_t *column)
{
    const RnnPlan *plan = copy->plan;
    int lanes[RNN_CHUNK], count = saved_lanes(plan, chunk, lanes), owner = plan->owners[chunk];
    long bytes = count * layer_neurons(plan);
    if (plan->rank == 0) {
        if (owner == 0)
            copy_own_chunk(copy, column, lanes, count, copy->bytes);
        else if (copy->is_saving)
            bpar_receive(owner, copy->bytes, bytes);
        else
            bpar_send(owner, copy->bytes, bytes);
        copy->bytes += bytes;
    } else if (plan->rank == owner) {
        if (!copy->is_saving)
            bpar_receive(0, copy->in_transit, bytes);
        copy_own_chunk(copy, column, lanes, count, copy->in_transit);
        if (copy->is_saving)
            bpar_send(0, copy->in_transit, bytes);
    }
}

static void copy_state(Copy copy)
{
    const RnnPlan *plan = copy.plan;
    g_autofree int8_t *in_transit = ZEROED_NEW(int8_t, RNN_CHUNK *layer_neurons(plan));
    copy.in_transit = in_transit;
    for (int layer = 0; layer < RNN_LAYERS && plan->rank == 0; layer++)
        for (int age = 0; age < plan->refractory; age++)
            copy_spikes(&copy, layer, age);
    for (int layer = 0; layer < rnn_kept_layers(plan); layer++)
        for (int chunk = 0, own = 0; chunk < plan->chunks; chunk++) {
            if (plan->owners[chunk] >= 0)
                copy_chunk(&copy, chunk, copy.state->counters[layer] + own * RNN_CHUNK);
            own += plan->owners[chunk] == plan->rank;
        }
}

// ---- Saving and restoring ----

GBytes *rnn_snapshot_save(const RnnPlan *plan, const RnnState *state, uint64_t design_hash)
{
    Header header = to_or_from_little_endian(
        (Header){VERSION, design_hash, plan->is_delay_line, (uint64_t)state->tick});
    size_t size = plan->rank == 0 ? sizeof header + spike_bytes(plan) + counter_bytes(plan) : 0;
    int8_t *bytes = ZEROED_NEW(int8_t, MAX(size, sizeof header));
    memcpy(bytes, &header, sizeof header);
    copy_state((Copy){plan, state, .is_saving = true, .bytes = bytes + sizeof header});
    return g_bytes_new_take(bytes, size);
}

typedef enum { SOUND, DAMAGED, NEWER, FOREIGN } Finding;

typedef struct {
    int64_t finding, tick;
} Verdict;

static Verdict examine(const RnnPlan *plan, uint64_t design_hash, const int8_t *bytes, size_t size)
{
    Header header;
    if (size < sizeof header)
        return (Verdict){DAMAGED, 0};
    memcpy(&header, bytes, sizeof header);
    header = to_or_from_little_endian(header);
    if (header.version != VERSION)
        return (Verdict){header.version > VERSION ? NEWER : DAMAGED, 0};
    if (header.design_hash != design_hash || header.is_delay_line != plan->is_delay_line)
        return (Verdict){FOREIGN, 0};
    size_t counters = sizeof header + spike_bytes(plan);
    bool is_sound = size == counters + counter_bytes(plan) && header.tick < INT64_MAX / 2;
    for (size_t i = counters; i < size; i++)
        is_sound &= abs(bytes[i]) <= plan->bound;
    return (Verdict){is_sound ? SOUND : DAMAGED, (int64_t)header.tick};
}

static void share(const RnnPlan *plan, void *data, size_t bytes)
{
    if (plan->ranks > 1)
        bpar_broadcast(0, data, (long)bytes);
}

bool rnn_snapshot_restore(const RnnPlan *plan, RnnState *state, uint64_t design_hash, GBytes *saved,
                          GError **error)
{
    static const char *const causes[] = {[DAMAGED] = "is damaged",
                                         [NEWER] = "comes from a later version of bpar",
                                         [FOREIGN] = "has another design"};
    Verdict verdict = {0};
    Copy copy = {.plan = plan, .state = state};
    if (plan->rank == 0) {
        size_t size;
        copy.bytes = (int8_t *)g_bytes_get_data(saved, &size);
        verdict = examine(plan, design_hash, copy.bytes, size);
        copy.bytes += verdict.finding == SOUND ? sizeof(Header) : 0;
    }
    share(plan, &verdict, sizeof verdict);
    if (verdict.finding != SOUND)
        return fail(error, "the saved network %s", causes[verdict.finding]);
    state->tick = verdict.tick;
    memset(state->spikes, 0, sizeof(uint32_t) * rnn_spike_words(plan));
    copy_state(copy);
    share(plan, state->spikes, sizeof(uint32_t) * rnn_spike_words(plan));
    return true;
}
