#include "nest/algebra.h"
#include "nest/callee.h"
#include "nest/failure.h"
#include "nest/lower.h"
#include "nest/order.h"

Expr *nothing(Lowering *lowering)
{
    return expr_integer(lowering->unit, type_int(lowering->unit), 0);
}

static Operand *lower_operand(Lowering *lowering, Expr *expr, GPtrArray *out)
{
    Operand *operand = unit_allocate(lowering->unit, sizeof *operand);
    int calls = lowering->calls;
    operand->nodes = unit_list(lowering->unit);
    operand->value = lower_expr(lowering, expr, operand->nodes);
    operand->has_call = lowering->calls > calls;
    list_append(out, operand->nodes);
    return operand;
}

void note_unordered(const Lowering *lowering, GPtrArray *operands)
{
    bool has_call = false, has_nodes = false;
    FOR_EACH (Operand, operand, operands) {
        has_call |= operand->has_call;
        has_nodes |= operand->nodes->len > 0;
    }
    if (!has_call || !has_nodes || operands->len < 2)
        return;
    Unordered *expression = unit_allocate(lowering->unit, sizeof *expression);
    *expression = (Unordered){lowering->stmt->place, operands};
    g_ptr_array_add(lowering->unordered, expression);
}

static bool assigns_in_place(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == EXPR_ASSIGN || expr->kind == EXPR_INCREMENT;
}

// A list's items are evaluated one at a time, so a later one may change what this one was read
// from.
static bool is_overtaken(const Expr *list, int k)
{
    const Expr *item = list->operands[k];
    if (list->kind != EXPR_LIST || item->kind == EXPR_INTEGER || item->kind == EXPR_FLOATING ||
        item->type->kind == TYPE_ARRAY)
        return false;
    while (++k < list->operand_count)
        if (expr_any(list->operands[k], assigns_in_place, NULL))
            return true;
    return false;
}

Expr *lower_operands(Lowering *lowering, const Expr *expr, int first, GPtrArray *out)
{
    Expr *copy = expr_copy(lowering->unit, expr);
    GPtrArray *operands = unit_list(lowering->unit);
    for (int k = first; k < expr->operand_count; k++) {
        Operand *operand = lower_operand(lowering, expr->operands[k], out);
        copy->operands[k] = is_overtaken(expr, k)
                                ? lower_temporary(lowering, "item", operand->value, out)
                                : operand->value;
        g_ptr_array_add(operands, operand);
    }
    note_unordered(lowering, operands);
    return copy;
}

static Expr *promote(Unit *unit, Expr *value)
{
    bool is_narrow = type_is_integer(value->type) && value->type->size < type_int(unit)->size;
    return is_narrow ? make_cast(unit, type_int(unit), value) : value;
}

static Expr *convert(Unit *unit, const Type *type, Expr *value)
{
    Expr *cast = make_cast(unit, type, value);
    if (cast != value && cast->kind == EXPR_CAST && cast->operands[0] == value)
        cast->is_implicit = true;
    return cast;
}

// The value of `target op operand`, computed in one type and converted back to the target's.
static Expr *updated(Unit *unit, Expr *target, Operator op, Expr *operand, const Type *computation)
{
    if (target->type->kind == TYPE_POINTER)
        return expr_binary(unit, target->type, op, target, operand);
    bool is_real_in_complex =
        computation->kind == TYPE_COMPLEX && target->type->kind != TYPE_COMPLEX;
    Expr *left = is_real_in_complex ? target : convert(unit, computation, target);
    return convert(unit, target->type, expr_binary(unit, computation, op, left, operand));
}

static bool is_used(const Lowering *lowering, const Expr *expr)
{
    return expr != lowering->discarded;
}

static Expr *store(Lowering *lowering, Expr *target, Expr *value, bool is_needed, GPtrArray *out)
{
    // A bit-field holds fewer bits than its type, so the value is read back from it.
    bool is_read_back = target->kind == EXPR_VARIABLE || target->is_bit_field;
    if (is_needed && !is_read_back)
        value = lower_temporary(lowering, "value", value, out);
    lower_assign(lowering, target, value, out);
    return is_read_back ? target : value;
}

static Expr *lower_assignment(Lowering *lowering, const Expr *expr, GPtrArray *out)
{
    bool is_needed = is_used(lowering, expr);
    Operand *left = lower_operand(lowering, expr->operands[0], out);
    Operand *right = lower_operand(lowering, expr->operands[1], out);
    left->is_place = expr->op == OP_NONE;
    GPtrArray *operands = list_of(lowering->unit, left);
    g_ptr_array_add(operands, right);
    note_unordered(lowering, operands);
    Expr *target = left->value, *value = right->value;
    if (expr->op != OP_NONE)
        value = updated(lowering->unit, target, expr->op, value, expr->computation);
    return store(lowering, target, value, is_needed, out);
}

