#include "nest/scalars.h"

#include "nest/algebra.h"

enum { LONGEST_SMALL_ARRAY = 9 };

typedef struct {
    const Variable *array;
    Expr *scalars[LONGEST_SMALL_ARRAY];
} Splitting;

bool is_small_array(const Nest *nest, const Variable *variable)
{
    const Type *type = variable ? variable->type : NULL;
    return type && type->kind == TYPE_ARRAY && type_is_arithmetic(type->element) &&
           type->length > 0 && type->length <= LONGEST_SMALL_ARRAY && nest_owns(nest, variable) &&
           !is_routine_local(nest, variable);
}

static Expr *as_scalar(Expr *expr, void *data)
{
    const Splitting *splitting = data;
    if (expr->kind != EXPR_INDEX || variable_of(expr) != splitting->array ||
        expr->operands[1]->kind != EXPR_INTEGER)
        return NULL;
    int64_t at = expr->operands[1]->value;
    return at >= 0 && at < splitting->array->type->length ? splitting->scalars[at] : NULL;
}

static bool is_flat_list(const Expr *list)
{
    for (int k = 0; k < list->operand_count; k++)
        if (!type_is_arithmetic(list->operands[k]->type) || list->operands[k]->kind == EXPR_LIST)
            return false;
    return list->kind == EXPR_LIST;
}

static void split_node(Unit *unit, const Splitting *splitting, const Node *node, GPtrArray *out)
{
    for (int k = 0; k < splitting->array->type->length; k++) {
        Node *part = node_copy(unit, node);
        part->target = splitting->scalars[k];
        if (node->value)
            part->value = make_cast(unit, part->target->type,
                                    k < node->value->operand_count ? node->value->operands[k]
                                                                   : make_long(unit, 0));
        g_ptr_array_add(out, part);
    }
}

static void split_wholes(Unit *unit, const Splitting *splitting, GPtrArray *nodes)
{
    GPtrArray *out = unit_list(unit);
    FOR_EACH (Node, node, nodes) {
        split_wholes(unit, splitting, node->body);
        split_wholes(unit, splitting, node->otherwise);
        if (node->target && is_variable(node->target, splitting->array) &&
            (!node->value || is_flat_list(node->value)))
            split_node(unit, splitting, node, out);
        else
            g_ptr_array_add(out, node);
    }
    if (nodes)
        list_replace(nodes, out);
}

static void split_array(Nest *nest, const Variable *array)
{
    Unit *unit = nest->unit;
    Splitting splitting = {.array = array};
    for (int k = 0; k < array->type->length; k++)
        splitting.scalars[k] =
            expr_variable(unit, nest_variable(nest, unit_format(unit, "%s%d", array->name, k),
                                              array->type->element));
    GPtrArray *body = nodes_copy(unit, nest->body);
    nodes_rewrite(unit, body, as_scalar, &splitting);
    split_wholes(unit, &splitting, body);
    if (!nodes_mention(body, array))
        list_replace(nest->body, body);
}

void split_small_arrays(Nest *nest)
{
    for (guint k = nest->variables->len; k-- > 0;)
        if (is_small_array(nest, nest->variables->pdata[k]))
            split_array(nest, nest->variables->pdata[k]);
}
