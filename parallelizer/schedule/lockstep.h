// Decides whether a strip of a loop's iterations gains from running its inner loops together.
#pragma once

#include "schedule/step.h"

// If so, gives the loop the style, LOOP_LANES or LOOP_INTERLEAVED, and marks what is inside it.
// With `only_start`, that is asked of just the free start of its body.
void try_lockstep(Step *step, Node *loop, LoopStyle style, bool only_start);
// Whether a strip may run its body statement by statement.
bool can_run_in_lanes(Step *step, const Node *loop);
// The first nodes of its body, as far as lanes may run them ahead of earlier iterations' later
// ones.
GPtrArray *free_start_of(Step *step, const Node *loop);
// Expr: the elements that `inner` reads, different in each lane of `loop`, and reads again in every
// iteration of its `parent`.
GPtrArray *reread_elements(Unit *unit, const Node *loop, const Node *parent, const Node *inner);
