// A two-layer spiking network that learns as it runs. docs/forecast-network.md has the model.
//
// Each tick takes one code for each input, and guesses each channel's code from the ticks before.
// All sums are exact integers, so results do not depend on the processor or the number of ranks.
#pragma once

#include <bpar/device.h>

#include <glib.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Code c of an input fires its neurons c .. c + width - 1.
typedef struct {
    int codes, width;
} bpar_rnn_input;

typedef struct {
    // Fields lie on a serpentine path over a grid that is `columns` fields wide.
    int fields, columns, field_width, field_height;

    // A synapse weighs tanh(gamma * g / 2) / (1 + alpha * r^(1 / h)), for a counter g within
    // +-bound and a distance r.
    double gamma, alpha, h, threshold;
    int bound;
    int refractory;   // ticks
    int forget_every; // ticks between steps of each counter towards its start; 0 for never

    // Channels come first, and are guessed. Clocks follow, and are always known.
    int channels, clocks;
    const bpar_rnn_input *inputs;

    bool keeps_all_synapses; // even those that provably cannot change a guess
    bool is_distributed;     // over the runtime's ranks; all calls on it are then collective

    // Runs so many independent networks in step; 0 means 1. On a device they share each launch.
    int series;
    bpar_device device;
} bpar_rnn_design;

// The usual geometry and constants. Borrows `inputs`.
bpar_rnn_design bpar_rnn_defaults(int channels, int clocks, const bpar_rnn_input *inputs);
// Raises field_height until the inputs fit, and alpha until the fields are a pure delay line.
void bpar_rnn_fit(bpar_rnn_design *design);

typedef struct bpar_rnn bpar_rnn;

// Copies the design, which is the same on all ranks. NULL if it is not valid, or if its device is
// missing or too small. Once a device has failed, all later calls on the network fail.
bpar_rnn *bpar_rnn_new(const bpar_rnn_design *design, GError **error);
void bpar_rnn_free(bpar_rnn *rnn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bpar_rnn, bpar_rnn_free)

// In place of a channel's code: its guess fires, and nothing is learned about it.
enum { BPAR_RNN_UNKNOWN = -1 };

// With several series, each array has all of the first's ticks, then all of the second's, and so
// on.
typedef struct {
    long count;
    const int16_t *codes; // [count][channels + clocks], the same on all ranks
    int16_t *guesses;     // [count][channels], or NULL
    int32_t *potentials;  // [count][bpar_rnn_channel_neurons], behind the guesses, or NULL
} bpar_rnn_ticks;

// The channels' neurons: the sum of codes + width - 1.
int bpar_rnn_channel_neurons(const bpar_rnn *rnn);

// Runs the ticks and learns from them. False for a code that is out of range. If it is asked for no
// guesses or potentials, a device may still be working, and its failure shows in a later call.
bool bpar_rnn_learn(bpar_rnn *rnn, const bpar_rnn_ticks *ticks, GError **error);
// Runs the ticks without learning, then returns to the state before them.
bool bpar_rnn_forecast(bpar_rnn *rnn, const bpar_rnn_ticks *ticks, GError **error);

// The whole state, in a versioned form that suits any number of ranks. Rank 0 gets it, and the
// others get no bytes. NULL on failure.
GBytes *bpar_rnn_save(bpar_rnn *rnn, GError **error);
// Takes what a network of the same design saved. Only rank 0's `saved` is read.
bool bpar_rnn_restore(bpar_rnn *rnn, GBytes *saved, GError **error);
