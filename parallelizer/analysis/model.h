// The polyhedral model of a tree: which iterations reach each loop, and which elements each
// reference touches. Whatever is not affine is widened, so the model never misses an access.
#pragma once

#include "analysis/subscripts.h"

typedef struct {
    Node *node;
    Position position;       // inside the loop
    isl_pw_aff *begin, *end; // on the enclosing loops; NULL where not affine
    bool is_exact;           // it runs exactly the domain's iterations
    bool is_guarded, is_in_repeat;
} Loop;

// Pairs of iterations that touch one cell, at least one by writing, with `first` the earlier.
typedef struct {
    const Access *first, *second;
    isl_map *pairs;
} Conflict;

typedef struct {
    Analysis *analysis;
    GPtrArray *body;      // Node
    GPtrArray *loops;     // Loop
    GPtrArray *accesses;  // Access, in the order of the text
    GPtrArray *conflicts; // Conflict; see model_conflicts
    Stmt *doubtful_loop;  // one whose premise cannot be checked, which spoils the model
    bool is_first;        // and so of the nest's whole body
} Model;

// The first model of a nest must be of its whole body: it settles the arrays' shapes.
Model *model_new(Analysis *analysis, GPtrArray *body);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

const Loop *model_loop(const Model *model, const Node *node);
bool model_writes(const Model *model, const Array *array);
// The depth at which one of these loops (Node) encloses the position, or -1.
int position_depth(const Position *position, const GPtrArray *loops);
// The same for one loop.
int position_depth_of(const Position *position, const Node *loop);
