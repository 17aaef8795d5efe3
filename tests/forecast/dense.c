#include "forecast/dense.h"

#include <math.h>
#include <string.h>

typedef enum { IDLE, FIRING, FIRING_ON_A_GUESS, REFRACTORY } Mark;

// ---- Synapses ----

static void locate(const bpar_rnn_design *design, int neuron, int shift, int *x, int *y)
{
    int area = design->field_width * design->field_height;
    int field = neuron / area + shift, row = field / design->columns;
    int column = row % 2 ? design->columns - 1 - field % design->columns : field % design->columns;
    *x = column * design->field_width + neuron % area % design->field_width;
    *y = row * design->field_height + neuron % area / design->field_width;
}

static double distance(const bpar_rnn_design *design, int layer, int target, int source)
{
    int target_x, target_y, source_x, source_y;
    locate(design, target, 0, &target_x, &target_y);
    locate(design, source, layer == 0, &source_x, &source_y);
    return hypot(target_x - source_x, target_y - source_y);
}

static double scale_of_beta(const bpar_rnn_design *design, int neurons)
{
    double scale = 1 << 20;
    while (round(scale / (1 + design->alpha)) > 32767 ||
           127 * (scale + neurons * round(scale / (1 + design->alpha))) >= 0x1p31)
        scale /= 2;
    return scale;
}

static void connect_layer(Dense *dense, int layer, double scale)
{
    const bpar_rnn_design *design = &dense->design;
    size_t n = dense->neurons;
    dense->betas[layer] = g_new(int32_t, n *n);
    dense->counters[layer] = g_new(int8_t, n *n);
    dense->spikes[layer] = g_new0(bool, n);
    dense->rest[layer] = g_new0(int, n);
    for (int target = 0; target < dense->neurons; target++)
        for (int source = 0; source < dense->neurons; source++) {
            double r = distance(design, layer, target, source);
            dense->betas[layer][target * n + source] =
                (int32_t)round(scale / (1 + design->alpha * pow(r, 1 / design->h)));
            dense->counters[layer][target * n + source] = (int8_t)(r == 0 ? design->bound : 0);
        }
}

Dense *dense_new(const bpar_rnn_design *design)
{
    Dense *dense = g_new0(Dense, 1);
    dense->design = *design;
    dense->neurons = design->fields * design->field_width * design->field_height;
    for (int i = 0; i < design->channels; i++)
        dense->channel_neurons += design->inputs[i].codes + design->inputs[i].width - 1;
    for (int g = -design->bound; g <= design->bound; g++) {
        double fall = exp(-design->gamma * g);
        dense->gains[g + 63] = (int)round(127 * (1 - fall) / (1 + fall));
    }
    double scale = scale_of_beta(design, dense->neurons);
    dense->threshold = design->threshold * 127 * scale;
    for (int layer = 0; layer < 2; layer++)
        connect_layer(dense, layer, scale);
    return dense;
}

void dense_free(Dense *dense)
{
    for (int layer = 0; layer < 2; layer++) {
        g_free(dense->betas[layer]);
        g_free(dense->counters[layer]);
        g_free(dense->spikes[layer]);
        g_free(dense->rest[layer]);
    }
    g_free(dense);
}

// ---- A pass ----

static void sum_and_fire(const Dense *dense, int layer, long *potentials, Mark *marks)
{
    size_t n = dense->neurons;
    const bool *spikes = dense->spikes[1 - layer];
    for (size_t target = 0; target < n; target++) {
        const int8_t *counters = dense->counters[layer] + target * n;
        const int32_t *betas = dense->betas[layer] + target * n;
        long sum = 0;
        marks[target] = REFRACTORY;
        if (dense->rest[layer][target] > 0)
            continue;
        for (size_t source = 0; source < n; source++)
            if (spikes[source])
                sum += (long)dense->gains[counters[source] + 63] * betas[source];
        potentials[target] = sum;
        marks[target] = (double)sum > dense->threshold ? FIRING : IDLE;
    }
}

static int guess_code(const long *potentials, bpar_rnn_input input)
{
    int best = 0;
    long best_sum = LONG_MIN;
    for (int code = 0; code < input.codes; code++) {
        long sum = 0;
        for (int k = 0; k < input.width; k++)
            sum += potentials[code + k];
        if (sum > best_sum) {
            best = code;
            best_sum = sum;
        }
    }
    return best;
}

static void mark_window(Mark *marks, int width, Mark mark)
{
    for (int k = 0; k < width; k++)
        marks[k] = mark;
}

