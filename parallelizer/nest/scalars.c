#include "nest/scalars.h"

#include "nest/parts.h"

enum { LONGEST_SMALL_ARRAY = 9 };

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
    if (expr->kind != EXPR_INDEX || variable_of(expr) != splitting->whole ||
        expr->operands[1]->kind != EXPR_INTEGER)
        return NULL;
    int64_t at = expr->operands[1]->value;
    return at >= 0 && at < splitting->parts->len ? splitting->parts->pdata[at] : NULL;
}

static bool is_flat_list(const Expr *list)
{
    for (int k = 0; k < list->operand_count; k++)
        if (!type_is_arithmetic(list->operands[k]->type) || list->operands[k]->kind == EXPR_LIST)
            return false;
    return list->kind == EXPR_LIST;
}

static GPtrArray *split_node(const Splitting *splitting, Node *node)
{
    if (!is_variable(node->target, splitting->whole) || (node->value && !is_flat_list(node->value)))
        return NULL;
    Unit *unit = splitting->unit;
    GPtrArray *parts = unit_list(unit);
    for (int k = 0; k < (int)splitting->parts->len; k++) {
        Node *part = node_copy(unit, node);
        part->target = splitting->parts->pdata[k];
        if (node->value)
            part->value = make_cast(unit, part->target->type,
                                    k < node->value->operand_count ? node->value->operands[k]
                                                                   : make_long(unit, 0));
        g_ptr_array_add(parts, part);
    }
    return parts;
}

static void split_array(Nest *nest, const Variable *array)
{
    Unit *unit = nest->unit;
    Splitting splitting = {unit, array, unit_list(unit)};
    for (int k = 0; k < array->type->length; k++) {
        const char *name = unit_format(unit, "%s%d", array->name, k);
        g_ptr_array_add(splitting.parts,
                        expr_variable(unit, nest_variable(nest, name, array->type->element)));
    }
    split_variable(nest, &splitting, split_node, as_scalar);
}

void split_small_arrays(Nest *nest)
{
    for (guint k = nest->variables->len; k-- > 0;)
        if (is_small_array(nest, nest->variables->pdata[k]))
            split_array(nest, nest->variables->pdata[k]);
}
