// What runs a network's ticks: the processor, or a device that holds a copy of the arrays.
//
// Tick t, in phase t % phases, is a pass into layer 0 from layer 1's spikes of tick t - 1, then a
// pass into layer 1 from layer 0's spikes of tick t. In a pass:
//
// 1. Each target sums the weights from the spiking sources, and fires if it is not refractory and
//    the sum is above the threshold.
// 2. The input field is an exception. A channel's guess is the first window of the greatest sum
//    among the phase's neurons. Just the windows of the codes fire, or of the guesses for codes
//    that are unknown.
// 3. When learning, the counters of each spiking source rise by 1 towards targets that fire, except
//    those of an unknown code. They fall by 1 towards refractory targets, and towards the neurons
//    of a guess that do not fire. They stay within the bound.
//
// After learning tick t, if t + 1 is a multiple of forget_every, near counters step towards the
// bound and the others towards zero.
//
// For a delay line, a tick sums and learns only the synapses into the phase's channel neurons.
// Counters towards the rest of those chunks are never read, except that those towards another
// phase's channel neurons must stay as they are.
#pragma once

#include "forecast/network/ring.h"
#include "forecast/network/state.h"

// It borrows a plan, a state and a ring for its life.
typedef struct RnnBackend RnnBackend;
struct RnnBackend {
    // Collective. Runs from tick state->tick on, which the caller advances. The codes are valid.
    // Unless it `learns`, it leaves the spikes and counters as they were.
    bool (*run)(RnnBackend *backend, const bpar_rnn_ticks *ticks, bool learns, GError **error);
    // These copy spikes and counters to and from the state. NULL if it works on the state itself.
    bool (*download)(RnnBackend *backend, GError **error);
    bool (*upload)(RnnBackend *backend, GError **error);
    void (*free)(RnnBackend *backend);
};

RnnBackend *rnn_cpu_backend_new(const RnnPlan *plan, RnnState *state, RnnRing *ring);
