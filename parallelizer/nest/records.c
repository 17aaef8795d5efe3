#include "nest/records.h"

#include "nest/flow.h"
#include "nest/parts.h"

static Expr *member_of(Unit *unit, Expr *whole, guint k);

static Expr *listed_member(Unit *unit, Expr *list, guint k)
{
    const Type *type = ((Member *)list->type->members->pdata[k])->type;
    if ((int)k >= list->operand_count)
        return type->members ? expr_new(unit, EXPR_LIST, type, 0)
                             : make_cast(unit, type, make_long(unit, 0));
    Expr *item = list->operands[k];
    if (type->members) // with braces left out, a place in the list is not a member's
        return item->type == type ? item : NULL;
    return type_is_arithmetic(item->type) && item->kind != EXPR_OPAQUE ? make_cast(unit, type, item)
                                                                       : NULL;
}

static Expr *chosen_member(Unit *unit, const Expr *choice, guint k)
{
    Expr *if_true = member_of(unit, choice->operands[1], k),
         *if_false = member_of(unit, choice->operands[2], k);
    return if_true && if_false ? make_choice(unit, choice->operands[0], if_true, if_false) : NULL;
}

// NULL if it cannot be had alone.
static Expr *member_of(Unit *unit, Expr *whole, guint k)
{
    if (whole->kind == EXPR_LIST)
        return listed_member(unit, whole, k);
    if (whole->kind == EXPR_CONDITIONAL)
        return chosen_member(unit, whole, k);
    if (whole->kind != EXPR_VARIABLE && !is_reference(whole))
        return NULL;
    const Member *member = whole->type->members->pdata[k];
    Expr *part = expr_new(unit, EXPR_MEMBER, member->type, 1);
    part->operands[0] = whole;
    part->place = whole->place;
    part->text = member->name;
    part->value = member->offset;
    return part;
}

static bool is_part(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return is_reference(expr);
}

static bool is_indexed_by_part(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == EXPR_INDEX && expr_any(expr->operands[1], is_part, NULL);
}

// A node for each member, or NULL.
static GPtrArray *by_members(const Splitting *splitting, const Node *node)
{
    Unit *unit = splitting->unit;
    GPtrArray *parts = unit_list(unit);
    for (guint k = 0; k < splitting->parts->len; k++) {
        Node *part = node_copy(unit, node);
        part->target = member_of(unit, node->target, k);
        part->value = node->value ? member_of(unit, node->value, k) : NULL;
        if (!part->target || (node->value && !part->value))
            return NULL;
        g_ptr_array_add(parts, part);
    }
    return parts;
}

static Expr *listed_parts(const Splitting *splitting)
{
    Expr *list =
        expr_new(splitting->unit, EXPR_LIST, splitting->whole->type, (int)splitting->parts->len);
    for (int k = 0; k < list->operand_count; k++)
        list->operands[k] = splitting->parts->pdata[k];
    return list;
}

// Whether setting one member cannot change where the next one comes from, or where it goes.
static bool can_go_in_turn(const Node *node, const Variable *record)
{
    if (is_variable(node->target, record))
        return !node->value || !expr_mentions(node->value, record);
    return node->value && is_variable(node->value, record) &&
           !expr_any(node->target, is_indexed_by_part, NULL);
}

// Another variable is still set at once, since it may not be split in its turn.
static GPtrArray *split_node(const Splitting *splitting, Node *node)
{
    if (node->kind == NODE_ASSIGN && node->target->kind == EXPR_VARIABLE &&
        is_variable(node->value, splitting->whole))
        node->value = listed_parts(splitting);
    return can_go_in_turn(node, splitting->whole) ? by_members(splitting, node) : NULL;
}

static Expr *as_part(Expr *expr, void *data)
{
    const Splitting *splitting = data;
    if (expr->kind != EXPR_MEMBER || !is_variable(expr->operands[0], splitting->whole))
        return NULL;
    for (guint k = 0; k < splitting->parts->len; k++)
        if (((Member *)splitting->whole->type->members->pdata[k])->offset == expr->value)
            return splitting->parts->pdata[k];
    return NULL;
}

static void split_record(Nest *nest, const Variable *record)
{
    Unit *unit = nest->unit;
    Splitting splitting = {unit, record, unit_list(unit)};
    FOR_EACH (Member, member, record->type->members) {
        const char *name = unit_format(unit, "%s_%s", record->name, member->name);
        g_ptr_array_add(splitting.parts,
                        expr_variable(unit, nest_variable(nest, name, member->type)));
    }
    split_variable(nest, &splitting, split_node, as_part);
}

// The members that are structs join the list, and have their own turn.
void split_records(Nest *nest)
{
    const GPtrArray *addressed = nodes_addressed(nest->unit, nest->body);
    for (guint k = 0; k < nest->variables->len; k++) {
        const Variable *variable = nest->variables->pdata[k];
        if (variable->type->members && !nest_capture_of(nest, variable) &&
            !list_has(addressed, variable) && !is_routine_local(nest, variable) &&
            nodes_assign(nest->body, variable))
            split_record(nest, variable);
    }
}
