// A function that calls itself is inlined once, and that copy becomes a routine. What all of its
// calls share, such as an array or a size, stays outside it and is analysed like any other value.
#include "nest/algebra.h"
#include "nest/callee.h"
#include "nest/flow.h"
#include "nest/lower.h"
#include "nest/order.h"

// A routine that is being completed.
typedef struct {
    Lowering *lowering;
    Unit *unit;
    Routine *routine;
    GPtrArray *all, *calls; // Node: of its body
    GPtrArray *addressed;   // Variable
    GPtrArray *out, *after; // Node: before and after its first call
    GPtrArray *arguments;   // for each call, a list of Expr
    GPtrArray *operands;    // Operand: what must not meet while it runs
} Closing;

Routine *routine_new(Unit *unit, const char *name)
{
    Routine *routine = unit_allocate(unit, sizeof *routine);
    *routine = (Routine){name, .parameters = unit_list(unit), .references = unit_list(unit),
                         .locals = unit_list(unit)};
    return routine;
}

void add_routine(Lowering *lowering, const Routine *routine, GPtrArray *out)
{
    Node *scope = lower_add(lowering, NODE_SCOPE, out);
    Node *repeat = lower_add(lowering, NODE_REPEAT, scope->body);
    scope->label = ++lowering->nest->labels;
    repeat->routine = routine;
    list_append(repeat->body, routine->lowered);
    lower_exit(lowering, scope->label, repeat->body);
}

Expr *lower_recursive_call(Lowering *lowering, Frame *frame, const Expr *call, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    const Function *function = frame->function;
    if (!frame->routine) {
        frame->routine = routine_new(unit, function->name);
        frame->routine->result = frame->result;
    }
    Expr *result =
        frame->result ? lower_declare(lowering, "returned", function->result, out) : NULL;
    Node *node = lower_add(lowering, NODE_CALL, out);
    node->target = result;
    node->value = make_call(unit, "bpar_again", function->result, call->operands + 1,
                            call->operand_count - 1);
    node->routine = frame->routine;
    lowering->calls++;
    lowering->open_calls++;
    return result ? result : nothing(lowering);
}

// ---- Values ----

// What the body assigns to a variable of its own, if it does so just once; or NULL.
static Expr *only_value(const Closing *closing, const Expr *expr)
{
    if (expr->kind != EXPR_VARIABLE || list_has(closing->addressed, expr->variable) ||
        !list_has(closing->routine->locals, expr->variable) ||
        list_has(closing->routine->parameters, expr->variable))
        return NULL;
    return only_value_of(closing->all, expr->variable);
}

// Whether the argument is the parameter, or a copy of it that was made on the way.
static bool is_passed_on(const Closing *closing, const Expr *argument, const Expr *parameter)
{
    for (guint steps = 0; argument && steps < closing->all->len; steps++) {
        if (expr_equal(argument, parameter))
            return true;
        argument = only_value(closing, argument);
    }
    return false;
}

static bool is_always_passed_on(const Closing *closing, const GPtrArray *arguments,
                                const Expr *parameter)
{
    FOR_EACH (Expr, argument, arguments)
        if (!is_passed_on(closing, argument, parameter))
            return false;
    return true;
}

static void add_parameter(const Closing *closing, Variable *parameter, const GPtrArray *arguments)
{
    g_ptr_array_add(closing->routine->parameters, parameter);
    g_ptr_array_add(closing->routine->locals, parameter);
    for (guint k = 0; k < arguments->len; k++)
        g_ptr_array_add(closing->arguments->pdata[k], arguments->pdata[k]);
}

// ---- Pointers that move along one array ----

// Returns what stands for the pointer in the body, or NULL if it cannot be passed in this way.
static Expr *pass_offset(const Closing *closing, const GPtrArray *arguments, Expr *pointer)
{
    Unit *unit = closing->unit;
    GPtrArray *offsets = unit_list(unit);
    FOR_EACH (Expr, argument, arguments)
        g_ptr_array_add(offsets, is_passed_on(closing, base_of(argument), pointer)
                                     ? distance_from(unit, base_of(argument), argument)
                                     : NULL);
    if (list_has(offsets, NULL))
        return NULL;
    const char *name = unit_format(unit, "%s_offset", pointer->variable->name);
    Expr *offset = lower_temporary(closing->lowering, name, make_long(unit, 0), closing->out);
    for (guint k = 0; k < offsets->len; k++)
        offsets->pdata[k] = make_sum(unit, offset, offsets->pdata[k]);
    add_parameter(closing, offset->variable, offsets);
    return expr_binary(unit, pointer->type, OP_ADD, pointer, offset);
}

// ---- Pointers to a caller's variables ----

static const Expr *local_object(const Closing *closing, const Expr *pointer)
{
    bool is_address = pointer->kind == EXPR_ADDRESS || expr_is_decay(pointer);
    return is_address && list_has(closing->routine->locals, variable_of(pointer->operands[0]))
               ? pointer->operands[0]
               : NULL;
}

// The type of the locals that calls point at, if the others pass the parameter on; or NULL.
static const Type *object_type(const Closing *closing, const GPtrArray *arguments,
                               const Expr *pointer)
{
    const Type *type = NULL;
    FOR_EACH (Expr, argument, arguments) {
        const Expr *object = local_object(closing, argument);
        if (object ? type && type != object->type : !is_passed_on(closing, argument, pointer))
            return NULL;
        type = object ? object->type : type;
    }
    return type && type->size > 0 && !type->holds_pointer ? type : NULL;
}

