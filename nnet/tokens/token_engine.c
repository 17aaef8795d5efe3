#include "tokens/token_engine.h"

#include "common/memory.h"
#include "common/team.h"
#include "engine/readout.h"
#include "tokens/program.h"

#include <buran.h>

#include <string.h>

enum { MOST_BATCH_NEURONS = 1 << 18 };

struct TokenEngine {
    const Network *network;
    const Mapping *mapping;
    BuranProgram *program;
    BuranMachine *machine;
    BuranTarget weight, signal, addend, finalizer;
    int *kinds;        // by layer
    int *fan_outs;     // by source, so from -neuron_count on
    bool *is_reported; // by neuron: an output, or read through feedback
    double *values;    // by sample and neuron, for the inputs and what is reported
    Results results;
};

long token_engine_batch(const Network *network)
{
    return CLAMP(MOST_BATCH_NEURONS / network->neuron_count, 1, MOST_TOKEN_SAMPLES);
}

// ---- All ranks ----

// Rank 0 gives the text.
static BuranProgram *compile(const char *own_text, GError **error)
{
    long bytes = own_text ? (long)strlen(own_text) + 1 : 0;
    team_start_runtime();
    team_share(&bytes, sizeof bytes);
    g_autofree char *text = own_text ? g_strdup(own_text) : g_malloc(bytes);
    team_share(text, bytes);
    return buran_compile("the network's program", text, NULL, error);
}

// Rank 0 says whether another run follows. It must do so before it feeds that run's tokens.
static bool agree_to_run(bool runs)
{
    team_share(&runs, sizeof runs);
    return runs;
}

void token_engine_serve(void)
{
    g_autoptr(BuranProgram) program = compile(NULL, NULL);
    g_autoptr(BuranMachine) machine = program ? buran_machine_new(program, 0) : NULL;
    while (machine && agree_to_run(false)) {
        g_autoptr(GError) reported_by_rank_0 = NULL;
        buran_run(machine, &reported_by_rank_0);
    }
}

// ---- Tokens ----

static void send_weight(const TokenEngine *engine, int source, int target, float weight)
{
    const Part *owners = engine->mapping->owners;
    buran_send(engine->machine, &(BuranToken){engine->weight,
                                              {0, (uint32_t)source, owners[source_neuron(source)],
                                               target, owners[target]},
                                              .masked = 1 << 0 | 1 << 3 | 1 << 4,
                                              .multiplicity = BURAN_INFINITE,
                                              .real = weight});
}

static void send_signal(const TokenEngine *engine, long sample, int source, double value)
{
    int core = engine->mapping->owners[source_neuron(source)];
    buran_send(engine->machine, &(BuranToken){engine->signal,
                                              {sample, (uint32_t)source, core},
                                              .multiplicity = engine->fan_outs[source],
                                              .real = value});
}

// A sum needs an addend, so a neuron with no sources is given a zero.
static void send_finalizers(const TokenEngine *engine, long sample, int index)
{
    const Layer *layer = network_layer(engine->network, index);
    for (int i = 0, neuron = layer->first; i < layer->count; i++, neuron++) {
        int fan_in = layer_connections(layer, i).count, core = engine->mapping->owners[neuron];
        buran_send(engine->machine,
                   &(BuranToken){engine->finalizer,
                                 {sample, neuron, core, engine->fan_outs[neuron],
                                  engine->kinds[index], engine->is_reported[neuron]},
                                 .masked = 1 << 3 | 1 << 4 | 1 << 5,
                                 .multiplicity = MAX(fan_in, 1),
                                 .real = layer->skips_zero_sums ? 0 : layer->bias[i]});
        if (fan_in == 0)
            buran_send(engine->machine,
                       &(BuranToken){engine->addend, {sample, neuron, core}, .multiplicity = 1});
    }
}

// ---- Starting ----

static bool find_targets(TokenEngine *engine, GError **error)
{
    const BuranProgram *program = engine->program;
    return buran_find_target(program, "Multiply.weight", &engine->weight, error) &&
           buran_find_target(program, "Multiply.signal", &engine->signal, error) &&
           buran_find_target(program, "<fsum> Activate.x", &engine->addend, error) &&
           buran_find_target(program, "<fsum> Activate", &engine->finalizer, error);
}

