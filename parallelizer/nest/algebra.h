// Building, searching and rewriting the side-effect-free expressions of a nest.
#pragma once

#include "nest/tree.h"

// ---- Building: constants are folded, and integer operands get a common signed type ----

Expr *make_long(Unit *unit, int64_t value);
// An unsigned long.
Expr *make_word(Unit *unit, uint64_t value);
Expr *make_cast(Unit *unit, const Type *type, Expr *operand);
Expr *make_sum(Unit *unit, Expr *left, Expr *right);
Expr *make_difference(Unit *unit, Expr *left, Expr *right);
Expr *make_product(Unit *unit, Expr *left, Expr *right);
Expr *make_division(Unit *unit, Expr *left, Expr *right);
Expr *make_quotient(Unit *unit, Expr *left, int64_t divisor);
Expr *make_offset(Unit *unit, Expr *base, int64_t offset);
Expr *make_negation(Unit *unit, Expr *operand);
Expr *make_minimum(Unit *unit, Expr *left, Expr *right);
Expr *make_maximum(Unit *unit, Expr *left, Expr *right);
Expr *make_comparison(Unit *unit, Operator op, Expr *left, Expr *right);
Expr *make_not(Unit *unit, Expr *condition);
// 1 if the condition holds, and otherwise 0.
Expr *make_truth(Unit *unit, Expr *condition);
// A call of a function of the runtime.
Expr *make_call(Unit *unit, const char *name, const Type *result, Expr *const arguments[],
                int count);
// Either may be NULL, for true.
Expr *make_and(Unit *unit, Expr *left, Expr *right);
Expr *make_choice(Unit *unit, Expr *condition, Expr *if_true, Expr *if_false);
Expr *make_index(Unit *unit, Expr *pointer, Expr *subscript);
// The same for an element that the source reaches by a pointer, which no row's type bounds.
Expr *make_step(Unit *unit, Expr *pointer, Expr *subscript, bool may_leave_row);
// A pointer to the lvalue or, if that is an array, to its first element.
Expr *make_address(Unit *unit, Expr *lvalue);
// The pointer that a sum or `&p[i]` adds to, or NULL; and the one under all such sums.
Expr *pointer_before(const Expr *pointer);
Expr *base_of(Expr *pointer);
// What such sums add to `origin` to make the pointer, or NULL if they do not start there.
Expr *distance_from(Unit *unit, const Expr *origin, const Expr *pointer);
// An expression that is printed as this text.
Expr *make_verbatim(Unit *unit, const Type *type, const char *text);
// Simplifies one node whose operands are simple: (&x)[0] is x, (p + 1)[i] is p[1 + i], 2 * 3 is 6.
Expr *simplify_node(Unit *unit, Expr *expr);
// The same for a whole tree.
Expr *simplified(Unit *unit, Expr *expr);

// ---- Searching ----

bool is_constant(const Expr *expr, int64_t value);
bool is_variable(const Expr *expr, const Variable *variable);
bool is_comparison(const Expr *expr);
// An element or a member whose value is read or written, rather than indexed further in place.
bool is_reference(const Expr *expr);
// The ends of an integer type, as far as int64_t reaches.
int64_t type_lowest(const Type *type);
int64_t type_highest(const Type *type);
// Whether it is an array of variable size that holds no pointers; and one whose elements have a
// fixed size.
bool is_variable_array(const Type *type);
bool is_variable_row(const Type *type);
// The variable of such a type at whose start the pointer points, or NULL.
Variable *row_at(const Expr *pointer);
// What a pointer or an array finally leads to.
const Type *type_innermost(const Type *type);
// Whether every value of one integer type is a value of the other.
bool type_contains(const Type *wide, const Type *narrow);
// The operand under any casts that keep its value.
Expr *strip_widening(Expr *expr);
// The variable that an lvalue or a pointer starts from, or NULL.
Variable *root_of(const Expr *expr);
// The variable that an lvalue is all or part of, or NULL if it lies behind a pointer.
Variable *variable_of(const Expr *lvalue);
// The operator that holds when the operands change sides.
Operator mirror(Operator op);

typedef bool ExprTest(const Expr *expr, const void *data);
// Whether the test holds for any part of the expression, which may be NULL.
bool expr_any(const Expr *expr, ExprTest *test, const void *data);
// Tests for it. Whether the type is real or complex floating;
bool is_floating(const Expr *expr, const void *unused);
// whether it divides an integer by one that might be 0;
bool divides_by_variable(const Expr *expr, const void *unused);
// whether it does so, or is an element or a call, and so must not be evaluated on a guess;
bool may_trap(const Expr *expr, const void *unused);
// whether it equals another;
bool is_same(const Expr *expr, const void *other);
// and whether it is a variable that some nodes (Node) store through.
bool is_stored_by(const Expr *expr, const void *nodes);

// Adds to `found`, once each, the outermost parts that pass the test and that are evaluated
// whenever the expression is.
void find_sure(Expr *expr, ExprTest *test, const void *data, GPtrArray *found);
bool expr_mentions(const Expr *expr, const Variable *variable);
// Whether it reads through a pointer.
bool expr_loads(const Expr *expr);
int expr_size(const Expr *expr);
// The same searches over a node's own expressions, and over whole trees.
bool node_any_expr(const Node *node, ExprTest *test, const void *data);
bool nodes_any_expr(const GPtrArray *nodes, ExprTest *test, const void *data);
bool node_mentions(const Node *node, const Variable *variable);
bool nodes_mention(const GPtrArray *nodes, const Variable *variable);
// Whether any of the nodes assigns to memory that starts from the variable.
bool nodes_store_through(const GPtrArray *nodes, const Variable *root);
// The outermost parts that pass the test, with no two equal.
GPtrArray *nodes_collect(Unit *unit, const GPtrArray *nodes, ExprTest *test, const void *data);
// The position of an equal expression, or -1.
int find_equal(const GPtrArray *exprs, const Expr *expr);

// ---- Rewriting ----

// Returns what replaces the expression, or NULL to have its operands rewritten.
typedef Expr *Rewriter(Expr *expr, void *data);
Expr *expr_rewrite(Unit *unit, Expr *expr, Rewriter *rewriter, void *data);
// The node's own expressions, and those of whole trees, in place.
void node_rewrite(Unit *unit, Node *node, Rewriter *rewriter, void *data);
void nodes_rewrite(Unit *unit, GPtrArray *nodes, Rewriter *rewriter, void *data);
// Replaces every part that equals `old`.
Expr *expr_replace(Unit *unit, Expr *expr, const Expr *old, Expr *replacement);
void nodes_replace(Unit *unit, GPtrArray *nodes, const Expr *old, Expr *replacement);
