// Variables that a loop carries from one iteration to the next only to sum, or to keep the best.
#pragma once

#include "nest/tree.h"

typedef enum {
    RESULT_INTEGER,  // v = v op x, in any order, for op one of + * & | ^
    RESULT_FLOATING, // v = v op x, in source order
    RESULT_EXTREME,  // if (x op v) { v = x; and perhaps other variables }
    RESULT_FUNCTION, // v = fmax(v, x) or fmin
    RESULT_LAST      // written before it is read: the last iteration that sets it decides
} ResultKind;

typedef struct {
    ResultKind kind;
    Variable *variable;
    GPtrArray *updates; // Node: all that mention the variable; for RESULT_LAST, that assign it
    Operator op;
    // RESULT_EXTREME: v takes x where `x op v` is false, as in v = v > x ? v : x.
    bool is_negated;
    GPtrArray *companions; // Variable: assigned along with an extreme, as its position is
    // RESULT_FLOATING: the type that op works in, and whether v is its right operand.
    const Type *computation;
    bool is_reversed;
    const Function *function;
    bool is_magnitude; // every x is the fabs of a float or a double, as v is
} Result;

// How the loop's nodes reduce into the variable, or NULL if they do more with it.
Result *find_reduction(Nest *nest, const GPtrArray *nodes, Variable *variable);
// The x of an update that is not RESULT_INTEGER or RESULT_LAST.
Expr *update_operand(const Result *result, const Node *update);
// Whether the order of the updates cannot change the result.
bool is_commutative(const Unit *unit, const Result *result);
// Whether it keeps the largest of absolute values, whose bit patterns compare as integers.
bool is_largest_magnitude(const Result *result);

// If the assignment combines its integer target with other operands by one of + * & | ^, returns
// the operator, and otherwise OP_NONE. `operands`, unless NULL, gets them; for a sum it gets those
// that are subtracted as negations.
Operator integer_operator(Unit *unit, const Node *node, GPtrArray *operands);
