#include "schedule/cost.h"

#include "nest/algebra.h"
#include "nest/library.h"
#include "nest/text.h"

enum { DIVISION_COST = 8, ROOT_COST = 12, CALL_COST = 60, UNKNOWN_TRIPS = 16, REPEAT_TRIPS = 64 };

static int expr_cost(const Expr *expr)
{
    if (!expr)
        return 0;
    // Subscripts mostly become a pointer's increment.
    if (is_reference(expr))
        return expr_loads(expr);
    int cost = expr->kind == EXPR_BINARY || expr->kind == EXPR_CONDITIONAL;
    if (expr->kind == EXPR_BINARY && (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER))
        cost = type_is_integer(expr->type) && expr->operands[1]->kind == EXPR_INTEGER
                   ? 3
                   : DIVISION_COST;
    if (expr->kind == EXPR_CALL)
        cost = is_cheap_call(expr) ? 1 : calls_function(expr, "sqrt") ? ROOT_COST : CALL_COST;
    for (int k = 0; k < expr->operand_count; k++)
        cost += expr_cost(expr->operands[k]);
    return cost;
}

static int own_cost(const Node *node)
{
    return expr_cost(node->target) + expr_cost(node->value);
}

int nodes_cost(const GPtrArray *nodes)
{
    int cost = 0;
    FOR_EACH (Node, node, nodes)
        cost += own_cost(node) + nodes_cost(node->body) + nodes_cost(node->otherwise);
    return cost;
}

// The counters of the enclosing loops, each standing halfway.
typedef struct Midpoint {
    const Variable *counter;
    Expr *value;
    const struct Midpoint *outer;
} Midpoint;

static Expr *at_midpoint(Expr *expr, void *data)
{
    for (const Midpoint *point = data; point; point = point->outer)
        if (is_variable(expr, point->counter))
            return point->value;
    return NULL;
}

static void add_operations(const Analysis *analysis, const GPtrArray *nodes, const Midpoint *points,
                           int *straight, GString *loops);

static const char *sum_text(const Analysis *analysis, const GPtrArray *nodes,
                            const Midpoint *points)
{
    int straight = 0;
    g_autoptr(GString) loops = g_string_new("");
    add_operations(analysis, nodes, points, &straight, loops);
    Unit *unit = analysis->nest->unit;
    if (!loops->len)
        return unit_format(unit, "%d.0", MAX(straight, 1));
    return unit_format(unit, "(%d.0%s)", straight, loops->str);
}

// The launch checks the divisors of a bound as it stands, but not those at a midpoint.
static bool can_estimate(const Analysis *analysis, const Expr *bound, const Expr *at_middle)
{
    return is_parameter(analysis, at_middle) &&
           (at_middle == bound || !expr_any(bound, divides_by_variable, NULL));
}

static const char *loop_text(const Analysis *analysis, const Node *loop, const Midpoint *points)
{
    Unit *unit = analysis->nest->unit;
    if (loop->kind == NODE_REPEAT)
        return unit_format(unit, "%d * %s", REPEAT_TRIPS, sum_text(analysis, loop->body, points));
    Expr *begin = expr_rewrite(unit, loop->begin, at_midpoint, (void *)points);
    Expr *end = expr_rewrite(unit, loop->end, at_midpoint, (void *)points);
    if (!can_estimate(analysis, loop->begin, begin) || !can_estimate(analysis, loop->end, end))
        return unit_format(unit, "%d * %s", UNKNOWN_TRIPS, sum_text(analysis, loop->body, points));
    Expr *middle = make_sum(unit, make_quotient(unit, begin, 2), make_quotient(unit, end, 2));
    const char *body = sum_text(analysis, loop->body, &(Midpoint){loop->counter, middle, points});
    return unit_format(unit, "bpar_trips(%s, %s) * %s", print_exactly(unit, begin),
                       print_exactly(unit, end), body);
}

static void add_operations(const Analysis *analysis, const GPtrArray *nodes, const Midpoint *points,
                           int *straight, GString *loops)
{
    FOR_EACH (Node, node, nodes) {
        *straight += own_cost(node);
        if (node->kind == NODE_LOOP || node->kind == NODE_REPEAT) {
            g_string_append_printf(loops, " + %s", loop_text(analysis, node, points));
        } else {
            add_operations(analysis, node->body, points, straight, loops);
            add_operations(analysis, node->otherwise, points, straight, loops);
        }
    }
}

const char *operations_text(const Analysis *analysis, const GPtrArray *nodes)
{
    return sum_text(analysis, nodes, NULL);
}

// A remainder, as in the first column of a red-black sweep, does not grow.
static bool grows_with(const Expr *expr, const Variable *variable)
{
    if (expr->kind == EXPR_BINARY && (expr->op == OP_REMAINDER || expr->op == OP_BIT_AND))
        return false;
    for (int k = 0; k < expr->operand_count; k++)
        if (grows_with(expr->operands[k], variable))
            return true;
    return is_variable(expr, variable);
}

static bool changes_length_with(const Node *loop, const Variable *variable)
{
    return loop->kind == NODE_LOOP && !loop->is_piece &&
           grows_with(loop->begin, variable) != grows_with(loop->end, variable);
}

static bool varies_with(const Node *node, const void *counter)
{
    return node->kind == NODE_REPEAT || changes_length_with(node, counter) ||
           (node->kind == NODE_LOOP && nodes_escape(node->body));
}

// Whether the loop's range follows the counter of a loop around the nest, as in an elimination.
static bool shrinks(const Nest *nest, const Node *loop)
{
    FOR_EACH (Capture, capture, nest->captures)
        for (const Stmt *outer = nest->stmt->parent; outer; outer = outer->parent)
            if (capture->origin->kind == EXPR_VARIABLE &&
                expr_mentions(outer->step, capture->origin->variable) &&
                changes_length_with(loop, capture->variable))
                return true;
    return false;
}

bool is_uneven(const Nest *nest, const Node *loop)
{
    return nodes_any(loop->body, varies_with, loop->counter) || shrinks(nest, loop);
}
