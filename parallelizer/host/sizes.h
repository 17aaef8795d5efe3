// Bounds the work of the nests within a loop, in terms that are valid at the top of its body.
//
// A bound only chooses between two versions of the loop, and so may be wrong. It must be harmless
// to evaluate.
#pragma once

#include "host/scope.h"

// A statement within the loop, or within a function that it calls.
typedef struct Frame {
    Stmt *stmt;
    const struct Frame *caller; // NULL in the loop's own function
    Expr *call;                 // of this function, in the caller's statement
} Frame;

// A value of type double.
typedef struct {
    const char *text; // NULL if there is none
    bool is_constant;
    double value;
    bool is_grouped; // the text is in parentheses
} Bound;

// The scope has all of the loop's changes.
Bound most_operations(const Scope *scope, const Stmt *loop, const Frame *frame, Expr *operations);
// Notes the structs whose members a loop's condition reads, given that it is sure to be evaluated.
void note_tested_structs(Scope *scope, const Frame *frame);
