// The state of a walk over a stretch of serial code, in the order in which it runs.
#pragma once

#include "host/effects.h"

typedef struct {
    Program *program;
    Facts *function;
    Effects *effects;
    Changes changes; // all that may precede the code being visited
    bool is_settled; // `changes` covers that code as well
    bool must_last;
    bool is_certain; // that code runs whenever the stretch does, unless may_have_left
    bool may_have_left;
    bool in_branch, in_loop, in_active_arguments;
    GPtrArray *assigned; // Variable: pointers that have surely been set within the stretch
    GPtrArray *valid;    // Expr: pointers that the stretch is sure to follow
} Scope;

// ---- hoist.c ----

// Whether the expression can be written before the stretch, is harmless there, and has the value
// there that it has here. `is_reached` says that the program is sure to evaluate it.
bool can_hoist(const Scope *scope, Expr *expr, bool is_reached);
// The same for the address of an lvalue.
bool can_hoist_address(const Scope *scope, Expr *lvalue, bool is_reached);
// Whether nothing in the stretch so far may have changed the lvalue.
bool keeps_contents(const Scope *scope, Expr *lvalue);
bool can_name(const Scope *scope, const Variable *variable);
// An expression of a summary, with a call's arguments in place of the callee's parameters.
Expr *substitute_arguments(Unit *unit, Expr *expr, const Expr *call);

// ---- resolve.c ----

// Adds the touch to the effects, as narrowly as it can be hoisted.
void scope_touch(Scope *scope, Touch touch);
void scope_touch_everything(Scope *scope, Reach reach);
// Notes that something is needed here, which is `wide` if it is more than an element.
void scope_note_need(Scope *scope, bool is_wide);
// Whether the pointer leads only to memory that no kernel has touched.
bool scope_is_fresh(Scope *scope, Expr *pointer);

// ---- calls.c ----

void scope_call(Scope *scope, Expr *call);
// Notes that code which bpar cannot see runs here.
void scope_need_release(Scope *scope);