static Expr *lower_increment(Lowering *lowering, const Expr *expr, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    bool is_needed = is_used(lowering, expr);
    Expr *target = lower_expr(lowering, expr->operands[0], out);
    Expr *old =
        is_needed && expr->is_postfix ? lower_temporary(lowering, "old", target, out) : NULL;
    const Type *computation = promote(unit, target)->type;
    Expr *one = expr_integer(unit, type_int(unit), 1);
    if (type_is_arithmetic(computation) && computation->kind != TYPE_COMPLEX)
        one = convert(unit, computation, one);
    Expr *value = updated(unit, target, expr->op, one, computation);
    value = store(lowering, target, value, is_needed && !old, out);
    return old ? old : value;
}

Expr *lower_condition(Lowering *lowering, Expr *expr, GPtrArray *out)
{
    Expr *value = lower_expr(lowering, expr, out);
    if (value->type->kind != TYPE_POINTER)
        return value;
    Unit *unit = lowering->unit;
    return simplify_node(unit,
                         expr_binary(unit, type_int(unit), OP_NOT_EQUAL, value, nothing(lowering)));
}

// A choice whose arms have nodes of their own becomes an if.
static Expr *choose(Lowering *lowering, const Type *type, Expr *condition, Expr *const values[2],
                    GPtrArray *const arms[2], GPtrArray *out)
{
    Expr *result = type->kind == TYPE_VOID ? NULL : lower_declare(lowering, "chosen", type, out);
    Node *node = lower_add(lowering, NODE_IF, out);
    node->value = condition;
    node->body = arms[0];
    node->otherwise = arms[1];
    for (int k = 0; k < 2 && result; k++)
        lower_assign(lowering, result, values[k], arms[k]);
    return result ? result : nothing(lowering);
}

static Expr *lower_conditional(Lowering *lowering, const Expr *expr, GPtrArray *out)
{
    Expr *condition = lower_condition(lowering, expr->operands[0], out);
    GPtrArray *arms[] = {unit_list(lowering->unit), unit_list(lowering->unit)};
    Expr *values[] = {lower_expr(lowering, expr->operands[1], arms[0]),
                      lower_expr(lowering, expr->operands[2], arms[1])};
    if (arms[0]->len || arms[1]->len || expr->type->kind == TYPE_VOID)
        return choose(lowering, expr->type, condition, values, arms, out);
    return make_choice(lowering->unit, condition, values[0], values[1]);
}

static Expr *lower_logic(Lowering *lowering, const Expr *expr, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Expr *left = lower_condition(lowering, expr->operands[0], out);
    GPtrArray *arms[] = {unit_list(unit), unit_list(unit)};
    Expr *right = lower_condition(lowering, expr->operands[1], arms[0]);
    if (!arms[0]->len)
        return simplify_node(unit, expr_binary(unit, expr->type, expr->op, left, right));
    Expr *values[] = {make_truth(unit, right), expr_integer(unit, expr->type, expr->op == OP_OR)};
    return choose(lowering, expr->type, expr->op == OP_OR ? make_not(unit, left) : left, values,
                  arms, out);
}

static Expr *lower_name(Lowering *lowering, Expr *expr)
{
    Expr *value = g_hash_table_lookup(lowering->frame->values, expr->variable);
    return value ? value : expr;
}

static Expr *lower_plain(Lowering *lowering, const Expr *expr, GPtrArray *out)
{
    const Type *outer = lowering->wanted;
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_POINTER &&
        expr->type->element->kind != TYPE_VOID)
        lowering->wanted = expr->type->element;
    Expr *lowered = lower_operands(lowering, expr, 0, out);
    lowering->wanted = outer;
    if (lowering->nest->obstacle.cause || expr->type->kind == TYPE_VOID)
        return nothing(lowering);
    if (expr->kind == EXPR_ADDRESS)
        list_add_once(lowering->addressed, variable_of(lowered->operands[0]));
    bool changes_lengths = expr->kind == EXPR_CAST && expr->is_implicit && !expr_is_decay(expr) &&
                           type_is_variable(expr->type) && lowered->operands[0]->type->element &&
                           lowered->operands[0]->type->element->kind == TYPE_ARRAY;
    return changes_lengths ? lowered->operands[0] : simplify_node(lowering->unit, lowered);
}

