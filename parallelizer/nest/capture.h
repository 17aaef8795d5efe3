// Finds what a nest takes from the program around it, and gives each such value a variable.
#pragma once

#include "nest/tree.h"

// Replaces by captures the program's variables, scalars at fixed places in memory such as grid->n,
// and the pointers that arrays start from. May be called again after the nest is simplified.
void capture_values(Nest *nest);
// Fills in the lengths of captured pointers. A variable length is itself captured, with an opaque
// origin: a sizeof, to be evaluated where the nest stands.
void capture_lengths(Nest *nest);
// The expression in terms of the program's own variables.
Expr *capture_source(const Nest *nest, Expr *expr);

// A constant that is the same on every rank, and that a kernel can name as it is.
bool is_shared_constant(const Variable *variable);
// The lvalue in the program that a capture reads or writes, or NULL if it is a computed value.
Expr *capture_lvalue(const Capture *capture);
