// qsort stays a call, since only the library knows where it leaves elements that compare equal. It
// sorts a copy, and its comparison becomes a routine that takes two elements by address.
#include "nest/algebra.h"
#include "nest/library.h"
#include "nest/lower.h"

// Appends the routine, and returns the function that it is going to be.
static Expr *lower_comparison(Lowering *lowering, Expr *function, const Type *element,
                              GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Nest *nest = lowering->nest;
    Routine *routine = routine_new(unit, function->function->name);
    guint first_local = nest->variables->len;
    Expr *call = expr_new(unit, EXPR_CALL, type_int(unit), 3);
    call->operands[0] = function;
    for (int k = 1; k <= 2; k++) {
        Expr *object = lower_declare(lowering, k == 1 ? "left" : "right", element, out);
        call->operands[k] = make_address(unit, object);
        g_ptr_array_add(routine->parameters, object->variable);
        g_ptr_array_add(routine->references, object->variable);
    }
    Expr *result = lower_declare(lowering, "order", call->type, out);
    routine->result = result->variable;
    routine->lowered = unit_list(unit);
    lower_assign(lowering, result, lower_call(lowering, call, routine->lowered), routine->lowered);
    for (guint k = first_local; k < nest->variables->len; k++)
        g_ptr_array_add(routine->locals, nest->variables->pdata[k]);
    add_routine(lowering, routine, out);
    Expr *name = make_call(unit, "bpar_comparison", call->type, NULL, 0)->operands[0];
    routine->callback = name->function;
    return name;
}

bool lower_sort(Lowering *lowering, const Expr *expr, GPtrArray *out)
{
    if (!calls_system(expr, "qsort") || expr->operand_count != 5 ||
        expr->operands[1]->type->kind != TYPE_POINTER)
        return false;
    Unit *unit = lowering->unit;
    Expr *function = function_in(lowering, expr->operands[4]);
    const Type *element = typed_pointer(expr->operands[1])->type->element;
    const Type *type = type_array(unit, element, -1);
    if (function->kind != EXPR_FUNCTION || !is_variable_row(type) || element->kind == TYPE_ARRAY ||
        element->holds_const || !is_constant(simplified(unit, expr->operands[3]), element->size))
        return false;
    Expr *call = lower_operands(lowering, expr, 1, out);
    if (lowering->nest->obstacle.cause)
        return true;
    int open_calls = lowering->open_calls;
    Expr *original = lower_temporary(lowering, "unsorted", typed_pointer(call->operands[1]), out);
    Expr *count = lower_temporary(lowering, "count", signed_size(unit, call->operands[2]), out);
    Expr *copy = lower_allocated(lowering, "sorted", type,
                                 make_product(unit, count, make_long(unit, element->size)), out);
    call->operands[1] = make_address(unit, copy);
    call->operands[2] = count;
    lower_copies(lowering, call->operands[1], original, count, out);
    call->operands[4] = lower_comparison(lowering, function, element, out);
    // In one scope with the routine, the call cannot be parted from it.
    Node *scope = out->pdata[out->len - 1], *sort = node_new(unit, NODE_CALL, scope->place);
    sort->value = call;
    g_ptr_array_insert(scope->body, 0, sort);
    lower_copies(lowering, original, call->operands[1], count, out);
    if (lowering->open_calls != open_calls)
        nest_refuse(lowering->nest, expr->place, NULL,
                    "a comparison calls the function that sorts");
    return true;
}
