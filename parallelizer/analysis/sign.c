#include "analysis/sign.h"

#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/library.h"

// From the weakest claim to the strongest. Each allows a NaN.
typedef enum { SIGN_UNKNOWN, SIGN_NOT_NEGATIVE, SIGN_MAGNITUDE } Sign;

enum { MOST_VARIABLES_FOLLOWED = 3 };

typedef struct {
    const GPtrArray *nodes;
    int depth;
    const Variable *variable;
    Sign *least;
} Inquiry;

static Sign sign_of(const Expr *expr, const GPtrArray *nodes, int depth);

static bool note_assignment(const Node *node, const void *data)
{
    const Inquiry *inquiry = data;
    if ((node->kind == NODE_CALL && node_mentions(node, inquiry->variable)) ||
        (node->routine && list_has(node->routine->parameters, inquiry->variable)))
        *inquiry->least = SIGN_UNKNOWN;
    if (node->kind == NODE_ASSIGN && is_variable(node->target, inquiry->variable)) {
        Sign sign = sign_of(node->value, inquiry->nodes, inquiry->depth + 1);
        *inquiry->least = MIN(*inquiry->least, sign);
    }
    return *inquiry->least == SIGN_UNKNOWN;
}

static Sign sign_of_variable(const Variable *variable, const GPtrArray *nodes, int depth)
{
    if (depth == MOST_VARIABLES_FOLLOWED || nodes_use(nodes, variable))
        return SIGN_UNKNOWN;
    Sign least = SIGN_MAGNITUDE;
    nodes_any(nodes, note_assignment, &(Inquiry){nodes, depth, variable, &least});
    return least;
}

static Sign sign_of_pair(const Expr *expr, const GPtrArray *nodes, int depth)
{
    Expr *const *pair = expr->operands + (expr->kind == EXPR_CALL);
    if (expr->op == OP_MULTIPLY && expr_equal(pair[0], pair[1]))
        return SIGN_MAGNITUDE;
    Sign left = sign_of(pair[0], nodes, depth), right = sign_of(pair[1], nodes, depth);
    Sign weaker = MIN(left, right);
    if (expr->op == OP_ADD && weaker != SIGN_UNKNOWN)
        return MAX(left, right);
    return expr->op == OP_DIVIDE && right != SIGN_MAGNITUDE ? SIGN_UNKNOWN : weaker;
}

static Sign sign_of(const Expr *expr, const GPtrArray *nodes, int depth)
{
    if (expr->type->kind != TYPE_FLOATING)
        return SIGN_UNKNOWN;
    if (calls_function(expr, "fabs"))
        return SIGN_MAGNITUDE;
    if (calls_function(expr, "sqrt")) // of -0, it is -0
        return sign_of(expr->operands[1], nodes, depth) == SIGN_MAGNITUDE ? SIGN_MAGNITUDE
                                                                          : SIGN_NOT_NEGATIVE;
    if (expr->kind == EXPR_VARIABLE)
        return sign_of_variable(expr->variable, nodes, depth);
    if (expr->kind == EXPR_CAST)
        return sign_of(expr->operands[0], nodes, depth);
    bool keeps_sign = expr->kind == EXPR_BINARY &&
                      (expr->op == OP_ADD || expr->op == OP_MULTIPLY || expr->op == OP_DIVIDE);
    return keeps_sign || calls_function(expr, "fmax") || calls_function(expr, "fmin")
               ? sign_of_pair(expr, nodes, depth)
               : SIGN_UNKNOWN;
}

bool is_magnitude(const Expr *expr, const GPtrArray *nodes)
{
    return sign_of(expr, nodes, 0) == SIGN_MAGNITUDE;
}
