// A generator of random numbers ties a loop's iterations together. If each draws equally often from
// a linear one, its place in the sequence follows from the counter, and a block can leap there.
// <bpar/generators.h> has the sequences.
#pragma once

#include "nest/tree.h"

// Has each iteration of the nest's loop look up the states of the program's own generators.
void leap_generators(Nest *nest);

// A new variable of one of the header's types.
Expr *new_sequence(Nest *nest, const char *name, const char *type);
// Whether it looks a position up in a sequence. That is pure, but has no vector form.
bool is_lookup(const Expr *expr, const void *unused);
