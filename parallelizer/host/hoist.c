// Decides which expressions can be evaluated ahead of a stretch of serial code.
#include "host/scope.h"
#include "ir/print.h"
#include "ir/source.h"

bool can_name(const Scope *scope, const Variable *variable)
{
    if (g_hash_table_contains(scope->changes.declared, variable) ||
        source_defines(scope->program->unit->source, variable->name))
        return false;
    if (variable->storage == STORAGE_GLOBAL)
        return variable->order && variable->order < scope->function->function->order &&
               !g_hash_table_contains(scope->function->names, variable->name);
    return true;
}

// A callee's summary may use a struct that is defined only after the caller.
static bool is_complete(const Scope *scope, const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return is_complete(scope, type->element);
    return type->order < scope->function->function->order;
}

static bool keeps_value(const Scope *scope, const Variable *variable, const Type *part)
{
    return !g_hash_table_contains(scope->changes.variables, variable) &&
           !changes_secretly(&scope->changes, variable, part);
}

bool can_hoist_address(const Scope *scope, Expr *lvalue, bool is_reached)
{
    switch (lvalue->kind) {
    case EXPR_VARIABLE:
        return can_name(scope, lvalue->variable);
    case EXPR_MEMBER:
        return !source_defines(scope->program->unit->source, lvalue->text) && *lvalue->text &&
               can_hoist_address(scope, lvalue->operands[0], is_reached);
    case EXPR_INDEX:
        return is_complete(scope, lvalue->type) &&
               can_hoist(scope, lvalue->operands[0], is_reached) &&
               can_hoist(scope, lvalue->operands[1], is_reached);
    default:
        return false;
    }
}

static gboolean are_equal(const void *left, const void *right)
{
    return expr_equal(left, right);
}

// Whether the lvalue exists even where the program would not have read it.
static bool surely_exists(const Scope *scope, const Expr *lvalue)
{
    if (lvalue->kind == EXPR_MEMBER)
        return surely_exists(scope, lvalue->operands[0]);
    if (lvalue->kind != EXPR_INDEX)
        return true;
    const Expr *pointer = lvalue->operands[0], *subscript = lvalue->operands[1];
    if (subscript->kind != EXPR_INTEGER)
        return false;
    if (expr_is_decay(pointer))
        return subscript->value >= 0 && subscript->value < pointer->operands[0]->type->length &&
               surely_exists(scope, pointer->operands[0]);
    return subscript->value == 0 &&
           g_ptr_array_find_with_equal_func(scope->valid, pointer, are_equal, NULL);
}

bool keeps_contents(const Scope *scope, Expr *lvalue)
{
    const Variable *variable = enclosing_lvalue(lvalue)->variable;
    if (lvalue->type->is_volatile)
        return false;
    if (variable)
        return keeps_value(scope, variable, lvalue->type);
    return !changes_memory(&scope->changes, lvalue->type) &&
           !(scope->must_last && scope->changes.frees);
}

static bool can_hoist_load(const Scope *scope, Expr *lvalue, bool is_reached)
{
    if (!can_hoist_address(scope, lvalue, is_reached) ||
        !(is_reached || surely_exists(scope, lvalue)))
        return false;
    if (lvalue->variable && !is_reached && may_be_unset(scope->program, lvalue))
        return false;
    return keeps_contents(scope, lvalue);
}

static bool can_hoist_cast(const Scope *scope, Expr *cast, bool is_reached)
{
    if (expr_is_decay(cast))
        return can_hoist_address(scope, cast->operands[0], is_reached);
    // Only the names of built-in types are sure to mean the same here.
    const Type *innermost = cast->type;
    while (innermost->element)
        innermost = innermost->element;
    bool is_spelled = type_is_printable(cast->type) && innermost->kind != TYPE_RECORD;
    return (cast->is_implicit || is_spelled) && can_hoist(scope, cast->operands[0], is_reached);
}

