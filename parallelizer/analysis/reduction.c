#include "analysis/reduction.h"

#include "analysis/sign.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/library.h"

// Casts that keep at least the target's bits do not change the outcome.
static Expr *strip_modular(Expr *expr, const Type *target)
{
    while (expr->kind == EXPR_CAST && type_is_integer(expr->operands[0]->type) &&
           type_is_integer(expr->type) && expr->type->kind != TYPE_BOOL &&
           expr->type->size >= target->size)
        expr = expr->operands[0];
    return expr;
}

static Operator family_of(Operator op)
{
    if (op == OP_ADD || op == OP_SUBTRACT)
        return OP_ADD;
    return op == OP_MULTIPLY || op == OP_BIT_AND || op == OP_BIT_OR || op == OP_BIT_XOR ? op
                                                                                        : OP_NONE;
}

// Follows the operands that hold the target down to it, collecting the others.
static bool descend(Unit *unit, Expr *expr, const Expr *target, Operator op, GPtrArray *operands)
{
    expr = strip_modular(expr, target->type);
    if (expr_equal(expr, target))
        return true;
    if (expr->kind != EXPR_BINARY || family_of(expr->op) != op || !type_is_integer(expr->type))
        return false;
    int side = !expr_mentions(expr->operands[0], root_of(target));
    Expr *other = expr->operands[1 - side];
    if (expr_mentions(other, root_of(target)) || (side == 1 && expr->op == OP_SUBTRACT))
        return false;
    other = make_cast(unit, type_integer(unit, MAX(target->type->size, 4), false), other);
    if (expr->op == OP_SUBTRACT)
        other =
            expr_binary(unit, other->type, OP_SUBTRACT, expr_integer(unit, other->type, 0), other);
    if (operands)
        g_ptr_array_add(operands, other);
    return descend(unit, expr->operands[side], target, op, operands);
}

Operator integer_operator(Unit *unit, const Node *node, GPtrArray *operands)
{
    const Type *type = node->target->type;
    if (!type_is_integer(type) || type->kind == TYPE_BOOL || node->target->is_bit_field)
        return OP_NONE;
    const Expr *top = strip_modular(node->value, type);
    Operator op = top->kind == EXPR_BINARY ? family_of(top->op) : OP_NONE;
    return op != OP_NONE && descend(unit, node->value, node->target, op, operands) ? op : OP_NONE;
}

static Expr *strip_cast(Expr *expr)
{
    return expr->kind == EXPR_CAST ? expr->operands[0] : expr;
}

// Which of two operands is the variable, alone and at most converted, or -1.
static int side_of(Expr *const operands[2], const Variable *variable)
{
    for (int side = 0; side < 2; side++)
        if (is_variable(strip_cast(operands[side]), variable) &&
            !expr_mentions(operands[1 - side], variable))
            return side;
    return -1;
}

static bool match_floating(const Node *node, Result *found)
{
    const Expr *operation = strip_cast(node->value);
    if (operation->kind != EXPR_BINARY || type_is_integer(operation->type) ||
        (family_of(operation->op) != OP_ADD && operation->op != OP_MULTIPLY))
        return false;
    int side = side_of(operation->operands, found->variable);
    found->kind = RESULT_FLOATING;
    found->op = operation->op;
    found->computation = operation->type;
    found->is_reversed = side == 1;
    return side >= 0 && operation->operands[0]->type == operation->operands[1]->type;
}

static bool match_function(const Node *node, Result *found)
{
    const Expr *call = node->value;
    if (!calls_function(call, "fmax") && !calls_function(call, "fmin"))
        return false;
    found->kind = RESULT_FUNCTION;
    found->function = expr_callee(call);
    found->op = calls_function(call, "fmax") ? OP_GREATER : OP_LESS;
    int side = side_of(call->operands + 1, found->variable);
    found->is_reversed = side == 1;
    return side >= 0 && call->operands[1 + side]->kind == EXPR_VARIABLE;
}

// The value under casts that can be undone: between integers, or between floating types.
static Expr *strip_exact(Expr *expr)
{
    expr = strip_widening(expr);
    bool is_wider = expr->kind == EXPR_CAST && expr->type->kind == TYPE_FLOATING &&
                    expr->operands[0]->type->kind == TYPE_FLOATING &&
                    expr->type->size >= expr->operands[0]->type->size;
    return is_wider ? strip_exact(expr->operands[0]) : expr;
}

// Whether `condition` compares the variable with `taken`, which the variable can hold exactly.
static bool match_comparison(const Expr *condition, Expr *taken, Result *found)
{
    if (!is_comparison(condition) || condition->op == OP_EQUAL || condition->op == OP_NOT_EQUAL)
        return false;
    const Type *type = found->variable->type;
    int side = side_of(condition->operands, found->variable);
    if (side < 0 || strip_exact(condition->operands[side])->kind != EXPR_VARIABLE)
        return false;
    const Expr *rival = strip_exact(condition->operands[1 - side]);
    found->kind = RESULT_EXTREME;
    found->op = side == 1 ? condition->op : mirror(condition->op);
    bool is_held = type_contains(type, rival->type) ||
                   (type->kind == TYPE_FLOATING && rival->type->kind == TYPE_FLOATING &&
                    type->size >= rival->type->size);
    return is_held && type->kind != TYPE_BOOL && expr_equal(rival, strip_exact(taken));
}

