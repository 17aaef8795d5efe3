// Inference as tokens on the Buran dataflow machine, with a rank for each core. Rank 0 is the
// host: it feeds the tokens, and carries feedback from one cycle to the next.
#pragma once

#include "mapping/mapping.h"
#include "model/rows.h"

typedef struct TokenEngine TokenEngine;

// The most rows that a run may be given.
long token_engine_batch(const Network *network);

// Borrows the network and the mapping, which has a part for each rank.
TokenEngine *token_engine_new(const Network *network, const Mapping *mapping, GError **error);
// The results last until the next run. After an error, the engine can only be freed.
const Results *token_engine_run(TokenEngine *engine, const Rows *inputs, GError **error);
void token_engine_free(TokenEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TokenEngine, token_engine_free)

// What the other ranks call meanwhile. Returns when rank 0 has freed its engine, or has none.
void token_engine_serve(void);