static bool load_weights(TokenEngine *engine, GError **error)
{
    const Network *network = engine->network;
    agree_to_run(true);
    for (int index = 1; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        for (int i = 0; i < layer->count; i++) {
            Connections row = layer_connections(layer, i);
            for (int k = 0; k < row.count; k++) {
                engine->fan_outs[row.sources[k]]++;
                engine->is_reported[source_neuron(row.sources[k])] |= row.sources[k] < 0;
                send_weight(engine, row.sources[k], layer->first + i, row.weights[k]);
            }
        }
    }
    for (int i = 0; i < network->output_count; i++)
        engine->is_reported[network->outputs[i]] = true;
    return buran_run(engine->machine, error);
}

TokenEngine *token_engine_new(const Network *network, const Mapping *mapping, GError **error)
{
    long neurons = network->neuron_count, batch = token_engine_batch(network);
    g_autoptr(TokenEngine) engine = g_new(TokenEngine, 1);
    *engine = (TokenEngine){.network = network,
                            .mapping = mapping,
                            .kinds = ZEROED_NEW(int, network_layer_count(network)),
                            .fan_outs = ZEROED_NEW(int, 2 * neurons) + neurons,
                            .is_reported = ZEROED_NEW(bool, neurons),
                            .values = ZEROED_NEW(double, batch *neurons),
                            .results = results_new(batch, network->output_count)};
    g_autofree char *text = program_text(network, engine->kinds);
    if (!(engine->program = compile(text, error)))
        return NULL;
    engine->machine = buran_machine_new(engine->program, 0);
    return find_targets(engine, error) && load_weights(engine, error) ? g_steal_pointer(&engine)
                                                                      : NULL;
}

void token_engine_free(TokenEngine *engine)
{
    if (engine->machine)
        agree_to_run(false);
    g_clear_pointer(&engine->machine, buran_machine_free);
    g_clear_pointer(&engine->program, buran_program_free);
    g_free(engine->kinds);
    g_free(engine->fan_outs - engine->network->neuron_count);
    g_free(engine->is_reported);
    g_free(engine->values);
    results_clear(&engine->results);
    g_free(engine);
}

// ---- Running ----

// With feedback there is one sample to a run, so `values` still holds the cycle before.
static void feed_sample(TokenEngine *engine, const Rows *inputs, long sample)
{
    const Network *network = engine->network;
    double *values = engine->values + sample * network->neuron_count;
    for (int index = 1; index < network_layer_count(network); index++)
        send_finalizers(engine, sample, index);
    for (int neuron = 0; network->has_feedback && neuron < network->neuron_count; neuron++)
        send_signal(engine, sample, ~neuron, values[neuron]);
    g_autofree float *row = ZEROED_NEW(float, network->input_count + 1);
    rows_scatter(inputs, sample, row, 1);
    for (int neuron = 0; neuron < network->input_count; neuron++)
        send_signal(engine, sample, neuron, values[neuron] = row[neuron]);
}

static void store_outputs(TokenEngine *engine, long count)
{
    const Network *network = engine->network;
    Results *results = &engine->results;
    for (BuranResult token; buran_next_result(engine->machine, &token);)
        engine->values[token.fields[0] * network->neuron_count + token.fields[1]] = token.real;
    for (long sample = 0; sample < count; sample++) {
        results->places[results->stored] = results->stored;
        float *row = results_row(results, results->stored++);
        for (int i = 0; i < network->output_count; i++)
            row[i] = (float)engine->values[sample * network->neuron_count + network->outputs[i]];
        readout_apply(network->readout, kernels_at(kernels_level()), row, network->output_count);
    }
}

const Results *token_engine_run(TokenEngine *engine, const Rows *inputs, GError **error)
{
    long together = engine->network->has_feedback ? 1 : inputs->count;
    engine->results.stored = 0;
    for (long first = 0; first < inputs->count; first += together) {
        Rows rows = rows_slice(inputs, first, together);
        agree_to_run(true);
        for (long sample = 0; sample < together; sample++)
            feed_sample(engine, &rows, sample);
        if (!buran_run(engine->machine, error))
            return NULL;
        store_outputs(engine, together);
    }
    return &engine->results;
}
