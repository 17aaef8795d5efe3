// Lowering, the first pass over a nest: statements and expressions become nodes, and calls are
// inlined. After an obstacle it goes on harmlessly, so that callers need not check each step.
#pragma once

#include "nest/tree.h"

// A label that lies ahead.
typedef struct Target {
    const char *name;
    int label;
    const struct Target *outer;
} Target;

// The call that is being inlined, or the nest's own function.
typedef struct Frame {
    const Function *function; // NULL for the nest's own
    GHashTable *values;       // the program's local Variable -> the Expr that stands for it
    Variable *result;
    int return_label, break_label, continue_label; // 0 where there is none
    const Target *targets;
    guint first_local; // among the nest's variables
    Routine *routine;  // once it has called itself
    struct Frame *caller;
} Frame;

typedef struct {
    Nest *nest;
    Unit *unit;
    Frame *frame;
    Stmt *stmt;            // the one in hand
    int budget;            // nodes that may still be made
    int calls;             // inlined so far
    int open_calls;        // recursive ones so far, of functions that are still being inlined
    GPtrArray *unordered;  // Unordered: the expressions in which calls may meet other operands
    GPtrArray *addressed;  // Variable: those whose address has been taken so far
    const Expr *discarded; // the expression in hand, if nothing reads its value
    const Type *wanted;    // what the void * in hand is going to point at, or NULL
} Lowering;

// Fills nest->body.
void lower_nest(Nest *nest);
// Then sets up the sequences that it draws from, and has the launch advance the C library's own.
void enclose_draws(Nest *nest);
// Once inductions are closed: records an obstacle if a loop still counts its draws one by one.
void check_draws(Nest *nest);

// ---- Shared by the pass's files. Each appends to `out` the nodes that must run first. ----

void lower_stmt(Lowering *lowering, Stmt *stmt, GPtrArray *out);
// The expression's value, or its lvalue, free of side effects.
Expr *lower_expr(Lowering *lowering, Expr *expr, GPtrArray *out);
// The same for an expression, which may be NULL, whose value nothing reads.
void lower_effects(Lowering *lowering, Expr *expr, GPtrArray *out);
Expr *lower_condition(Lowering *lowering, Expr *expr, GPtrArray *out);
// A copy of the node, with its operands lowered from `first` on.
Expr *lower_operands(Lowering *lowering, const Expr *expr, int first, GPtrArray *out);
Expr *lower_call(Lowering *lowering, const Expr *call, GPtrArray *out);
void lower_loop(Lowering *lowering, Stmt *stmt, GPtrArray *out);
void lower_children(Lowering *lowering, const Stmt *block, GPtrArray *out);
void lower_goto(Lowering *lowering, const Stmt *stmt, GPtrArray *out);
// Records an obstacle if a jump from outside may enter the nest, even in a branch never taken.
void refuse_entries(Nest *nest);
// The typed pointer that an argument of type void * was made from.
Expr *typed_pointer(Expr *argument);
// For a call of memcpy or memset whose operands are lowered. Returns whether it could.
bool lower_block_call(Lowering *lowering, const Expr *call, GPtrArray *out);
// For a call that allocates or frees. Returns NULL, having done nothing, if it is none that it
// knows.
Expr *lower_heap_call(Lowering *lowering, const Expr *call, GPtrArray *out);
// The same for other library functions that take pointers.
Expr *lower_library_call(Lowering *lowering, const Expr *expr, GPtrArray *out);
// The same for rand, drand48 and their like.
Expr *lower_draw(Lowering *lowering, const Expr *call, GPtrArray *out);
// Declares the variables whose home is the statement.
void declare_at_home(Lowering *lowering, const Stmt *stmt, GPtrArray *out);
bool has_home(const Nest *nest, const Variable *variable);
// What stands for a variable that keeps its initial value, or NULL if the nest is to declare it.
Expr *lower_table(Unit *unit, const Variable *table);
// A size_t as a long.
Expr *signed_size(Unit *unit, Expr *size);
// Sets `count` elements. `from` is a pointer like `to`, or the value of every element.
void lower_copies(Lowering *lowering, Expr *to, Expr *from, Expr *count, GPtrArray *out);
// For a call of qsort. Returns whether it is one that it knows.
bool lower_sort(Lowering *lowering, const Expr *expr, GPtrArray *out);
// A new array, of variable length, on the heap.
Expr *lower_allocated(Lowering *lowering, const char *name, const Type *type, Expr *bytes,
                      GPtrArray *out);
Routine *routine_new(Unit *unit, const char *name);
// Appends the scope and the repeat around its lowered body.
void add_routine(Lowering *lowering, const Routine *routine, GPtrArray *out);
// Copies an object of the type, between two pointers that are as make_address gives them.
void lower_copy(Lowering *lowering, Expr *to, Expr *from, const Type *type, GPtrArray *out);
// For a call, whose operands are lowered, of the function that the frame is inlining.
Expr *lower_recursive_call(Lowering *lowering, Frame *frame, const Expr *call, GPtrArray *out);
// Appends the body of the frame in hand, which has made such a call, as a routine.
void lower_routine(Lowering *lowering, const Expr *call, GPtrArray *body, GPtrArray *out);
// Has check_order look at the operands (Operand), if there is any need.
void note_unordered(const Lowering *lowering, GPtrArray *operands);

// What an expression with no value, or one that cannot be lowered, comes to.
Expr *nothing(Lowering *lowering);
// The function, or failing that the pointer, that the expression stands for in this call.
Expr *function_in(const Lowering *lowering, Expr *pointer);

Node *lower_add(Lowering *lowering, NodeKind kind, GPtrArray *out);
void lower_assign(Lowering *lowering, Expr *target, Expr *value, GPtrArray *out);
// A new variable that holds the value.
Expr *lower_temporary(Lowering *lowering, const char *name, Expr *value, GPtrArray *out);
// A new variable with no value yet.
Expr *lower_declare(Lowering *lowering, const char *name, const Type *type, GPtrArray *out);
// Appends a guard in place of a failure, unless the launch cannot rule that one out.
bool lower_failure(Lowering *lowering, GPtrArray *out);
void lower_exit(Lowering *lowering, int label, GPtrArray *out);
// Appends the nodes as a scope, or in place if its exits can become branches.
void lower_scope(Lowering *lowering, int label, GPtrArray *nodes, GPtrArray *out);
