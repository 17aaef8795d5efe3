// The actions that precede a stretch of serial code, as C text.
#pragma once

#include "host/effects.h"

typedef struct {
    GPtrArray *actions; // char: expressions, in order
    // The active calls that must be followed by `again`, the same acquires as one expression.
    GPtrArray *interrupting;
    const char *again;
    GPtrArray *aware_calls; // Expr: active calls that may leave data on other ranks
} Prelude;

typedef struct {
    bool is_whole;       // no launch within may leave data behind
    bool hides_lifetime; // memory that kernels may touch dies within, without a bracket
    bool is_idle;        // nothing can be live yet
} Circumstances;

Prelude prelude_of(Program *program, Facts *function, Stretch stretch, Circumstances circumstances);
// Whether the function must find out who called it.
bool needs_frame(const Program *program, const Facts *function);
// Expressions joined by commas.
const char *join_actions(Unit *unit, GPtrArray *actions);