static void impose_input(const Dense *dense, const bpar_rnn_ticks *ticks, long row,
                         const long *potentials, Mark *marks)
{
    const bpar_rnn_design *design = &dense->design;
    int area = design->field_width * design->field_height, phases = design->refractory + 1;
    int first = (int)(dense->tick % phases) * (area / phases);
    for (int neuron = 0; neuron < area; neuron++)
        marks[neuron] = marks[neuron] == FIRING ? IDLE : marks[neuron];
    for (int k = 0; k < dense->channel_neurons; k++)
        ticks->potentials[row * dense->channel_neurons + k] = (int32_t)potentials[first + k];
    for (int i = 0; i < design->channels + design->clocks; i++) {
        bpar_rnn_input input = design->inputs[i];
        int code = ticks->codes[row * (design->channels + design->clocks) + i];
        if (i < design->channels) {
            int guess = guess_code(potentials + first, input);
            ticks->guesses[row * design->channels + i] = (int16_t)guess;
            mark_window(marks + first + guess, input.width,
                        code == BPAR_RNN_UNKNOWN ? FIRING_ON_A_GUESS : REFRACTORY);
        }
        if (code != BPAR_RNN_UNKNOWN)
            mark_window(marks + first + code, input.width, FIRING);
        first += input.codes + input.width - 1;
    }
}

static void update_counters(Dense *dense, int layer, const Mark *marks)
{
    size_t n = dense->neurons;
    int bound = dense->design.bound;
    const bool *spikes = dense->spikes[1 - layer];
    for (size_t source = 0; source < n; source++)
        for (size_t target = 0; target < n && spikes[source]; target++) {
            int8_t *counter = &dense->counters[layer][target * n + source];
            if (marks[target] == FIRING && *counter < bound)
                ++*counter;
            else if (marks[target] == REFRACTORY && *counter > -bound)
                --*counter;
        }
}

static void settle(Dense *dense, int layer, const Mark *marks)
{
    for (int neuron = 0; neuron < dense->neurons; neuron++) {
        dense->rest[layer][neuron] -= dense->rest[layer][neuron] > 0;
        dense->spikes[layer][neuron] =
            marks[neuron] == FIRING || marks[neuron] == FIRING_ON_A_GUESS;
        if (dense->spikes[1 - layer][neuron])
            dense->rest[1 - layer][neuron] = dense->design.refractory;
        dense->spikes[1 - layer][neuron] = false;
    }
}

// ---- Ticks ----

static void forget(Dense *dense, int layer)
{
    for (int target = 0; target < dense->neurons; target++)
        for (int source = 0; source < dense->neurons; source++) {
            int8_t *counter = &dense->counters[layer][(size_t)target * dense->neurons + source];
            bool is_near = distance(&dense->design, layer, target, source) == 0;
            int start = is_near ? dense->design.bound : 0;
            *counter = (int8_t)(*counter + (*counter < start) - (*counter > start));
        }
}

static void run(Dense *dense, const bpar_rnn_ticks *ticks, bool learns)
{
    g_autofree long *potentials = g_new0(long, dense->neurons);
    g_autofree Mark *marks = g_new0(Mark, dense->neurons);
    int forget_every = learns ? dense->design.forget_every : 0;
    for (long row = 0; row < ticks->count; row++, dense->tick++)
        for (int layer = 0; layer < 2; layer++) {
            sum_and_fire(dense, layer, potentials, marks);
            if (layer == 0)
                impose_input(dense, ticks, row, potentials, marks);
            if (learns)
                update_counters(dense, layer, marks);
            settle(dense, layer, marks);
            if (forget_every > 0 && (dense->tick + 1) % forget_every == 0)
                forget(dense, layer);
        }
}

void dense_learn(Dense *dense, const bpar_rnn_ticks *ticks)
{
    run(dense, ticks, true);
}

void dense_forecast(Dense *dense, const bpar_rnn_ticks *ticks)
{
    Dense copy = *dense;
    for (int layer = 0; layer < 2; layer++) {
        copy.spikes[layer] = g_memdup2(dense->spikes[layer], sizeof(bool) * dense->neurons);
        copy.rest[layer] = g_memdup2(dense->rest[layer], sizeof(int) * dense->neurons);
    }
    run(&copy, ticks, false);
    for (int layer = 0; layer < 2; layer++) {
        g_free(copy.spikes[layer]);
        g_free(copy.rest[layer]);
    }
}
