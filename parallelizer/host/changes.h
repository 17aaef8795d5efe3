// What a stretch of code may change: this decides which addresses can be computed ahead of it.
#pragma once

#include "ir/ir.h"

typedef struct Program Program;

// A store changes only values of its own class; one of characters or of a record, those of any.
enum { CLASS_INTEGER = 1, CLASS_FLOATING = 2, CLASS_POINTER = 4, CLASS_ANY = 7 };

typedef struct {
    Program *program;
    // Variable -> the Expr values that it is given by name, where NULL is an unknown one. An
    // offset to its own value adds none.
    GHashTable *variables;
    GHashTable *declared;   // Variable
    unsigned classes;       // of stores that pointers can see
    unsigned local_classes; // the same, for stores to automatic variables by name
    bool is_foreign;        // any static variable may change too
    bool frees;
    bool may_stop; // it may end the program, or jump out
    // Coarse effects, for recursive calls.
    bool reads_memory, writes_memory, uses_runtime;
} Changes;

Changes changes_new(Program *program);
void changes_clear(Changes *changes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Changes, changes_clear)

// Add what one node does itself, apart from its operands and inner statements.
void changes_add_operation(Changes *changes, Expr *expr);
void changes_add_declaration(Changes *changes, Variable *variable);
// Add whole trees.
void changes_add_expr(Changes *changes, Expr *expr);
void changes_add_stmt(Changes *changes, Stmt *stmt);

// Whether a value of the type may have changed in memory that pointers reach.
bool changes_memory(const Changes *changes, const Type *type);
// Whether a part of the variable that has the type may have changed other than by name.
bool changes_secretly(const Changes *changes, const Variable *variable, const Type *type);

// Fills in every function's Facts.changes.
void find_function_changes(Program *program);
