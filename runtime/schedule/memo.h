// A small cache of what was worked out from some bytes and from some coherence states.
//
// States are compared by address, so a look-up costs nothing that grows with the number of ranks.
// The memo keeps its states alive, which makes any later change to one produce a copy.
#pragma once

#include "planner/coherence.h"

enum { BPAR_MEMO_ENTRIES = 16 };

// A state may be NULL.
typedef struct {
    const void *bytes;
    long byte_count;
    bpar_coherence *const *states;
    long state_count;
} bpar_memo_key;

typedef struct {
    bpar_memo_key key;
    void *value;
} bpar_memo_entry;

typedef struct {
    void (*release)(void *value);
    int count;
    bpar_memo_entry entries[BPAR_MEMO_ENTRIES]; // most recently used first
} bpar_memo;

// NULL if it is not there.
void *bpar_memo_find(bpar_memo *memo, const bpar_memo_key *key);
// Copies the key, and takes the value. The least recently used entry may go.
void bpar_memo_store(bpar_memo *memo, const bpar_memo_key *key, void *value);
// Swaps *holder for an equal state from the keys, if there is one. A loop's states then recur.
// Of several such states in a key, that of `slot` is preferred.
void bpar_memo_unify(const bpar_memo *memo, long slot, bpar_coherence **holder);
void bpar_memo_clear(bpar_memo *memo);
