#include "nest/failure.h"

#include "nest/algebra.h"

enum { DEEPEST_CALL = 4 };

static const char *const FAILURES[] = {
    "abort", "exit", "_Exit", "__assert_fail", "__builtin_trap", "__builtin_unreachable", NULL};

static bool stmt_fails_within(const Stmt *stmt, int calls);

static bool expr_fails_within(const Expr *expr, int calls)
{
    if (expr && expr->kind == EXPR_BINARY && expr->op == OP_COMMA)
        return expr_fails_within(expr->operands[1], calls);
    const Function *callee = expr ? expr_callee(expr) : NULL;
    if (!callee || callee->is_system)
        return callee && g_strv_contains(FAILURES, callee->name);
    return calls < DEEPEST_CALL && stmt_fails_within(callee->body, calls + 1);
}

// The launch refuses wherever such a statement may be reached, so a wrong yes costs only speed.
static bool stmt_fails_within(const Stmt *stmt, int calls)
{
    if (stmt && stmt->kind == STMT_BLOCK && stmt->children->len)
        return stmt_fails_within(stmt->children->pdata[stmt->children->len - 1], calls);
    return stmt && stmt->kind == STMT_EXPR && expr_fails_within(stmt->expr, calls);
}

bool stmt_fails(const Stmt *stmt)
{
    return stmt_fails_within(stmt, 0);
}

bool expr_fails(const Expr *expr)
{
    return expr_fails_within(expr, 0);
}

Node *failure_guard(Nest *nest, Stmt *source)
{
    Node *guard = node_new(nest->unit, NODE_LOOP, source->place);
    guard->counter = nest_variable(nest, "never", type_int(nest->unit));
    guard->begin = guard->end = guard->premise = expr_integer(nest->unit, type_int(nest->unit), 0);
    guard->source = source;
    return guard;
}

bool is_failure_guard(const Node *node)
{
    return node->premise && is_constant(node->premise, 0) && !node->body->len;
}

bool remove_failure_guards(GPtrArray *nodes)
{
    bool found = false;
    for (guint k = nodes ? nodes->len : 0; k-- > 0;) {
        const Node *node = nodes->pdata[k];
        bool is_guard = is_failure_guard(node);
        bool holds_guard = remove_failure_guards(node->body);
        holds_guard |= remove_failure_guards(node->otherwise);
        if (is_guard ||
            (holds_guard && node->kind == NODE_IF && !node->body->len && !node->otherwise->len))
            g_ptr_array_remove_index(nodes, k);
        found |= is_guard || holds_guard;
    }
    return found;
}
