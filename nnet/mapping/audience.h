// For each neuron, the parts that read its value. A value is sent to a part once, however many of
// that part's neurons read it.
#pragma once

#include "mapping/mapping.h"

typedef struct {
    int words; // for each neuron
    uint64_t *bits;
} Audiences;

Audiences audiences_of(const Network *network, const Mapping *mapping);
void audiences_clear(Audiences *audiences);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Audiences, audiences_clear)

static inline uint64_t *audience_word(const Audiences *audiences, int neuron, int part)
{
    return audiences->bits + (long)neuron * audiences->words + part / 64;
}

static inline void audience_add(Audiences *audiences, int neuron, int part)
{
    *audience_word(audiences, neuron, part) |= UINT64_C(1) << part % 64;
}

static inline bool audience_has(const Audiences *audiences, int neuron, int part)
{
    return *audience_word(audiences, neuron, part) >> part % 64 & 1;
}

// The neuron's first reader after the part `after`, or -1. Start with -1.
int audience_next(const Audiences *audiences, int neuron, int after);
