// Library functions that take pointers. Those on strings become loops, and those that store a few
// numbers work on a copy, so that a nest's own nodes make every access to its arrays.
#include "nest/algebra.h"
#include "nest/library.h"
#include "nest/lower.h"

// ---- Strings ----

// A repeat that counts `at` up from 0.
typedef struct {
    Lowering *lowering;
    Expr *at;
    GPtrArray *body;
    int label;
    bool crosses_rows;
} Scan;

static Scan open_scan(Lowering *lowering, GPtrArray *out)
{
    Expr *at = lower_temporary(lowering, "at", make_long(lowering->unit, 0), out);
    Node *scope = lower_add(lowering, NODE_SCOPE, out);
    scope->label = ++lowering->nest->labels;
    return (Scan){lowering, at, lower_add(lowering, NODE_REPEAT, scope->body)->body,
                  .label = scope->label};
}

static void stop_if(const Scan *scan, Expr *condition)
{
    Node *test = lower_add(scan->lowering, NODE_IF, scan->body);
    test->value = condition;
    lower_exit(scan->lowering, scan->label, test->body);
}

static void close_scan(const Scan *scan)
{
    lower_assign(scan->lowering, scan->at, make_offset(scan->lowering->unit, scan->at, 1),
                 scan->body);
}

static Expr *byte_at(const Scan *scan, Expr *text)
{
    Unit *unit = scan->lowering->unit;
    Expr *byte = make_step(unit, typed_pointer(text), scan->at, scan->crosses_rows);
    return make_cast(unit, type_integer(unit, 1, false), byte);
}

static Expr *lower_length(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    Scan scan = open_scan(lowering, out);
    stop_if(&scan, make_not(lowering->unit, byte_at(&scan, call->operands[1])));
    close_scan(&scan);
    return make_cast(lowering->unit, call->type, scan.at);
}

static bool is_literal(Expr *text)
{
    const Expr *base = typed_pointer(text);
    return expr_is_decay(base) && base->operands[0]->kind == EXPR_STRING;
}

static Expr *sign_of(Unit *unit, Expr *order)
{
    Expr *zero = expr_integer(unit, order->type, 0);
    return make_difference(unit, make_comparison(unit, OP_GREATER, order, zero),
                           make_comparison(unit, OP_LESS, order, zero));
}

// The library returns the difference of two bytes; compilers fold two literals to its sign.
static Expr *lower_comparison(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Expr *order = lower_temporary(lowering, "order", nothing(lowering), out);
    Scan scan = open_scan(lowering, out);
    scan.crosses_rows = calls_system(call, "memcmp");
    if (call->operand_count == 4)
        stop_if(&scan,
                expr_binary(unit, order->type, OP_EQUAL,
                            make_cast(unit, call->operands[3]->type, scan.at), call->operands[3]));
    Expr *left = byte_at(&scan, call->operands[1]);
    lower_assign(lowering, order, make_difference(unit, left, byte_at(&scan, call->operands[2])),
                 scan.body);
    stop_if(&scan, order);
    if (!scan.crosses_rows)
        stop_if(&scan, make_not(unit, left));
    close_scan(&scan);
    bool is_folded = is_literal(call->operands[1]) && is_literal(call->operands[2]) &&
                     (call->operand_count == 3 || call->operands[3]->kind == EXPR_INTEGER);
    return is_folded ? sign_of(unit, order) : order;
}

static bool points_at_bytes(Expr *pointer)
{
    const Type *element = typed_pointer(pointer)->type->element;
    return element && type_is_integer(element) && element->size == 1 && !element->is_volatile;
}

static bool compares_bytes(const Expr *call)
{
    bool is_known = call->operand_count == 3
                        ? calls_system(call, "strcmp")
                        : call->operand_count == 4 &&
                              (calls_system(call, "strncmp") || calls_system(call, "memcmp"));
    return is_known && points_at_bytes(call->operands[1]) && points_at_bytes(call->operands[2]);
}

// ---- Results through pointers ----

// The length of the generator's state that the call advances, or 0.
static int state_length(const Lowering *lowering, const Expr *call)
{
    FOR_EACH (Function, function, lowering->unit->functions)
        if (g_str_equal(function->name, "lcong48")) // changes the multiplier, on rank 0 only
            return 0;
    return calls_system(call, "rand_r") ? 1
           : calls_system(call, "erand48") || calls_system(call, "nrand48") ||
                   calls_system(call, "jrand48")
               ? 3
               : 0;
}

// Another file may have called lcong48. One step from a known state shows whether it has.
static void require_standard_multiplier(Nest *nest)
{
    static const char *const test = "erand48(__extension__(unsigned short[]){1, 0, 0}) == "
                                    "(25214903917.0 + 11.0) / 281474976710656.0";
    FOR_EACH (Expr, condition, nest->conditions)
        if (condition->text == test)
            return;
    g_ptr_array_add(nest->conditions, make_verbatim(nest->unit, type_int(nest->unit), test));
}

static Expr *lower_on_copies(Lowering *lowering, Expr *call, int length, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    GPtrArray *after = unit_list(unit);
    for (int k = 1; k < call->operand_count; k++) {
        const Type *type = call->operands[k]->type->element;
        if (!type)
            continue;
        type = length > 1 ? type_array(unit, type, length) : type;
        Expr *pointer = lower_temporary(lowering, "pointer", call->operands[k], out);
        call->operands[k] =
            make_address(unit, lower_declare(lowering, length ? "state" : "part", type, out));
        if (length)
            lower_copy(lowering, call->operands[k], pointer, type, out);
        lower_copy(lowering, pointer, call->operands[k], type, after);
    }
    Expr *result =
        call->type->kind == TYPE_VOID ? NULL : lower_declare(lowering, "returned", call->type, out);
    Node *node = lower_add(lowering, NODE_CALL, out);
    node->target = result;
    node->value = call;
    if (result && calls_function(call, "remquo")) { // it stores no quotient beside a NaN
        Node *test = lower_add(lowering, NODE_IF, out);
        test->value =
            make_not(unit, make_call(unit, "__builtin_isnan", type_int(unit), &result, 1));
        out = test->body;
    }
    list_append(out, after);
    lowering->nest->calls_library |= !length;
    if (length > 1)
        require_standard_multiplier(lowering->nest);
    return result ? result : nothing(lowering);
}

Expr *lower_library_call(Lowering *lowering, const Expr *expr, GPtrArray *out)
{
    bool measures = calls_system(expr, "strlen") && expr->operand_count == 2 &&
                    points_at_bytes(expr->operands[1]);
    int length = state_length(lowering, expr);
    if (!measures && !compares_bytes(expr) && !length && !stores_results(expr))
        return NULL;
    Expr *call = lower_operands(lowering, expr, 1, out);
    if (lowering->nest->obstacle.cause)
        return nothing(lowering);
    lowering->calls++;
    if (measures)
        return lower_length(lowering, call, out);
    return compares_bytes(expr) ? lower_comparison(lowering, call, out)
                                : lower_on_copies(lowering, call, length, out);
}
