#include "nest/propagate.h"

#include "nest/algebra.h"
#include "nest/flow.h"

enum { LARGEST_VALUE = 60 };

typedef struct {
    Variable *variable;
    Expr *value;
} Binding;

typedef struct {
    Nest *nest;
    GPtrArray *stores;    // Expr: the targets that are not whole variables
    GPtrArray *addressed; // Variable
    GPtrArray *bindings;  // Binding: what is known at the node in hand
} Propagation;

static Expr *look_up(Expr *expr, void *bindings)
{
    if (expr->kind == EXPR_VARIABLE)
        FOR_EACH (Binding, binding, (GPtrArray *)bindings)
            if (binding->variable == expr->variable)
                return binding->value;
    return NULL;
}

// Whether the nest may point the root of the reference anywhere.
static bool has_unknown_root(const Nest *nest, const Expr *reference)
{
    const Variable *root = root_of(reference);
    return !root || (root->type->holds_pointer && nodes_write(nest->body, root));
}

static bool is_union(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->type->is_union;
}

// Distinct roots are checked at launch not to overlap. Behind an unknown one, only types tell.
static bool may_alias(const Nest *nest, const Expr *load, const Expr *store)
{
    if (root_of(load) == root_of(store))
        return true;
    if (!has_unknown_root(nest, load) && !has_unknown_root(nest, store))
        return false;
    return !type_is_arithmetic(store->type) || store->type->size == 1 || load->type->size == 1 ||
           type_is_integer(load->type) == type_is_integer(store->type) ||
           expr_any(load, is_union, NULL) || expr_any(store, is_union, NULL);
}

// Stores to the elements of arrays are among the pass's stores.
static bool may_be_assigned_variable(const Propagation *pass, const Expr *load)
{
    FOR_EACH (Variable, variable, pass->addressed)
        if (variable->type->kind != TYPE_ARRAY && nodes_write(pass->nest->body, variable) &&
            may_alias(pass->nest, load, expr_variable(pass->nest->unit, variable)))
            return true;
    return false;
}

// A nest that stores a pointer in memory is refused later, so pointers that it loads are steady.
static bool is_unsteady(const Expr *expr, const void *data)
{
    const Propagation *pass = data;
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_LIST)
        return true;
    if (!is_reference(expr) || expr->type->kind == TYPE_POINTER)
        return false;
    if (list_has(pass->addressed, variable_of(expr)) && nest_owns(pass->nest, variable_of(expr)))
        return true;
    if (has_unknown_root(pass->nest, expr) && may_be_assigned_variable(pass, expr))
        return true;
    FOR_EACH (Expr, store, pass->stores)
        if (may_alias(pass->nest, expr, store))
            return true;
    return false;
}

// The same for the parts of an address, which does not read what it points at.
static bool any_unsteady(const Propagation *pass, const Expr *expr, bool is_read)
{
    if (is_read && is_unsteady(expr, pass))
        return true;
    for (int k = 0; k < expr->operand_count; k++)
        if (any_unsteady(pass, expr->operands[k],
                         expr->kind != EXPR_ADDRESS && expr->kind != EXPR_MEMBER))
            return true;
    return false;
}

// Integers and pointers serve the analysis. Of other values, only plain copies cost nothing.
static bool is_worth_binding(const Expr *value)
{
    if (expr_size(value) > LARGEST_VALUE)
        return false;
    if (type_is_integer(value->type))
        return !expr_any(value, is_floating, NULL);
    return value->type->kind == TYPE_POINTER ||
           (type_is_arithmetic(value->type) &&
            (value->kind == EXPR_INDEX || value->kind == EXPR_VARIABLE));
}

static bool is_named(const Expr *lvalue)
{
    return lvalue->kind == EXPR_MEMBER ? is_named(lvalue->operands[0])
                                       : lvalue->kind == EXPR_VARIABLE;
}

// As expr_any for variables, but taking an address does not read the variable.
static bool reads_any(const Expr *expr, bool (*test)(const GPtrArray *, const Variable *),
                      const GPtrArray *nodes)
{
    if (expr->kind == EXPR_VARIABLE)
        return test(nodes, expr->variable);
    if ((expr->kind == EXPR_ADDRESS || expr_is_decay(expr)) && is_named(expr->operands[0]))
        return false;
    for (int k = 0; k < expr->operand_count; k++)
        if (reads_any(expr->operands[k], test, nodes))
            return true;
    return false;
}

static bool is_listed(const GPtrArray *list, const Variable *variable)
{
    return list_has(list, variable);
}

static void bind(Propagation *pass, Variable *variable, Expr *value)
{
    if (!is_worth_binding(value) || expr_mentions(value, variable) ||
        any_unsteady(pass, value, true) || list_has(pass->addressed, variable) ||
        reads_any(value, is_listed, pass->addressed))
        return;
    Binding *binding = unit_allocate(pass->nest->unit, sizeof *binding);
    *binding = (Binding){variable, value};
    g_ptr_array_add(pass->bindings, binding);
}