static Expr *lower_binary(Lowering *lowering, const Expr *expr, GPtrArray *out)
{
    if (expr->op == OP_AND || expr->op == OP_OR)
        return lower_logic(lowering, expr, out);
    if (expr->op != OP_COMMA)
        return lower_plain(lowering, expr, out);
    bool is_needed = is_used(lowering, expr);
    lower_effects(lowering, expr->operands[0], out);
    lowering->discarded = is_needed ? NULL : expr->operands[1];
    return lower_expr(lowering, expr->operands[1], out);
}

static bool is_compound_literal(const Expr *expr)
{
    return expr->kind == EXPR_OPAQUE && expr->operand_count == 1 &&
           expr->operands[0]->kind == EXPR_LIST && expr->operands[0]->type == expr->type;
}

static int position_of(const GPtrArray *members, const char *name)
{
    for (guint k = 0; k < members->len; k++)
        if (g_str_equal(((Member *)members->pdata[k])->name, name))
            return (int)k;
    return -1;
}

// A struct's list without designators, where it can be had.
static Expr *positional(Unit *unit, Expr *list)
{
    const GPtrArray *members = list->type->members;
    if (!members || !list->operand_count || !list->operands[0]->member)
        return list;
    Expr *plain = expr_new(unit, EXPR_LIST, list->type, (int)members->len);
    for (int k = 0; k < list->operand_count; k++) {
        const Expr *item = list->operands[k];
        int at = item->member ? position_of(members, item->member) : -1;
        const Type *type = at < 0 ? NULL : ((Member *)members->pdata[at])->type;
        if (!type || plain->operands[at] || (type->members && item->operands[0]->type != type))
            return list;
        plain->operands[at] = item->operands[0];
    }
    for (int k = 0; k < plain->operand_count; k++) {
        const Type *type = ((Member *)members->pdata[k])->type;
        if (!plain->operands[k])
            plain->operands[k] = type->members ? expr_new(unit, EXPR_LIST, type, 0)
                                               : expr_integer(unit, type_int(unit), 0);
    }
    return plain;
}

static bool is_supported(Lowering *lowering, const Expr *expr)
{
    if (expr->kind == EXPR_OPAQUE)
        return nest_refuse(lowering->nest, expr->place, NULL, "it holds %s", expr->text);
    if (expr->kind == EXPR_FUNCTION)
        return nest_refuse(lowering->nest, expr->place, NULL, "it takes the address of '%s'",
                           expr->function->name);
    if ((expr->kind == EXPR_ASSIGN || expr->kind == EXPR_INCREMENT || expr->kind == EXPR_ADDRESS) &&
        expr->operands[0]->kind == EXPR_UNARY)
        return nest_refuse(lowering->nest, expr->place, "assign all of it, with CMPLX",
                           "it may set one part of a complex number");
    if (expr->type->is_volatile)
        return nest_refuse(lowering->nest, expr->place, NULL, "it uses volatile or atomic data");
    if (expr->type->kind == TYPE_OTHER && !expr->type->name)
        return nest_refuse(lowering->nest, expr->place, NULL, "it uses a type that has no name");
    return !lowering->nest->obstacle.cause;
}

Expr *lower_expr(Lowering *lowering, Expr *expr, GPtrArray *out)
{
    if (is_function_pointer(expr->type) && function_in(lowering, expr)->kind == EXPR_FUNCTION)
        return function_in(lowering, expr);
    if (is_compound_literal(expr))
        return lower_temporary(lowering, "literal", lower_expr(lowering, expr->operands[0], out),
                               out);
    if (expr->kind == EXPR_OPAQUE && expr->body && expr->type->kind == TYPE_VOID) {
        lower_stmt(lowering, expr->body, out);
        return nothing(lowering);
    }
    if ((expr->type->kind == TYPE_VOID && expr_fails(expr) && lower_failure(lowering, out)) ||
        !is_supported(lowering, expr))
        return nothing(lowering);
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return lower_name(lowering, expr);
    case EXPR_ASSIGN:
        return lower_assignment(lowering, expr, out);
    case EXPR_INCREMENT:
        return lower_increment(lowering, expr, out);
    case EXPR_CONDITIONAL:
        return lower_conditional(lowering, expr, out);
    case EXPR_BINARY:
        return lower_binary(lowering, expr, out);
    case EXPR_LIST:
        return lower_plain(lowering, positional(lowering->unit, expr), out);
    case EXPR_CALL:
        return lower_call(lowering, expr, out);
    default:
        return expr->operand_count ? lower_plain(lowering, expr, out) : expr;
    }
}

void lower_effects(Lowering *lowering, Expr *expr, GPtrArray *out)
{
    lowering->discarded = expr;
    if (expr)
        lower_expr(lowering, expr, out);
}