static bool may_trap(const Expr *expr)
{
    if ((expr->op != OP_DIVIDE && expr->op != OP_REMAINDER) || !type_is_integer(expr->type))
        return false;
    const Expr *divisor = expr->operands[1];
    while (divisor->kind == EXPR_CAST && divisor->is_implicit)
        divisor = divisor->operands[0];
    return divisor->kind != EXPR_INTEGER || divisor->value <= 0;
}

// A copy would draw the compiler's warning a second time.
static bool mixes_signs(const Expr *expr)
{
    if (expr->kind != EXPR_CONDITIONAL && (expr->op < OP_LESS || expr->op > OP_NOT_EQUAL))
        return false;
    for (int i = 0; i < expr->operand_count; i++) {
        const Expr *operand = expr->operands[i];
        if (operand->is_implicit && operand->type->kind == TYPE_UNSIGNED &&
            operand->operands[0]->type->kind == TYPE_SIGNED &&
            operand->operands[0]->kind != EXPR_INTEGER)
            return true;
    }
    return false;
}

static bool can_hoist_operation(const Scope *scope, Expr *expr, bool is_reached)
{
    if (expr->op == OP_COMMA || mixes_signs(expr) || (may_trap(expr) && !is_reached))
        return false;
    // The copy tests its own conditions, so a guarded operand is as safe as it was.
    for (int i = 0; i < expr->operand_count; i++) {
        const Type *type = expr->operands[i]->type;
        if (!can_hoist(scope, expr->operands[i], is_reached) ||
            (type->kind == TYPE_POINTER && !is_complete(scope, type->element)))
            return false;
    }
    return true;
}

bool can_hoist(const Scope *scope, Expr *expr, bool is_reached)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING:
        return true;
    case EXPR_VARIABLE:
    case EXPR_INDEX:
    case EXPR_MEMBER:
        return can_hoist_load(scope, expr, is_reached);
    case EXPR_ADDRESS:
        return can_hoist_address(scope, expr->operands[0], is_reached);
    case EXPR_CAST:
        return can_hoist_cast(scope, expr, is_reached);
    case EXPR_UNARY:
    case EXPR_BINARY:
    case EXPR_CONDITIONAL:
        return can_hoist_operation(scope, expr, is_reached);
    default:
        return false;
    }
}

static Expr *unknown_value(Unit *unit, const Type *type)
{
    return expr_new(unit, EXPR_OPAQUE, type, 0);
}

// The argument as the callee sees it. A conversion is made explicit, since it is printed elsewhere.
static Expr *argument_for(Unit *unit, const Variable *parameter, const Expr *call)
{
    unsigned index = 0;
    if (!g_ptr_array_find(expr_callee(call)->parameters, parameter, &index) ||
        (int)index + 1 >= call->operand_count)
        return unknown_value(unit, parameter->type);
    Expr *argument = call->operands[index + 1];
    if (argument->type != parameter->type) // there was no prototype
        return argument->type->kind == parameter->type->kind && !is_aggregate(parameter->type)
                   ? expr_cast(unit, parameter->type, argument)
                   : unknown_value(unit, parameter->type);
    if (type_is_variable(parameter->type)) { // the callee has its own idea of the lengths
        Expr *cast = expr_new(unit, EXPR_CAST, parameter->type, 1);
        cast->operands[0] = argument;
        return cast;
    }
    bool is_converted = argument->is_implicit && !expr_is_decay(argument);
    return is_converted ? expr_cast(unit, parameter->type, argument->operands[0]) : argument;
}

Expr *substitute_arguments(Unit *unit, Expr *expr, const Expr *call)
{
    if (expr && expr->variable && expr->variable->storage == STORAGE_PARAMETER)
        return argument_for(unit, expr->variable, call);
    if (!expr || !expr->operand_count)
        return expr;
    Expr *copy = expr_copy(unit, expr);
    for (int i = 0; i < expr->operand_count; i++)
        copy->operands[i] = substitute_arguments(unit, expr->operands[i], call);
    bool is_first = copy->kind == EXPR_INDEX && copy->operands[1]->kind == EXPR_INTEGER &&
                    copy->operands[1]->value == 0;
    return is_first ? first_element(unit, copy->operands[0]) : copy;
}
