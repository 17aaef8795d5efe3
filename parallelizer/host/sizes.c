#include "host/sizes.h"

#include "ir/print.h"

#include <string.h>

enum { MOST_STEPS = 400 };

typedef struct {
    const Scope *scope;
    const Stmt *loop;
    const Frame *frame;
    int *steps;
} Sizer;

static Bound bound_of(const Sizer *sizer, Expr *expr, bool is_upper);

// ---- Arithmetic ----

static Bound constant(Unit *unit, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%#.6g", CLAMP(value, -1e30, 1e30));
    char *end = digits + strlen(digits);
    while (!strchr(digits, 'e') && end[-1] == '0' && end[-2] != '.')
        *--end = '\0';
    return (Bound){unit_format(unit, value < 0 ? "(%s)" : "%s", digits), .is_constant = true,
                   .value = value};
}

static bool is_worth(Bound bound, double value)
{
    return bound.is_constant && bound.value == value;
}

static double folded(Operator op, double left, double right)
{
    return op == OP_ADD ? left + right : op == OP_SUBTRACT ? left - right : left * right;
}

static Bound combined(Unit *unit, Bound left, Operator op, Bound right)
{
    double neutral = op == OP_MULTIPLY;
    if (!left.text || !right.text)
        return (Bound){0};
    if (left.is_constant && right.is_constant)
        return constant(unit, folded(op, left.value, right.value));
    if (is_worth(right, neutral) || (is_worth(left, neutral) && op != OP_SUBTRACT))
        return left.is_constant ? right : left;
    return (Bound){.text =
                       unit_format(unit, "(%s %s %s)", left.text, print_operator(op), right.text),
                   .is_grouped = true};
}

static Bound extreme(Unit *unit, Bound first, Bound second, bool is_upper)
{
    if (!first.text || !second.text)
        return (Bound){0};
    if (first.is_constant && second.is_constant)
        return (first.value > second.value) == is_upper ? first : second;
    const char *name = is_upper ? "bpar_larger" : "bpar_smaller";
    return (Bound){.text = unit_format(unit, "%s(%s, %s)", name, first.text, second.text)};
}

// ---- Variables and loads ----

static bool find_foreign_local(Expr *expr, void *data)
{
    const Variable *variable = expr->variable;
    *(bool *)data |=
        variable && variable->storage != STORAGE_GLOBAL && variable->storage != STORAGE_PARAMETER;
    return true;
}

// The expression in the terms of the frame's caller, or NULL.
static Expr *for_caller(Unit *unit, const Frame *frame, Expr *expr)
{
    bool has_local = false;
    walk_expr(expr, &(Visitor){NULL, find_foreign_local, &has_local});
    return has_local ? NULL : substitute_arguments(unit, expr, frame->call);
}

// The value that a for statement gives a variable at its start, or NULL.
static Expr *first_value(const Stmt *loop, Variable *variable)
{
    const Expr *start = loop->start ? loop->start->expr : NULL;
    if (start && start->kind == EXPR_ASSIGN && start->op == OP_NONE)
        return start->operands[0]->variable == variable ? start->operands[1] : NULL;
    return loop->start && loop->start->variables &&
                   g_ptr_array_find(loop->start->variables, variable, NULL)
               ? variable->initializer
               : NULL;
}

static bool counts_with(const Stmt *loop, const Variable *variable)
{
    const Expr *test = loop->kind == STMT_FOR ? loop->expr : NULL;
    return test && test->kind == EXPR_BINARY && test->op >= OP_LESS &&
           test->op <= OP_GREATER_EQUAL && without_casts(test->operands[0])->variable == variable;
}

static Bound as_double(Unit *unit, const Expr *expr)
{
    return (Bound){.text = unit_format(unit, "(double)%s", print_operand(unit, expr))};
}

// The outermost loop's counter need not go back to its start.
static Bound bound_of_counter(const Sizer *sizer, const Stmt *loop, Expr *counter, bool is_upper)
{
    if (is_upper == (loop->expr->op <= OP_LESS_EQUAL))
        return bound_of(sizer, loop->expr->operands[1], is_upper);
    if (loop == sizer->loop)
        return as_double(sizer->scope->program->unit, counter);
    Expr *first = first_value(loop, counter->variable);
    return first ? bound_of(sizer, first, is_upper) : (Bound){0};
}

// That another file may hold its address does not make a change likely.
static bool is_steady(const Scope *scope, Expr *expr)
{
    const Variable *variable = expr->variable;
    return can_hoist(scope, expr, false) ||
           (variable && variable->storage == STORAGE_GLOBAL && !variable->address_taken &&
            !variable->type->is_volatile && can_name(scope, variable) &&
            !g_hash_table_contains(scope->changes.variables, variable));
}

static Bound bound_of_leaf(const Sizer *sizer, Expr *expr, bool is_upper)
{
    const Frame *frame = sizer->frame;
    const Variable *variable = expr->variable;
    Unit *unit = sizer->scope->program->unit;
    if (variable && variable->is_const && variable->initializer &&
        without_casts(variable->initializer)->kind == EXPR_INTEGER)
        return bound_of(sizer, variable->initializer, is_upper);
    if (!frame->caller && is_steady(sizer->scope, expr))
        return as_double(unit, expr);
    for (const Stmt *outer = frame->stmt; variable && outer->parent && outer != sizer->loop;) {
        outer = outer->parent;
        if (counts_with(outer, variable))
            return bound_of_counter(sizer, outer, expr, is_upper);
    }
    bool is_inner =
        frame->caller || g_hash_table_contains(sizer->scope->changes.declared, variable);
    if (variable && variable->storage == STORAGE_LOCAL && variable->initializer && is_inner &&
        !variable->is_assigned && !variable->address_taken)
        return bound_of(sizer, variable->initializer, is_upper);
    Expr *outside = frame->caller ? for_caller(unit, frame, expr) : NULL;
    Sizer caller = {sizer->scope, sizer->loop, frame->caller, sizer->steps};
    return outside ? bound_of(&caller, outside, is_upper) : (Bound){0};
}

