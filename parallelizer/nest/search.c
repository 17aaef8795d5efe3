#include "nest/algebra.h"

bool is_constant(const Expr *expr, int64_t value)
{
    return expr->kind == EXPR_INTEGER && expr->value == value;
}

bool is_variable(const Expr *expr, const Variable *variable)
{
    return expr->kind == EXPR_VARIABLE && expr->variable == variable;
}

bool is_comparison(const Expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->op >= OP_LESS && expr->op <= OP_NOT_EQUAL;
}

bool is_reference(const Expr *expr)
{
    return (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER) &&
           expr->type->kind != TYPE_ARRAY;
}

int64_t type_highest(const Type *type)
{
    int64_t bits = type->kind == TYPE_BOOL ? 1 : 8 * type->size - (type->kind == TYPE_SIGNED);
    return bits >= 63 ? INT64_MAX : ((int64_t)1 << bits) - 1;
}

int64_t type_lowest(const Type *type)
{
    return type->kind == TYPE_SIGNED ? -type_highest(type) - 1 : 0;
}

bool is_variable_array(const Type *type)
{
    const Type *element = type_innermost(type);
    return type->kind == TYPE_ARRAY && type_is_variable(type) && element->size > 0 &&
           element->kind != TYPE_VOID && !type->holds_pointer;
}

bool is_variable_row(const Type *type)
{
    return is_variable_array(type) && type->element->size > 0;
}

Variable *row_at(const Expr *pointer)
{
    while (pointer->kind == EXPR_CAST && pointer->type->kind == TYPE_POINTER)
        pointer = pointer->operands[0];
    return pointer->kind == EXPR_VARIABLE && is_variable_row(pointer->type) ? pointer->variable
                                                                            : NULL;
}

const Type *type_innermost(const Type *type)
{
    return type->element ? type_innermost(type->element) : type;
}

bool type_contains(const Type *wide, const Type *narrow)
{
    if (!type_is_integer(wide) || !type_is_integer(narrow))
        return false;
    if (wide->kind == narrow->kind || narrow->kind == TYPE_BOOL)
        return wide->size >= narrow->size;
    return wide->kind == TYPE_SIGNED && wide->size > narrow->size;
}

Expr *strip_widening(Expr *expr)
{
    while (expr->kind == EXPR_CAST && type_contains(expr->type, expr->operands[0]->type))
        expr = expr->operands[0];
    return expr;
}

Variable *root_of(const Expr *expr)
{
    while (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER || expr->kind == EXPR_CAST)
        expr = expr->operands[0];
    return expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
}

// The whole object that an lvalue is part of: an element behind a pointer, a variable or a string.
static const Expr *object_of(const Expr *lvalue)
{
    if (lvalue->kind == EXPR_MEMBER)
        return object_of(lvalue->operands[0]);
    if (lvalue->kind == EXPR_INDEX && expr_is_decay(lvalue->operands[0]))
        return object_of(lvalue->operands[0]->operands[0]);
    return lvalue;
}

Variable *variable_of(const Expr *lvalue)
{
    const Expr *object = object_of(lvalue);
    return object->kind == EXPR_VARIABLE ? object->variable : NULL;
}

Operator mirror(Operator op)
{
    switch (op) {
    case OP_LESS:
        return OP_GREATER;
    case OP_LESS_EQUAL:
        return OP_GREATER_EQUAL;
    case OP_GREATER:
        return OP_LESS;
    case OP_GREATER_EQUAL:
        return OP_LESS_EQUAL;
    default:
        return op;
    }
}

bool expr_any(const Expr *expr, ExprTest *test, const void *data)
{
    if (!expr)
        return false;
    if (test(expr, data))
        return true;
    for (int k = 0; k < expr->operand_count; k++)
        if (expr_any(expr->operands[k], test, data))
            return true;
    return false;
}

bool is_floating(const Expr *expr, G_GNUC_UNUSED const void *unused)
{
    return expr->type->kind == TYPE_FLOATING || expr->type->kind == TYPE_COMPLEX;
}

bool divides_by_variable(const Expr *expr, G_GNUC_UNUSED const void *unused)
{
    return expr->kind == EXPR_BINARY && (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) &&
           type_is_integer(expr->type) && expr->operands[1]->kind != EXPR_INTEGER;
}

bool may_trap(const Expr *expr, G_GNUC_UNUSED const void *unused)
{
    return expr->kind == EXPR_INDEX || expr->kind == EXPR_CALL || divides_by_variable(expr, NULL);
}

bool is_same(const Expr *expr, const void *other)
{
    return expr_equal(expr, other);
}

bool is_stored_by(const Expr *expr, const void *nodes)
{
    return expr->kind == EXPR_VARIABLE && nodes_store_through(nodes, expr->variable);
}

