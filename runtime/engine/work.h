// A chain with its schedule and its values: all that a rank needs to run it.
#pragma once

#include "schedule/schedule.h"

enum { BPAR_UNTOUCHED = -1, BPAR_COPIED = -2 };

// The base of one of a nest's arrays.
typedef struct {
    // The slot, or BPAR_UNTOUCHED, or BPAR_COPIED for an array that travels with the values.
    int slot, is_table;
    long host;    // the address on the host
    long address; // among the allocation's addresses, or the offset among the values
} bpar_argument;

typedef struct {
    long values, first_argument;
} bpar_binding;

typedef BPAR_VECTOR(char) bpar_bytes;

// What differs between launches of one pattern.
typedef struct {
    BPAR_VECTOR(bpar_binding) bindings; // by step
    BPAR_VECTOR(bpar_argument) arguments;
    bpar_bytes values;
} bpar_inputs;

typedef struct {
    bpar_chain chain;
    bpar_schedule schedule;
    bpar_inputs inputs;
    // The encoded chain and schedule, which identify a plan.
    const void *key;
    long key_bytes;
} bpar_work;

// Appends bytes, and zeros up to malloc's alignment. Returns where they start.
long bpar_bytes_append(bpar_bytes *buffer, const void *data, long bytes);

void bpar_encode_chain(bpar_bytes *buffer, const bpar_chain *chain);
void bpar_encode_work(bpar_bytes *buffer, const bpar_chain *chain, const bpar_schedule *schedule,
                      const bpar_inputs *inputs);
// The result points into the encoded bytes.
bpar_work bpar_decode_work(const char *encoded);
