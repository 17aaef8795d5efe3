// What is known of a whole file before its serial code is instrumented.
#pragma once

#include "host/changes.h"
#include "host/edits.h"
#include "host/library.h"
#include "parallelize.h"

typedef struct Effects Effects;

// A defined function.
typedef struct {
    Function *function;
    GPtrArray *callers; // Facts, once for each call
    GHashTable *names;  // all that it declares
    Changes changes;    // by it and its callees, as a caller sees them
    // It holds a site or calls an active function or a sibling, and can be instrumented. One that
    // cannot is opaque, and calls of it are foreign.
    bool is_active, is_opaque;
    bool is_hot;            // serial loops call it, or may
    bool acquires_itself;   // it is not active, but is instrumented since it seldom needs memory
    bool acquires_on_entry; // it is neither, but is offered and needs memory
    bool is_offered;        // see siblings.h
    bool changes_caller;    // bpar_caller may change while it runs
    unsigned aware_calls;   // calls after which the caller acquires again
    const Function *first_bare_caller; // NULL unless it needs a bare copy; see bare.h
    Effects *summary;
    bool is_being_summarized;
} Facts;

struct Program {
    Unit *unit;
    GHashTable *sites;         // Stmt -> Site
    GHashTable *facts;         // Function -> Facts
    GHashTable *escaped;       // Variable: the program may hold a pointer to it
    GHashTable *launched;      // Variable: named in a site's arrays
    GHashTable *renamed;       // Expr: calls that go to the runtime instead
    GHashTable *launching;     // Stmt: a site or an active call lies within it
    GHashTable *setters;       // Variable -> the set of Stmt that cannot run without assigning it
    GHashTable *siblings;      // Function: those that may be called without a release
    GHashTable *sibling_calls; // Expr: such calls
    bool is_instrumented, has_siblings;
    bool has_signal_handlers, has_custom_streams, has_mappings, has_threads, has_cleanups;
    bool has_offset_pointers; // a pointer may lie outside its array, as for one-based subscripts
    bool offsets_numbers;     // and it is not just one to characters
    bool sites_write_pointers, sites_have_tables;
    Expr *any_subscript; // in a touch: each row of a table
};

// Nothing is instrumented without a parallelization, or in a file with neither sites nor siblings.
Program *program_new(Unit *unit, const Parallelization *parallelization);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

// NULL unless the function, which may be NULL, has a body.
Facts *facts_of(const Program *program, const Function *function);
// NULL unless a call surely runs the body that the unit holds, and that body is not opaque.
Facts *known_callee(const Program *program, const Expr *call);
// NULL unless the call is of a library function that behaves as usual in this program.
const LibraryFunction *trusted_library(const Program *program, const Expr *call);
bool is_active_call(const Program *program, const Expr *expr);
// Whether a pointer that the program holds may lead to the variable.
bool may_be_pointed_at(const Program *program, const Variable *variable);
// Whether a kernel may be touching the variable while serial code runs.
bool is_exposed(const Program *program, const Variable *variable);
// The statement that a jump target stands before.
Stmt *labelled(const Stmt *label);
// Where declarations may be put at the start of the function, or 0.
size_t entry_of(const Unit *unit, const Function *function);
bool can_be_instrumented(const Unit *unit, const Function *function);
// The active main, if exit handlers can be set up only by calls that it is seen to make.
Facts *watchful_main(const Program *program);

// ---- escapes.c ----

// Fills in `escaped`, has_offset_pointers and offsets_numbers.
void find_escapes(Program *program);

// ---- unset.c ----

void find_setters(Program *program);
// Whether a variable is assigned only in branches that its use lies outside of.
bool may_be_unset(const Program *program, Expr *use);
