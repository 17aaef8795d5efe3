// Calls of the program's own functions are inlined; those of pure library functions stay.
#include "nest/algebra.h"
#include "nest/callee.h"
#include "nest/environment.h"
#include "nest/library.h"
#include "nest/lower.h"

enum { LARGEST_COPIED_ARGUMENT = 24, LARGEST_EXPRESSION = 4000, MOST_CALLEES = 4 };

static bool has_effect(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    if (expr->kind == EXPR_CALL)
        return expr->operands[0]->kind != EXPR_FUNCTION ||
               !is_pure_library_function(expr->operands[0]->function);
    return expr->kind == EXPR_ASSIGN || expr->kind == EXPR_INCREMENT || expr->kind == EXPR_OPAQUE;
}

// The expression that is all a function does, if it has no side effects.
static Expr *formula_of(const Function *function)
{
    const GPtrArray *body = function->body->children;
    const Stmt *only = body && body->len == 1 ? body->pdata[0] : NULL;
    return only && only->kind == STMT_RETURN && only->expr &&
                   !expr_any(only->expr, has_effect, NULL)
               ? only->expr
               : NULL;
}

static void bind_argument(Lowering *lowering, Variable *parameter, Expr *value, bool may_copy,
                          GPtrArray *out)
{
    if (is_function_pointer(parameter->type) &&
        (value->kind == EXPR_FUNCTION || (value->variable && !value->variable->is_assigned)) &&
        !parameter->is_assigned && !parameter->address_taken) {
        g_hash_table_insert(lowering->frame->values, parameter, value);
        return;
    }
    // Variable lengths must agree with the argument's, so its own type serves.
    if (!type_is_variable(parameter->type))
        value = make_cast(lowering->unit, parameter->type, value);
    if (!may_copy || parameter->address_taken || expr_size(value) > LARGEST_COPIED_ARGUMENT)
        value = lower_temporary(lowering, parameter->name, value, out);
    g_hash_table_insert(lowering->frame->values, parameter, value);
}

static Expr *lower_body(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    Frame *frame = lowering->frame;
    const Function *function = frame->function;
    frame->first_local = lowering->nest->variables->len;
    Expr *result = nothing(lowering);
    if (function->result->kind != TYPE_VOID) {
        const char *name = unit_format(lowering->unit, "%s_result", function->name);
        result = lower_declare(lowering, name, function->result, out);
        frame->result = result->variable;
    }
    frame->return_label = ++lowering->nest->labels;
    GPtrArray *nodes = unit_list(lowering->unit);
    lower_stmt(lowering, function->body, nodes);
    GPtrArray *body = frame->routine ? unit_list(lowering->unit) : out;
    lower_scope(lowering, frame->return_label, nodes, body);
    if (frame->routine && !lowering->nest->obstacle.cause)
        lower_routine(lowering, call, body, out);
    return result;
}

static Expr *inline_call(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    const Function *function = call->operands[0]->function;
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Frame frame = {.function = function, .values = values, .caller = lowering->frame};
    lowering->frame = &frame;
    lowering->calls++;
    Expr *formula = formula_of(function);
    if (expr_any(function->lengths, has_effect, NULL))
        nest_refuse(lowering->nest, call->place, NULL, "an array's length has side effects");
    for (int k = 1; k < call->operand_count; k++)
        bind_argument(lowering, function->parameters->pdata[k - 1], call->operands[k], formula,
                      out);
    Expr *result = formula ? lower_expr(lowering, formula, out) : lower_body(lowering, call, out);
    lowering->frame = frame.caller;
    if (expr_size(result) > LARGEST_EXPRESSION)
        nest_refuse(lowering->nest, call->place, NULL, "it is too costly to analyse");
    return function->result->kind == TYPE_VOID
               ? result
               : make_cast(lowering->unit, function->result, result);
}

