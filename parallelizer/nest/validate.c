#include "nest/validate.h"

#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/capture.h"
#include "nest/flow.h"
#include "nest/library.h"

static const char *const USE_SUBSCRIPTS = "index the array with the loop's counter";

static bool refuse_foreign(const Expr *expr, const void *data)
{
    Nest *nest = (Nest *)data;
    if (expr->kind == EXPR_VARIABLE && !nest_owns(nest, expr->variable) &&
        !is_shared_constant(expr->variable))
        nest_refuse(nest, expr->place, NULL, "it uses the address or a bit-field of '%s'",
                    expr->variable->name);
    for (int k = expr->kind == EXPR_CALL; k < expr->operand_count; k++)
        if (expr->operands[k]->kind == EXPR_FUNCTION && !calls_system(expr, "qsort"))
            nest_refuse(nest, expr->place, NULL, "it takes the address of '%s'",
                        expr->operands[k]->function->name);
    if (expr->kind == EXPR_CAST && !expr_is_decay(expr) && !type_is_printable(expr->type))
        nest_refuse(nest, expr->place, "declare the type outside the function",
                    "it casts to a local or variable-length type");
    return false;
}

static const char *name_of_root(const Expr *expr)
{
    while (expr->kind != EXPR_VARIABLE && expr->operand_count)
        expr = expr->operands[0];
    return expr->kind == EXPR_VARIABLE ? expr->variable->name : "a pointer";
}

// A worker's addresses are not the host's, so a pointer may only be indexed: one that the launch
// passes, one from a table of rows, or that of an array in place.
static void check_pointers(Nest *nest, const Node *node, const Expr *expr, bool is_indexed)
{
    if (!expr)
        return;
    if (expr->type->kind == TYPE_POINTER) {
        bool is_passed = expr->kind == EXPR_VARIABLE && !nodes_write(nest->body, expr->variable) &&
                         nest_capture_of(nest, expr->variable) &&
                         !nodes_write(nest->prologue, expr->variable);
        bool is_row = expr->kind == EXPR_INDEX && !expr_is_decay(expr->operands[0]);
        if (!is_indexed || !(is_passed || is_row || expr_is_decay(expr)))
            nest_refuse(nest, node->place, USE_SUBSCRIPTS,
                        "where '%s' points cannot be told before the loop runs",
                        name_of_root(expr));
    }
    for (int k = 0; k < expr->operand_count; k++) {
        const Expr *operand = expr->operands[k];
        bool is_reference_argument = node->kind == NODE_CALL && expr == node->value &&
                                     (operand->kind == EXPR_ADDRESS || expr_is_decay(operand));
        check_pointers(nest, node, is_reference_argument ? operand->operands[0] : operand,
                       expr->kind == EXPR_INDEX && k == 0);
    }
}

static bool check_node(const Node *node, const void *data)
{
    Nest *nest = (Nest *)data;
    const Expr *parts[] = {node->target, node->value, node->begin, node->end};
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++)
        check_pointers(nest, node, parts[k], false);
    if (node->value && node->value->kind == EXPR_FUNCTION)
        nest_refuse(nest, node->place, NULL, "it takes the address of '%s'",
                    node->value->function->name);
    if (node->kind == NODE_LOOP && expr_any(node->end, is_stored_by, node->body)) {
        nest->restless = nest->obstacle.cause ? nest->restless : node->source;
        nest_refuse(nest, node->place, "copy the bound to a variable first",
                    "a loop may change its own bound");
    }
    if (node->target && variable_of(node->target) && !nest_owns(nest, variable_of(node->target)))
        nest_refuse(nest, node->place, NULL, "it assigns to a constant");
    return false;
}

static bool casts_to_variable_type(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == EXPR_CAST && !expr_is_decay(expr) && type_is_variable(expr->type);
}

static bool passes_to_routine(const Node *node, const void *variable)
{
    return is_routine(node, NULL) && !list_has(node->routine->locals, variable) &&
           nodes_mention(node->body, variable);
}

static bool passes_to_callback(const Node *node, const void *variable)
{
    return passes_to_routine(node, variable) && node->routine->callback;
}

static void check_variable(Nest *nest, const Variable *variable, const GPtrArray *all)
{
    const Capture *capture = nest_capture_of(nest, variable);
    bool is_array =
        capture ? variable->type->kind == TYPE_POINTER : is_variable_array(variable->type);
    if (!type_is_printable(is_array ? type_innermost(variable->type) : variable->type))
        nest_refuse(nest, nest->stmt->place, "declare the type outside the function, with a name",
                    "the type of '%s' is local or has no name", variable->name);
    if (capture && expr_any(capture->origin, casts_to_variable_type, NULL))
        nest_refuse(nest, nest->stmt->place, "keep the cast pointer in a variable before the loop",
                    "it casts a pointer to rows of variable length");
    if (!capture && is_array && !is_variable_row(variable->type) &&
        nodes_any(all, passes_to_routine, variable))
        nest_refuse(nest, nest->stmt->place, "give its rows a constant length",
                    "a recursive function uses the variable-length array '%s'", variable->name);
    if (nodes_any(all, passes_to_callback, variable))
        nest_refuse(nest, nest->stmt->place, "sort structs that hold their keys",
                    "a comparison for qsort uses '%s'", variable->name);
    if (capture && !is_invariant(capture->origin, all))
        nest_refuse(nest, nest->stmt->place, USE_SUBSCRIPTS, "'%s' moves while the loop runs",
                    variable->name);
}

void validate_nest(Nest *nest, const GPtrArray *all)
{
    nodes_any(nest->body, check_node, nest);
    nodes_any_expr(all, refuse_foreign, nest);
    FOR_EACH (Variable, variable, nest->variables)
        check_variable(nest, variable, all);
}
