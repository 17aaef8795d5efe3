#include "nest/records.h"

#include "nest/algebra.h"
#include "nest/flow.h"

typedef struct {
    const Nest *nest;
    Unit *unit;
    const Variable *record;
    GPtrArray *parts; // Expr: a variable for each member
} Splitting;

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

static bool has_subscript_from(const Expr *expr, const void *root)
{
    return expr->kind == EXPR_INDEX && expr_mentions(expr->operands[1], root);
}

// Whether setting one member cannot change where the next one comes from, or where it goes.
static bool can_go_in_turn(const Node *node)
{
    const Variable *root = root_of(node->target);
    return !node->value || (root && !expr_mentions(node->value, root) &&
                            !expr_any(node->target, has_subscript_from, root));
}

// Appends a node for each member, or else the node itself.
static void split_node(const Splitting *splitting, Node *node, GPtrArray *out)
{
    Unit *unit = splitting->unit;
    GPtrArray *parts = unit_list(unit);
    for (guint k = 0; k < splitting->parts->len && can_go_in_turn(node); k++) {
        Node *part = node_copy(unit, node);
        part->target = member_of(unit, node->target, k);
        part->value = node->value ? member_of(unit, node->value, k) : NULL;
        if (part->target && (part->value || !node->value))
            g_ptr_array_add(parts, part);
    }
    // A routine's struct stays whole, and stores to its members would not show that its old value
    // dies.
    if (parts->len == splitting->parts->len && node->value &&
        is_routine_local(splitting->nest, node->target->variable)) {
        g_ptr_array_add(out, node_new(unit, NODE_DECLARE, node->place));
        ((Node *)out->pdata[out->len - 1])->target = node->target;
    }
    list_append(out, parts->len == splitting->parts->len ? parts : list_of(unit, node));
}

static bool is_whole(const Expr *expr, const Variable *record)
{
    if (expr && expr->kind == EXPR_CONDITIONAL)
        return is_whole(expr->operands[1], record) || is_whole(expr->operands[2], record);
    return expr && is_variable(expr, record);
}

static void split_wholes(const Splitting *splitting, GPtrArray *nodes)
{
    GPtrArray *out = unit_list(splitting->unit);
    FOR_EACH (Node, node, nodes) {
        split_wholes(splitting, node->body);
        split_wholes(splitting, node->otherwise);
        if (node->target && node->target->type == splitting->record->type &&
            (is_whole(node->target, splitting->record) || is_whole(node->value, splitting->record)))
            split_node(splitting, node, out);
        else
            g_ptr_array_add(out, node);
    }
    if (nodes)
        list_replace(nodes, out);
}

static Expr *as_part(Expr *expr, void *data)
{
    const Splitting *splitting = data;
    if (expr->kind != EXPR_MEMBER || !is_variable(expr->operands[0], splitting->record))
        return NULL;
    for (guint k = 0; k < splitting->parts->len; k++)
        if (((Member *)splitting->record->type->members->pdata[k])->offset == expr->value)
            return splitting->parts->pdata[k];
    return NULL;
}

static void split_record(Nest *nest, const Variable *record)
{
    Unit *unit = nest->unit;
    Splitting splitting = {nest, unit, record, unit_list(unit)};
    FOR_EACH (Member, member, record->type->members) {
        const char *name = unit_format(unit, "%s_%s", record->name, member->name);
        g_ptr_array_add(splitting.parts,
                        expr_variable(unit, nest_variable(nest, name, member->type)));
    }
    GPtrArray *body = nodes_copy(unit, nest->body);
    split_wholes(&splitting, body);
    nodes_rewrite(unit, body, as_part, &splitting);
    if (!nodes_mention(body, record))
        list_replace(nest->body, body);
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
