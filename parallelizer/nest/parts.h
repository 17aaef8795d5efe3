// Replaces one of a nest's own arrays or structs by a variable for each of its parts.
#pragma once

#include "nest/algebra.h"

typedef struct {
    Unit *unit;
    const Variable *whole;
    GPtrArray *parts; // Expr: the variables
} Splitting;

// Returns the nodes that do part by part what the node does to the whole, or NULL to keep it.
typedef GPtrArray *NodeSplitter(const Splitting *splitting, Node *node);

// `as_part` gets the splitting as its data. If any use of the whole is left, the nest stays as it
// is.
void split_variable(Nest *nest, Splitting *splitting, NodeSplitter *split_node, Rewriter *as_part);
