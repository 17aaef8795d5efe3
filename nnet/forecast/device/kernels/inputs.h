// What the neurons of the input field do, once the channels' potentials are known.
#pragma once

#include "forecast/device/kernels/net.h"

// A neuron of the phase's inputs. Neurons are counted from the start of the phase.
typedef struct {
    int neuron;
    int index, first, codes, width; // of its input
    int code;                       // at this tick
} Input;

static inline Input input_at(const Net *net, int neuron)
{
    GLOBAL const int32_t *fields = net->tables + net->shape.inputs + neuron * INPUT_FIELDS;
    Input input = {neuron,
                   fields[INPUT_INDEX],
                   fields[INPUT_FIRST],
                   fields[INPUT_CODES],
                   fields[INPUT_WIDTH],
                   net->codes[net->shape.row * net->shape.input_count + fields[INPUT_INDEX]]};
    return input;
}

static inline int32_t channel_potential(const Net *net, int neuron, SHARED const Bench *bench)
{
    return net->streams ? bench->potentials[neuron]
                        : net->input_potentials[phase_start(net) + neuron];
}

// For a clock, that is its code.
static inline int guess_of(const Net *net, const Input *input, SHARED const Bench *bench)
{
    if (input->index >= net->shape.channels)
        return input->code;
    int best = 0;
    int64_t lead = 0; // of the window at `code` over the best
#pragma unroll 4
    for (int code = 1; code < input->codes; code++) {
        lead += (int64_t)channel_potential(net, input->first + code + input->width - 1, bench) -
                channel_potential(net, input->first + code - 1, bench);
        best = lead > 0 ? code : best;
        lead = MIN(lead, 0);
    }
    return best;
}

static inline bool is_in_window(const Input *input, int code)
{
    return (uint32_t)(input->neuron - input->first - code) < (uint32_t)input->width;
}

// The step of the counters into a neuron whose code is known.
static inline int input_step(const Input *input, int guess)
{
    return is_in_window(input, input->code) ? 1 : -is_in_window(input, guess);
}

// One lane calls this for each neuron of a channel.
static inline void report_guess(const Net *net, const Input *input, int guess,
                                SHARED const Bench *bench)
{
    int64_t row = net->shape.row;
    if (net->guesses && input->neuron == input->first)
        net->guesses[row * net->shape.channels + input->index] = (int16_t)guess;
    if (net->potentials)
        net->potentials[row * net->shape.channel_neurons + input->neuron] =
            channel_potential(net, input->neuron, bench);
}

// Adds the input field's spikes to the bench's words from `turn` on, if they are wanted.
static inline void fire_inputs(const Net *net, int turn, bool are_wanted, SHARED Bench *bench)
{
    FOR_LANES (neuron, are_wanted ? net->shape.input_neurons : 0, TICK_LANES) {
        Input input = input_at(net, neuron);
        uint32_t place = phase_start(net) + neuron;
        if (is_in_window(&input, input.code < 0 ? guess_of(net, &input, bench) : input.code))
            fetch_or(&bench->words[turn + place / RNN_CHUNK], 1U << place % RNN_CHUNK);
    }
    synchronise();
}
