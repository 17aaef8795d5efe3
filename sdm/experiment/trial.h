// The experiment of Vdovychenko and Tulchinsky: write random vectors in batches, and after each
// read those written so far.
#pragma once

#include "sdm/experiment/workload.h"

typedef struct {
    const char *name;
    bpar_sdm_decoder decoder;
    long sample; // the most reads of one kind after a step
} NamedDecoder;

typedef struct {
    bpar_sdm *memory; // empty
    bool leads;       // on rank 0
    Workload *workload;
    long stored;
    int steps;
    bool has_other_values;
    const GArray *decoders; // of NamedDecoder
} Trial;

// For one load, decoder and kind of cue.
typedef struct {
    long stored;
    const char *decoder;
    Role cue;
    long reads;
    long recalled;              // found, and exact
    long mistaken;              // found, and not what was written there
    long guessed;               // the best guess is exact, found or not
    long false_ones, lost_ones; // in the best guesses
} Score;

// Collective. Appends a Score for each step, in it for each decoder, and in that for each kind of
// cue. Only rank 0's are filled in.
bool trial_run(const Trial *trial, GArray *scores, bpar_sdm_error *error);
