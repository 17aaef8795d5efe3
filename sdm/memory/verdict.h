// How sure a read is.
#pragma once

#include "sdm/model/evidence.h"
#include "sdm/model/model.h"

// What the guesses of a memory are held to, until its next write.
typedef struct {
    const Geometry *geometry;
    bool knows_addresses; // every value was written at its own
    float least_share;    // of a cue's cells, that a match is in
    float fair_share;     // a vector's part of a cell's count, if the others were spread evenly
    float scatter;        // about its standard deviation from cell to cell, as a part of it
} Standard;

Standard sdm_standard(const Geometry *geometry, const History *history);

// The ones of a cue, and how many of them a guess has.
typedef struct {
    int cue, shared;
} Overlap;

// That the guess is exactly a stored vector, and one that was written at an address near the cue.
// `first` is the guess from the cue's own cells, and `guess` the same or one from a later reading.
float sdm_confidence(const Standard *standard, Overlap overlap, const Guess *first,
                     const Guess *guess);