void find_sure(Expr *expr, ExprTest *test, const void *data, GPtrArray *found)
{
    if (test(expr, data)) {
        if (find_equal(found, expr) < 0)
            g_ptr_array_add(found, expr);
        return;
    }
    bool is_guarding = expr->kind == EXPR_CONDITIONAL ||
                       (expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR));
    for (int k = 0; k < (is_guarding ? 1 : expr->operand_count); k++)
        find_sure(expr->operands[k], test, data, found);
}

static bool names(const Expr *expr, const void *variable)
{
    return is_variable(expr, variable);
}

bool expr_mentions(const Expr *expr, const Variable *variable)
{
    return expr_any(expr, names, variable);
}

static bool follows_pointer(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == EXPR_INDEX && !expr_is_decay(expr->operands[0]);
}

bool expr_loads(const Expr *expr)
{
    return expr_any(expr, follows_pointer, NULL);
}

int expr_size(const Expr *expr)
{
    int size = expr->kind != EXPR_CAST;
    for (int k = 0; k < expr->operand_count; k++)
        size += expr_size(expr->operands[k]);
    return size;
}

bool node_any_expr(const Node *node, ExprTest *test, const void *data)
{
    return expr_any(node->target, test, data) || expr_any(node->value, test, data) ||
           expr_any(node->begin, test, data) || expr_any(node->end, test, data) ||
           expr_any(node->premise, test, data);
}

bool nodes_any_expr(const GPtrArray *nodes, ExprTest *test, const void *data)
{
    FOR_EACH (Node, node, nodes)
        if (node_any_expr(node, test, data) || nodes_any_expr(node->body, test, data) ||
            nodes_any_expr(node->otherwise, test, data))
            return true;
    return false;
}

bool nodes_mention(const GPtrArray *nodes, const Variable *variable)
{
    return nodes_any_expr(nodes, names, variable);
}

bool node_mentions(const Node *node, const Variable *variable)
{
    return node_any_expr(node, names, variable);
}

static bool stores_through(const Node *node, const void *root)
{
    return node->kind == NODE_ASSIGN && root_of(node->target) == root;
}

bool nodes_store_through(const GPtrArray *nodes, const Variable *root)
{
    return nodes_any(nodes, stores_through, root);
}

int find_equal(const GPtrArray *exprs, const Expr *expr)
{
    for (guint k = 0; k < exprs->len; k++)
        if (expr_equal(exprs->pdata[k], expr))
            return (int)k;
    return -1;
}

typedef struct {
    ExprTest *test;
    const void *data;
    GPtrArray *found;
} Collection;

static Expr *gather(Expr *expr, void *data)
{
    Collection *collection = data;
    if (!collection->test(expr, collection->data))
        return NULL;
    if (find_equal(collection->found, expr) < 0)
        g_ptr_array_add(collection->found, expr);
    return expr;
}

GPtrArray *nodes_collect(Unit *unit, const GPtrArray *nodes, ExprTest *test, const void *data)
{
    Collection collection = {test, data, unit_list(unit)};
    nodes_rewrite(unit, (GPtrArray *)nodes, gather, &collection);
    return collection.found;
}

Expr *expr_rewrite(Unit *unit, Expr *expr, Rewriter *rewriter, void *data)
{
    Expr *replacement = expr ? rewriter(expr, data) : NULL;
    if (replacement || !expr)
        return replacement;
    Expr *result = expr;
    for (int k = 0; k < expr->operand_count; k++) {
        Expr *operand = expr_rewrite(unit, expr->operands[k], rewriter, data);
        if (operand != expr->operands[k] && result == expr)
            result = expr_copy(unit, expr);
        if (result != expr)
            result->operands[k] = operand;
    }
    return result == expr ? expr : simplify_node(unit, result);
}

void node_rewrite(Unit *unit, Node *node, Rewriter *rewriter, void *data)
{
    Expr **slots[] = {&node->begin,  &node->end,    &node->premise, &node->value,
                      &node->target, &node->anchor, &node->total};
    for (size_t k = 0; k < G_N_ELEMENTS(slots); k++)
        *slots[k] = expr_rewrite(unit, *slots[k], rewriter, data);
}

void nodes_rewrite(Unit *unit, GPtrArray *nodes, Rewriter *rewriter, void *data)
{
    FOR_EACH (Node, node, nodes) {
        node_rewrite(unit, node, rewriter, data);
        nodes_rewrite(unit, node->body, rewriter, data);
        nodes_rewrite(unit, node->otherwise, rewriter, data);
    }
}

typedef struct {
    const Expr *old;
    Expr *replacement;
} Replacement;

static Expr *replace_if_equal(Expr *expr, void *data)
{
    Replacement *pair = data;
    return expr_equal(expr, pair->old) ? pair->replacement : NULL;
}

Expr *expr_replace(Unit *unit, Expr *expr, const Expr *old, Expr *replacement)
{
    return expr_rewrite(unit, expr, replace_if_equal, &(Replacement){old, replacement});
}

void nodes_replace(Unit *unit, GPtrArray *nodes, const Expr *old, Expr *replacement)
{
    nodes_rewrite(unit, nodes, replace_if_equal, &(Replacement){old, replacement});
}
