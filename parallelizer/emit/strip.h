// A strip of a loop's iterations, while its body is rewritten to run them together. Nodes that the
// whole strip runs once have the style LOOP_LOCKSTEP; each lane runs the others.
#pragma once

#include "nest/tree.h"

typedef struct {
    Nest *nest;
    Unit *unit;
    const Node *loop;
    GPtrArray *private;  // Variable: those of which each lane has its own
    GPtrArray *segments; // Node: the loops over lanes
    GPtrArray *arrays;   // Node: declarations of the arrays with an element for each lane
    Variable *lane;
    Expr *count;
    Expr *first;     // the counter's value in the first lane
    bool is_ordered; // after a prefix, each lane may need what those before it wrote
} Strip;

// A new variable of which each lane has its own.
Expr *new_private(Strip *strip, const char *name, const Type *type);
// One that the lanes have in common.
Expr *new_common(const Strip *strip, const char *name, const Type *type);
// A new array with an element for each lane, as a pointer to the first.
Expr *new_lane_array(Strip *strip, const char *name, const Type *element);
Expr *own_element(const Strip *strip, Expr *array);
// Marks the node as one that the whole strip runs once, and returns it.
Node *in_lockstep(Node *node);
// An ExprTest, given the strip: whether it is a variable that may differ from lane to lane.
bool is_own(const Expr *expr, const void *data);
// Where the whole strips of a loop end.
Expr *last_boundary(Unit *unit, const Node *loop);