static bool may_inline(Lowering *lowering, const Expr *call)
{
    const Function *function = call->operands[0]->function;
    if (!function->body || function->is_replaceable || function->is_variadic)
        return nest_refuse(lowering->nest, call->place,
                           function->is_system ? "move the call to a loop of its own"
                                               : "define it in this file, as static",
                           "it calls '%s', which may have side effects", function->name);
    if ((int)function->parameters->len != call->operand_count - 1)
        return nest_refuse(lowering->nest, call->place, NULL,
                           "it calls '%s' with the wrong number of arguments", function->name);
    return true;
}

Expr *function_in(const Lowering *lowering, Expr *pointer)
{
    Expr *bound = g_hash_table_lookup(lowering->frame->values, designator(pointer)->variable);
    return designator(bound ? bound : pointer);
}

static Expr *lower_direct_call(Lowering *lowering, const Expr *call_as_written, Expr *callee,
                               GPtrArray *out)
{
    Expr *expr = expr_copy(lowering->unit, call_as_written);
    expr->operands[0] = callee;
    if (is_block_call(expr) && call_as_written == lowering->discarded) {
        Expr *call = lower_operands(lowering, expr, 1, out);
        if (!lowering->nest->obstacle.cause && !lower_block_call(lowering, call, out))
            nest_refuse(lowering->nest, expr->place, "write it as a loop",
                        "it calls '%s' on bytes that may not be whole numbers of one type",
                        expr_callee(expr)->name);
        return nothing(lowering);
    }
    if (lower_sort(lowering, expr, out))
        return nothing(lowering);
    Expr *special = lower_heap_call(lowering, expr, out);
    if (special || (special = lower_draw(lowering, expr, out)) ||
        (special = lower_library_call(lowering, expr, out)))
        return special;
    bool is_library = is_pure_library_function(expr->operands[0]->function);
    if (!is_library && !may_inline(lowering, expr))
        return nothing(lowering);
    Expr *call = lower_operands(lowering, expr, 1, out);
    if (lowering->nest->obstacle.cause)
        return nothing(lowering);
    for (Frame *frame = lowering->frame; frame; frame = frame->caller)
        if (frame->function == callee->function)
            return lower_recursive_call(lowering, frame, call, out);
    if (!is_library)
        return inline_call(lowering, call, out);
    if (calls_function(call, "lgamma") && reads_sign_of_gamma(lowering->unit))
        nest_refuse(lowering->nest, call->place, NULL,
                    "it sets 'signgam', which the program reads");
    lowering->nest->calls_library |= !is_cheap_call(call);
    return calls_function(call, "expect") ? call->operands[1] : call;
}

// Each likely function gets a branch, and the launch refuses if the pointer is none of them.
static Expr *lower_indirect_call(Lowering *lowering, const Expr *call, const Variable *pointer,
                                 GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Nest *nest = lowering->nest;
    GPtrArray *functions = likely_functions(unit, nest->function, pointer);
    if (!functions->len || functions->len > MOST_CALLEES ||
        list_has(nest->uncounted, lowering->stmt)) {
        nest_refuse(nest, call->place, "call the function by its name",
                    "it calls through a pointer");
        return nothing(lowering);
    }
    Expr *address =
        make_verbatim(unit, type_long(unit), unit_format(unit, "(long)%s", pointer->name));
    Expr *result =
        call->type->kind == TYPE_VOID ? NULL : lower_declare(lowering, "returned", call->type, out);
    FOR_EACH (Expr, function, functions) {
        Node *branch = lower_add(lowering, NODE_IF, out);
        branch->value =
            make_comparison(unit, OP_EQUAL, address, expr_cast(unit, address->type, function));
        Expr *value = lower_direct_call(lowering, call, function, branch->body);
        if (result)
            lower_assign(lowering, result, value, branch->body);
        out = branch->otherwise;
    }
    lower_failure(lowering, out);
    return result ? result : nothing(lowering);
}

Expr *lower_call(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    Expr *callee = function_in(lowering, call->operands[0]);
    return callee->kind == EXPR_FUNCTION
               ? lower_direct_call(lowering, call, callee, out)
               : lower_indirect_call(lowering, call, callee->variable, out);
}
