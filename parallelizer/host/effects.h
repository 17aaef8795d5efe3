// What must be done before a stretch of serial code runs, in terms that are valid at its start.
#pragma once

#include "host/program.h"

typedef enum { REACH_NONE, REACH_READ, REACH_WRITE } Reach;

struct Effects {
    GPtrArray *touches; // Touch; each follows those that computing its address needs
    Reach everything;   // through pointers that cannot be computed ahead
    bool is_foreign, reads_clock, exits, allocates;
    bool forwards_arguments; // it prints a va_list
    bool returns_fresh;      // a function's result points to nothing that kernels have touched
    bool trusts_fresh;       // it touches memory that it has allocated, without an acquire
    bool has_rare_cost;      // something wider than an element is needed only in a branch
    GPtrArray *active_calls; // Expr, each once
    bool needs_more_than_arguments; // something is needed outside the active calls' arguments
};

// A run of sibling statements, or else one expression.
typedef struct {
    Stmt **stmts;
    unsigned count;
    Expr *expr;
} Stretch;

// With `must_last`, the touches are valid throughout the stretch and not only at its start, so
// that they can be acquired again after an active call.
Effects *effects_of(Program *program, Facts *function, Stretch stretch, bool must_last);
// A function's whole body, in terms of its parameters and of globals. NULL while it is being made.
const Effects *summary_of(Program *program, Facts *facts);
bool effects_need_memory(const Effects *effects);