static void forget_written(Propagation *pass, Node *node)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_ptr_array_add(nodes, node);
    for (guint k = pass->bindings->len; k-- > 0;) {
        const Binding *binding = pass->bindings->pdata[k];
        if (nodes_write(nodes, binding->variable) || reads_any(binding->value, nodes_write, nodes))
            g_ptr_array_remove_index(pass->bindings, k);
    }
}

// Lanes can run under a mask through a scope that has only variables.
static void forget_floating_loads(Propagation *pass)
{
    for (guint k = pass->bindings->len; k-- > 0;) {
        const Expr *value = ((Binding *)pass->bindings->pdata[k])->value;
        if (is_floating(value, NULL) && expr_loads(value))
            g_ptr_array_remove_index(pass->bindings, k);
    }
}

static void propagate_list(Propagation *pass, GPtrArray *nodes);

// Returns what is known at the end of a branch, and leaves the pass as it was.
static GPtrArray *propagate_branch(const Propagation *pass, GPtrArray *nodes)
{
    Propagation branch = *pass;
    branch.bindings = unit_list(pass->nest->unit);
    list_append(branch.bindings, pass->bindings);
    propagate_list(&branch, nodes);
    return branch.bindings;
}

// After `if (c) v = a; else v = b;` an integer or pointer v holds c ? a : b.
static void propagate_if(Propagation *pass, Node *node)
{
    Unit *unit = pass->nest->unit;
    GPtrArray *if_true = propagate_branch(pass, node->body);
    GPtrArray *if_false = propagate_branch(pass, node->otherwise);
    forget_written(pass, node);
    GPtrArray *whole = list_of(unit, node);
    if (!is_invariant(node->value, whole) || nodes_escape(whole))
        return;
    FOR_EACH (Binding, binding, if_true) {
        Expr *name = expr_variable(unit, binding->variable), *other = look_up(name, if_false);
        if (other && (type_is_integer(name->type) || name->type->kind == TYPE_POINTER) &&
            !look_up(name, pass->bindings) && is_invariant(binding->value, whole) &&
            is_invariant(other, whole))
            bind(pass, binding->variable, make_choice(unit, node->value, binding->value, other));
    }
}

static Expr *rewrite_value(Expr *expr, void *data)
{
    Propagation *pass = data;
    if (expr->kind == EXPR_ADDRESS && expr->operands[0]->kind == EXPR_VARIABLE)
        return expr;
    return look_up(expr, pass->bindings);
}

static void propagate_node(Propagation *pass, Node *node)
{
    Expr *target = node->target, *end = node->end;
    node_rewrite(pass->nest->unit, node, rewrite_value, pass);
    if (target && target->kind == EXPR_VARIABLE)
        node->target = target;
    if (node->kind == NODE_IF) {
        propagate_if(pass, node);
        return;
    }
    // A scope runs once, so what is known before it holds at its start.
    if (node->kind == NODE_SCOPE) {
        forget_floating_loads(pass);
        propagate_branch(pass, node->body);
    }
    forget_written(pass, node);
    // The source reads its limit at every test, and validation must see if the body changes it.
    node->end = expr_rewrite(pass->nest->unit, end, rewrite_value, pass);
    if (node->kind == NODE_LOOP || node->kind == NODE_REPEAT)
        propagate_branch(pass, node->body);
    else if (node->kind == NODE_ASSIGN && target && target->kind == EXPR_VARIABLE)
        bind(pass, target->variable, node->value);
}

void take_constant_branches(Unit *unit, GPtrArray *nodes)
{
    if (!nodes)
        return;
    GPtrArray *kept = unit_list(unit);
    FOR_EACH (Node, node, nodes)
        if (node->kind == NODE_IF && node->value->kind == EXPR_INTEGER)
            list_append(kept, node->value->value ? node->body : node->otherwise);
        else
            g_ptr_array_add(kept, node);
    list_replace(nodes, kept);
}

static void propagate_list(Propagation *pass, GPtrArray *nodes)
{
    FOR_EACH (Node, node, nodes)
        propagate_node(pass, node);
    take_constant_branches(pass->nest->unit, nodes);
}

void propagate(Nest *nest)
{
    Unit *unit = nest->unit;
    Propagation pass = {nest, unit_list(unit), nodes_addressed(unit, nest->body), unit_list(unit)};
    GPtrArray *nodes = nodes_flatten(unit, nest->body);
    FOR_EACH (Node, node, nodes)
        if (node->kind == NODE_ASSIGN && node->target->kind != EXPR_VARIABLE)
            g_ptr_array_add(pass.stores, node->target);
    propagate_list(&pass, nest->body);
}
