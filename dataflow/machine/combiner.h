// Adds up addends where they are made, so that a sum costs the matcher and the network one token
// from each rank, and not one for each addend. Node code finds a partial sum by itself, through
// buran_combine; this starts them, and sends them on.
#pragma once

#include "match/token.h"

typedef struct {
    Token model;                        // all of its addends' tokens but the datum and the count
    uint32_t *slot_of, count, capacity; // of the sums in the row
    bool listed;                        // in `active`
} SumTable;

typedef struct {
    BuranPartials *partials; // for each node, as are the tables
    SumTable *tables;
    int node_count;
    int *active, active_count; // the nodes that may have partial sums
    void (*send)(void *context, const Token *token);
    void *context;
} Combiner;

// `send` must not add.
void buran_combiner_init(Combiner *combiner, int node_count, void (*send)(void *, const Token *),
                         void *context);
void buran_combiner_clear(Combiner *combiner);

// Starts a partial sum with an addend that buran_combine did not take.
void buran_combiner_add(Combiner *combiner, const Token *addend);
// Sends all the partial sums. False if there were none.
bool buran_combiner_flush(Combiner *combiner);