// Like pass_offset. The first call works on a copy, so that the analysis sees what it does to the
// original; an array's length is known only from `first`, that call's argument.
static Expr *pass_reference(const Closing *closing, const GPtrArray *arguments, Expr *pointer,
                            const Expr *first)
{
    Unit *unit = closing->unit;
    const Type *type = object_type(closing, arguments, pointer);
    bool is_array = type && type->kind == TYPE_ARRAY;
    if (!type || (is_array ? type->element : type) != pointer->type->element ||
        (is_array && !(expr_is_decay(first) && first->operands[0]->type == type)))
        return NULL;
    Expr *object = lower_declare(closing->lowering, pointer->variable->name, type, closing->out);
    Expr *address = make_address(unit, object);
    GPtrArray *addresses = unit_list(unit);
    FOR_EACH (Expr, argument, arguments)
        g_ptr_array_add(addresses, local_object(closing, argument) ? argument : address);
    add_parameter(closing, object->variable, addresses);
    g_ptr_array_add(closing->routine->references, object->variable);

    Expr *original = make_index(unit, pointer, make_long(unit, 0));
    Operand *operand = unit_allocate(unit, sizeof *operand);
    *operand = (Operand){unit_list(unit), original, .has_call = true};
    g_ptr_array_add(closing->operands, operand);
    lower_copy(closing->lowering, address, pointer, type, closing->out);
    if (may_write(closing->lowering->nest, closing->routine->lowered, original)) {
        closing->routine->writes_references = true;
        g_ptr_array_add(operand->nodes, node_assign(unit, first->place, original, original));
        lower_copy(closing->lowering, pointer, address, type, closing->after);
    }
    return address;
}

// ---- The routine ----

// Returns what stands for the parameter in the body.
static Expr *pass(const Closing *closing, Expr *parameter, const Expr *first_call, int position)
{
    GPtrArray *arguments = unit_list(closing->unit);
    FOR_EACH (Node, call, closing->calls)
        g_ptr_array_add(arguments, call->value->operands[position]);
    Variable *variable = parameter->variable;
    bool is_steady = !variable || (!nodes_write(closing->routine->lowered, variable) &&
                                   !list_has(closing->addressed, variable));
    if (is_steady && is_always_passed_on(closing, arguments, parameter))
        return parameter;
    if (!variable || is_function_pointer(variable->type)) {
        nest_refuse(closing->lowering->nest, first_call->place, NULL,
                    "'%s' passes different functions to itself", closing->routine->name);
        return parameter;
    }
    Expr *pointer = NULL;
    if (is_steady && variable->type->kind == TYPE_POINTER)
        pointer = pass_offset(closing, arguments, parameter);
    if (is_steady && variable->type->kind == TYPE_POINTER && !pointer)
        pointer = pass_reference(closing, arguments, parameter, first_call->operands[position]);
    if (!pointer)
        add_parameter(closing, variable, arguments);
    return pointer ? pointer : parameter;
}

static void pass_all(const Closing *closing, const Frame *frame, const Expr *first_call)
{
    Unit *unit = closing->unit;
    GPtrArray *parameters = unit_list(unit), *replacements = unit_list(unit);
    FOR_EACH (Variable, declared, frame->function->parameters) {
        Expr *parameter = g_hash_table_lookup(frame->values, declared);
        g_ptr_array_add(parameters, parameter);
        g_ptr_array_add(replacements, pass(closing, parameter, first_call, (int)parameters->len));
    }
    for (guint k = 0; k < closing->calls->len; k++) {
        Node *call = closing->calls->pdata[k];
        const GPtrArray *arguments = closing->arguments->pdata[k];
        call->value = make_call(unit, "bpar_again", call->value->type, (Expr **)arguments->pdata,
                                (int)arguments->len);
    }
    for (guint k = 0; k < parameters->len; k++)
        nodes_replace(unit, closing->routine->lowered, parameters->pdata[k],
                      replacements->pdata[k]);
}

static bool repeats_call(const Node *node, const void *call)
{
    return node->kind == NODE_REPEAT && nodes_any(node->body, is_same_node, call);
}

static void find_calls(const Closing *closing)
{
    Routine *routine = closing->routine;
    FOR_EACH (Node, node, closing->all) {
        if (node->routine && node->kind == NODE_CALL && !node->routine->lowered)
            nest_refuse(closing->lowering->nest, node->place, "write one of them as a loop",
                        "'%s' calls both itself and '%s', which calls it", routine->name,
                        node->routine->name);
        if (node->routine != routine)
            continue;
        routine->branches = closing->calls->len || nodes_any(routine->lowered, repeats_call, node);
        g_ptr_array_add(closing->calls, node);
        g_ptr_array_add(closing->arguments, unit_list(closing->unit));
        closing->lowering->open_calls--;
    }
}

void lower_routine(Lowering *lowering, const Expr *call, GPtrArray *body, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Nest *nest = lowering->nest;
    Routine *routine = lowering->frame->routine;
    routine->lowered = body;
    for (guint k = lowering->frame->first_local; k < nest->variables->len; k++)
        g_ptr_array_add(routine->locals, nest->variables->pdata[k]);
    Operand *whole = unit_allocate(unit, sizeof *whole);
    *whole = (Operand){body, .has_call = true};
    Closing closing = {lowering,
                       unit,
                       routine,
                       nodes_flatten(unit, body),
                       unit_list(unit),
                       nodes_addressed(unit, body),
                       out,
                       unit_list(unit),
                       unit_list(unit),
                       list_of(unit, whole)};
    find_calls(&closing);
    pass_all(&closing, lowering->frame, call);
    note_unordered(lowering, closing.operands);
    add_routine(lowering, routine, out);
    list_append(out, closing.after);
}