static bool match_choice(const Node *node, Result *found)
{
    const Expr *choice = strip_cast(node->value);
    if (choice->kind != EXPR_CONDITIONAL)
        return false;
    int kept = side_of(choice->operands + 1, found->variable);
    found->is_negated = kept == 0;
    return kept >= 0 && strip_exact(choice->operands[1 + kept])->kind == EXPR_VARIABLE &&
           match_comparison(choice->operands[0], choice->operands[2 - kept], found);
}

static bool match_branch(Unit *unit, const Node *node, Result *found)
{
    const Node *update = NULL;
    found->companions = unit_list(unit);
    FOR_EACH (Node, inner, node->body) {
        if (inner->kind != NODE_ASSIGN || inner->target->kind != EXPR_VARIABLE ||
            !is_invariant(inner->value, node->body))
            return false;
        if (inner->target->variable != found->variable)
            list_add_once(found->companions, inner->target->variable);
        else if (update)
            return false;
        else
            update = inner;
    }
    return update && !node->otherwise->len && match_comparison(node->value, update->value, found);
}

static bool match_update(Unit *unit, const Node *node, Result *found)
{
    if (node->kind == NODE_IF)
        return match_branch(unit, node, found);
    if (node->kind != NODE_ASSIGN || !is_variable(node->target, found->variable))
        return false;
    found->op = integer_operator(unit, node, NULL);
    if (found->op != OP_NONE)
        return true;
    Result blank = *found;
    bool (*const forms[])(const Node *, Result *) = {match_floating, match_function, match_choice};
    for (size_t k = 0; k < G_N_ELEMENTS(forms); k++) {
        *found = blank;
        if (forms[k](node, found))
            return true;
    }
    return false;
}

static bool has_companions(const Result *result)
{
    return result->companions && result->companions->len;
}

static bool is_alike(const Result *left, const Result *right)
{
    return left->kind == right->kind && left->op == right->op &&
           left->is_negated == right->is_negated && left->computation == right->computation &&
           left->is_reversed == right->is_reversed && left->function == right->function &&
           !has_companions(left) && !has_companions(right);
}

static bool add_updates(Unit *unit, const GPtrArray *nodes, Result *result)
{
    FOR_EACH (Node, node, nodes) {
        if (!node_mentions(node, result->variable)) {
            if (!add_updates(unit, node->body, result) ||
                !add_updates(unit, node->otherwise, result))
                return false;
            continue;
        }
        Result found = {RESULT_INTEGER, result->variable, .updates = result->updates};
        if (!match_update(unit, node, &found) ||
            (result->updates->len && !is_alike(result, &found)))
            return false;
        *result = found;
        g_ptr_array_add(result->updates, node);
    }
    return true;
}

// Whether any node outside the update mentions the variable.
static bool is_used_elsewhere(const GPtrArray *nodes, const Node *update, const Variable *variable)
{
    FOR_EACH (Node, node, nodes)
        if (node != update &&
            (node_mentions(node, variable) || is_used_elsewhere(node->body, update, variable) ||
             is_used_elsewhere(node->otherwise, update, variable)))
            return true;
    return false;
}

static bool takes_magnitudes(const Result *result, const GPtrArray *nodes)
{
    const Type *type = result->variable->type;
    if (result->kind == RESULT_INTEGER || type->kind != TYPE_FLOATING ||
        (type->size != 4 && type->size != 8))
        return false;
    FOR_EACH (Node, update, result->updates)
        if (!is_magnitude(strip_exact(update_operand(result, update)), nodes))
            return false;
    return true;
}

Result *find_reduction(Nest *nest, const GPtrArray *nodes, Variable *variable)
{
    Result *result = unit_allocate(nest->unit, sizeof *result);
    *result = (Result){.variable = variable, .updates = unit_list(nest->unit)};
    if (!type_is_arithmetic(variable->type) || !add_updates(nest->unit, nodes, result) ||
        !result->updates->len)
        return NULL;
    const Node *update = result->updates->pdata[0];
    FOR_EACH (Variable, companion, result->companions)
        if (is_used_elsewhere(nodes, update, companion) || expr_mentions(update->value, companion))
            return NULL;
    result->is_magnitude = takes_magnitudes(result, nodes);
    return result;
}

Expr *update_operand(const Result *result, const Node *update)
{
    const Expr *form = update->kind == NODE_IF ? update->value : strip_cast(update->value);
    if (form->kind == EXPR_CONDITIONAL)
        form = form->operands[0];
    Expr *const *pair = form->operands + (form->kind == EXPR_CALL);
    return pair[1 - side_of(pair, result->variable)];
}

bool is_largest_magnitude(const Result *result)
{
    bool is_maximum = (result->kind == RESULT_EXTREME || result->kind == RESULT_FUNCTION) &&
                      (result->op == OP_GREATER || result->op == OP_GREATER_EQUAL);
    return is_maximum && !result->is_negated && !has_companions(result) && result->is_magnitude;
}

bool is_commutative(const Unit *unit, const Result *result)
{
    if (result->kind == RESULT_FLOATING)
        return unit->may_reassociate && result->variable->type->kind == TYPE_FLOATING &&
               !(result->op == OP_SUBTRACT && result->is_reversed);
    return result->kind == RESULT_INTEGER || is_largest_magnitude(result) ||
           (result->kind == RESULT_EXTREME && type_is_integer(result->variable->type) &&
            !has_companions(result));
}
