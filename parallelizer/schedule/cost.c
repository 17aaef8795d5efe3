#include "schedule/cost.h"

#include "nest/algebra.h"
#include "nest/generators.h"
#include "nest/library.h"
#include "nest/text.h"

enum {
    DIVISION_COST = 8,
    ROOT_COST = 12,
    LOOKUP_COST = 8,
    CALL_COST = 60,
    UNKNOWN_TRIPS = 16,
    REPEAT_TRIPS = 64
};
enum { BRANCHING_CALLS = 4096 };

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
        cost = is_cheap_call(expr)            ? 1
               : is_lookup(expr, NULL)        ? LOOKUP_COST
               : calls_function(expr, "sqrt") ? ROOT_COST
                                              : CALL_COST;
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

double typical_cost(const GPtrArray *nodes)
{
    double cost = 0;
    FOR_EACH (Node, node, nodes) {
        int64_t trips = node->kind == NODE_LOOP     ? loop_trip_count(node)
                        : node->kind == NODE_REPEAT ? -1
                                                    : 1;
        cost += own_cost(node) + typical_cost(node->otherwise) +
                (double)(trips < 0 ? UNKNOWN_TRIPS : trips) * typical_cost(node->body);
    }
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

static Expr *make_count(Unit *unit, int count)
{
    Expr *expr = expr_new(unit, EXPR_FLOATING, type_double(unit), 0);
    expr->text = unit_format(unit, "%d.0", count);
    return expr;
}

static void add_operations(const Analysis *analysis, const GPtrArray *nodes, const Midpoint *points,
                           int *straight, GPtrArray *loops);

static Expr *sum_operations(const Analysis *analysis, const GPtrArray *nodes,
                            const Midpoint *points)
{
    Unit *unit = analysis->nest->unit;
    int straight = 0;
    g_autoptr(GPtrArray) loops = g_ptr_array_new();
    add_operations(analysis, nodes, points, &straight, loops);
    Expr *sum = make_count(unit, loops->len ? straight : MAX(straight, 1));
    FOR_EACH (Expr, loop, loops)
        sum = expr_binary(unit, type_double(unit), OP_ADD, sum, loop);
    return sum;
}

// The launch checks the divisors of a bound as it stands, but not those at a midpoint.
static bool can_estimate(const Analysis *analysis, const Expr *bound, const Expr *at_middle)
{
    return is_parameter(analysis, at_middle) &&
           (at_middle == bound || !expr_any(bound, divides_by_variable, NULL));
}

static Expr *repeated(const Analysis *analysis, Expr *trips, const Node *loop,
                      const Midpoint *points)
{
    Unit *unit = analysis->nest->unit;
    return expr_binary(unit, type_double(unit), OP_MULTIPLY, trips,
                       sum_operations(analysis, loop->body, points));
}

static Expr *loop_operations(const Analysis *analysis, const Node *loop, const Midpoint *points)
{
    Unit *unit = analysis->nest->unit;
    if (loop->kind == NODE_REPEAT)
        return repeated(analysis,
                        make_count(unit, loop->routine && loop->routine->branches ? BRANCHING_CALLS
                                                                                  : REPEAT_TRIPS),
                        loop, points);
    Expr *begin = expr_rewrite(unit, loop->begin, at_midpoint, (void *)points);
    Expr *end = expr_rewrite(unit, loop->end, at_midpoint, (void *)points);
    if (!can_estimate(analysis, loop->begin, begin) || !can_estimate(analysis, loop->end, end))
        return repeated(analysis, make_count(unit, UNKNOWN_TRIPS), loop, points);
    Expr *middle = make_sum(unit, make_quotient(unit, begin, 2), make_quotient(unit, end, 2));
    Expr *trips = make_call(unit, "bpar_trips", type_double(unit), (Expr *[]){begin, end}, 2);
    return repeated(analysis, trips, loop, &(Midpoint){loop->counter, middle, points});
}

static void add_operations(const Analysis *analysis, const GPtrArray *nodes, const Midpoint *points,
                           int *straight, GPtrArray *loops)
{
    FOR_EACH (Node, node, nodes) {
        *straight += own_cost(node);
        if (node->kind == NODE_LOOP || node->kind == NODE_REPEAT) {
            g_ptr_array_add(loops, loop_operations(analysis, node, points));
        } else {
            add_operations(analysis, node->body, points, straight, loops);
            add_operations(analysis, node->otherwise, points, straight, loops);
        }
    }
}

Expr *count_operations(const Analysis *analysis, const GPtrArray *nodes)
{
    return sum_operations(analysis, nodes, NULL);
}

const char *operations_text(const Analysis *analysis, const GPtrArray *nodes)
{
    return print_exactly(analysis->nest->unit, count_operations(analysis, nodes));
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
