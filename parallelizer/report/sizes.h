// Values for the variables that a nest's launch rests on, which only a run really knows.
//
// A variable has the value that the user gives for its name, or else the first that the file gives
// it and that can be worked out, or else a guess.
#pragma once

#include "nest/tree.h"

typedef struct {
    GHashTable *given;       // name -> gint64
    GHashTable *used;        // the given names that have been needed
    GHashTable *definitions; // see find_definitions
} SizeSources;

typedef struct {
    const char *name;
    double value;
    bool is_guessed;
} Size;

typedef struct {
    const SizeSources *sources;
    const Nest *nest;
    GPtrArray *needed;  // Size: the captured variables that have been evaluated
    GHashTable *known;  // key -> Size
    int unused_choices; // of the attempt's number, the digits that no guess has taken
    bool is_guessing;   // whether the value being worked out rests on a guess
} Sizes;

// Each attempt, from 0 up, guesses otherwise.
Sizes sizes_new(const SizeSources *sources, const Nest *nest, int attempt);
void sizes_clear(Sizes *sizes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sizes, sizes_clear)

// Gives a value to a variable that has none yet, and none from the user.
void sizes_suppose(Sizes *sizes, const Variable *variable, double value);
// Of an expression of the nest, as its body starts. NaN if it is not known.
double size_of(Sizes *sizes, const Expr *expr);
// After that: whether the attempt has only repeated an earlier one, as all later ones would.
bool sizes_exhausted(const Sizes *sizes);