// ---- Expressions ----

// Factors are taken not to be negative, unless one is a constant.
static Bound bound_of_product(const Sizer *sizer, Expr *expr, bool is_upper)
{
    Bound factors[2];
    for (int i = 0; i < 2; i++) {
        const Expr *other = without_casts(expr->operands[1 - i]);
        bool flips = other->kind == EXPR_INTEGER && other->value < 0;
        factors[i] = bound_of(sizer, expr->operands[i], is_upper != flips);
    }
    return combined(sizer->scope->program->unit, factors[0], OP_MULTIPLY, factors[1]);
}

static Bound bound_of_operation(const Sizer *sizer, Expr *expr, bool is_upper)
{
    Unit *unit = sizer->scope->program->unit;
    Expr *left = expr->operands[0], *right = without_casts(expr->operands[1]);
    if (expr->op == OP_ADD || expr->op == OP_SUBTRACT)
        return combined(unit, bound_of(sizer, left, is_upper), expr->op,
                        bound_of(sizer, right, is_upper == (expr->op == OP_ADD)));
    if (expr->op == OP_MULTIPLY)
        return bound_of_product(sizer, expr, is_upper);
    if (expr->op == OP_REMAINDER || expr->op == OP_BIT_AND)
        return is_upper ? bound_of(sizer, right, true) : constant(unit, 0);
    int64_t divisor = right->kind == EXPR_INTEGER ? right->value : -1;
    if (expr->op == OP_SHIFT_RIGHT && divisor >= 0 && divisor < 63)
        divisor = (int64_t)1 << divisor;
    else if (expr->op != OP_DIVIDE || divisor <= 0)
        return (Bound){0};
    return combined(unit, bound_of(sizer, left, is_upper), OP_MULTIPLY,
                    constant(unit, 1 / (double)divisor));
}

static Bound bound_of_trips(const Sizer *sizer, const Expr *call)
{
    Unit *unit = sizer->scope->program->unit;
    return combined(unit, bound_of(sizer, call->operands[2], true), OP_SUBTRACT,
                    bound_of(sizer, call->operands[1], false));
}

static Bound bound_of(const Sizer *sizer, Expr *expr, bool is_upper)
{
    Unit *unit = sizer->scope->program->unit;
    expr = without_casts(expr);
    if (++*sizer->steps > MOST_STEPS || !type_is_arithmetic(expr->type) ||
        expr->type->kind == TYPE_COMPLEX)
        return (Bound){0};
    if (expr->kind == EXPR_INTEGER)
        return constant(unit, (double)expr->value);
    if (expr->kind == EXPR_FLOATING)
        return constant(unit, g_ascii_strtod(expr->text, NULL));
    if (expr->kind == EXPR_UNARY && expr->op == OP_NEGATE)
        return combined(unit, constant(unit, 0), OP_SUBTRACT,
                        bound_of(sizer, expr->operands[0], !is_upper));
    if (expr->kind == EXPR_CONDITIONAL)
        return extreme(unit, bound_of(sizer, expr->operands[1], is_upper),
                       bound_of(sizer, expr->operands[2], is_upper), is_upper);
    if (expr->kind == EXPR_BINARY)
        return bound_of_operation(sizer, expr, is_upper);
    if (expr_callee(expr) && g_str_equal(expr_callee(expr)->name, "bpar_trips"))
        return bound_of_trips(sizer, expr);
    bool is_leaf =
        expr->kind == EXPR_VARIABLE || expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX;
    return is_leaf ? bound_of_leaf(sizer, expr, is_upper) : (Bound){0};
}

Bound most_operations(const Scope *scope, const Stmt *loop, const Frame *frame, Expr *operations)
{
    int steps = 0;
    return operations ? bound_of(&(Sizer){scope, loop, frame, &steps}, operations, true)
                      : (Bound){0};
}

static void note_struct(Scope *scope, const Frame *frame, Expr *expr)
{
    while (expr->kind == EXPR_CAST || expr->kind == EXPR_MEMBER)
        expr = expr->operands[0];
    if (expr->kind == EXPR_BINARY && expr->op != OP_AND && expr->op != OP_OR) {
        note_struct(scope, frame, expr->operands[0]);
        note_struct(scope, frame, expr->operands[1]);
    }
    if (expr->kind != EXPR_INDEX || expr->operands[1]->kind != EXPR_INTEGER ||
        expr->operands[1]->value)
        return;
    Expr *pointer = expr->operands[0];
    for (; pointer && frame->caller; frame = frame->caller)
        pointer = pointer->variable && !pointer->variable->is_assigned &&
                          !pointer->variable->address_taken
                      ? for_caller(scope->program->unit, frame, pointer)
                      : NULL;
    if (pointer)
        g_ptr_array_add(scope->valid, pointer);
}

void note_tested_structs(Scope *scope, const Frame *frame)
{
    if ((frame->stmt->kind == STMT_FOR || frame->stmt->kind == STMT_WHILE) && frame->stmt->expr)
        note_struct(scope, frame, frame->stmt->expr);
}
