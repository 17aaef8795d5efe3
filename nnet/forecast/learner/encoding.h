// A channel's values as the network's codes, and back.
#pragma once

#include "forecast/learner/archive.h"
#include "forecast/statistics/study.h"

#include <bpar/rnn.h>

enum { MOST_CODES = 256, ENCODING_MEMORY = 1024 };

// What stays fixed for a network's life.
typedef struct {
    enum {
        CODED_AS_SYMBOLS, // one neuron for each distinct value
        CODED_AS_RANKS,   // overlapping neurons for the quantiles of the recent values
        CODED_AS_CHANGES, // the same, for how far a value is from a moving level
    } kind;
    int codes;
    long level_steps;           // over which the level moves
    double symbols[MOST_CODES]; // ascending
} Coding;

Coding coding_for(const Study *study);
bool coding_equal(const Coding *a, const Coding *b);
bpar_rnn_input coding_input(const Coding *coding);
void coding_archive(Coding *coding, Archive *archive);

// What follows the series as it drifts.
typedef struct {
    const Coding *coding;
    double level;
    long taken;                     // values so far
    double recent[ENCODING_MEMORY]; // a ring of them, less the level
    double middles[MOST_CODES];     // what each code decodes to
    double edges[MOST_CODES];       // the greatest value of each code but the last
} Encoder;

// Borrows the coding. The first quantiles come from the start of the values that are to follow.
void encoder_init(Encoder *encoder, const Coding *coding, Values coming);
// BPAR_RNN_UNKNOWN for NAN.
int16_t encoder_take(Encoder *encoder, double value);
// Turns the potentials of the channel's neurons, `stride` apart from step to step, into values.
void encoder_decode(const Encoder *encoder, const int32_t *potentials, long stride, long horizon,
                    double *forecast);
void encoder_archive(Encoder *encoder, Archive *archive);
