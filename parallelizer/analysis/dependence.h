// Questions about the order in which iterations touch memory.
#pragma once

#include "analysis/model.h"

// Conflict: all of the model's, computed on first use.
const GPtrArray *model_conflicts(Model *model);

typedef enum { BACKWARD = 1, LEVEL = 2, FORWARD = 4 } Directions;

// The pairs that agree in their `fixed` outermost counters.
isl_map *conflict_within(const Conflict *conflict, int fixed);
// The iterations of one access, each paired with those of another that come after it and that agree
// with it in their `fixed` outermost counters. A repeat counts as running once.
isl_map *earlier_iterations(const Access *first, const Access *second, int fixed);
// The ways in which the counter at one depth of the first access and the counter at one depth of
// the second can differ, among the pairs that agree in their `fixed` outermost counters.
Directions conflict_directions(const Conflict *conflict, int fixed, int first_depth,
                               int second_depth);
// Whether it lies between two iterations of one run of the loop.
bool loop_carries_conflict(const Node *loop, const Conflict *conflict);
// Whether the node, which is inside the loop, or one within it, takes part in such a conflict.
bool has_carried_conflict(Model *model, const Node *loop, Node *node);
// One such conflict, or NULL.
const Conflict *carried_conflict(Model *model, const Node *loop);
// Whether one run of the loop both reads and writes some element, in any order.
bool reads_own_writes(const Model *model, const Node *loop);
// Whether, in iterations of the loop that agree in their `fixed` outermost counters, only
// references equal to the access's touch its elements.
bool has_no_alias(const Model *model, const Node *loop, int fixed, const Access *access);
// A conflict that lies between the loops (Node) at different counters, in one of the directions
// given, or that reaches outside them; or NULL. Conflicts on the excused arrays do not count.
const Conflict *conflict_across(Model *model, const GPtrArray *loops, Directions directions,
                                const GPtrArray *excused);

// Whether the array holds integers that are only ever added to.
bool is_tally(const Model *model, const Array *array);
// Assumes, where only a coincidence of parameters such as from == to makes the conflict, that it
// does not happen. Returns whether it did so.
bool assume_no_conflict(Model *model, const Conflict *conflict);
