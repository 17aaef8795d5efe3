// Loops that count become NODE_LOOP; the rest become NODE_REPEAT.
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/lower.h"

// for (; counter op limit; counter += step), with op as if the counter stood on the left.
typedef struct {
    Expr *counter, *limit;
    const Type *compared;
    Expr *lead; // what the test adds to the counter, and `limit` has been lowered by; or NULL
    const Type *summed; // the type of that sum
    Operator op;
    int direction;    // of the step: 1 or -1
    Expr *stride;     // its size
    bool steps_first; // the test is `counter-- > limit`
} Count;

// The parts of a loop, each lowered to its own list.
typedef struct {
    GPtrArray *test, *body, *step;
    Expr *condition;
} Parts;

// The count's counter and step, if the assignment moves its variable; otherwise no direction.
static Count step_of(Unit *unit, const Node *node)
{
    if (node->kind != NODE_ASSIGN || node->target->kind != EXPR_VARIABLE)
        return (Count){0};
    Expr *sum = node->value->kind == EXPR_CAST ? node->value->operands[0] : node->value;
    if (sum->kind != EXPR_BINARY || (sum->op != OP_ADD && sum->op != OP_SUBTRACT) ||
        node->target->type->kind == TYPE_BOOL || sum->type->kind == TYPE_FLOATING)
        return (Count){0};
    int side = sum->op == OP_ADD && !expr_mentions(sum->operands[0], node->target->variable);
    Expr *amount = sum->operands[1 - side];
    if (!is_variable(strip_widening(sum->operands[side]), node->target->variable) ||
        !type_is_integer(amount->type) || expr_mentions(amount, node->target->variable))
        return (Count){0};
    int sign = sum->op == OP_ADD ? 1 : -1;
    if (amount->kind != EXPR_INTEGER)
        return (Count){node->target, .direction = sign, .stride = strip_widening(amount)};
    if (!amount->value || amount->value < -INT16_MAX || amount->value > INT32_MAX / 4)
        return (Count){0};
    return (Count){node->target, .direction = amount->value > 0 ? sign : -sign,
                   .stride = expr_integer(unit, type_int(unit), ABS(amount->value))};
}

static bool is_integer_cast(const Expr *expr)
{
    return expr->kind == EXPR_CAST && type_is_integer(expr->operands[0]->type) &&
           expr->type->size >= expr->operands[0]->type->size && expr->type->kind != TYPE_BOOL;
}

static bool moves_toward_limit(const Count *count)
{
    if (count->op == OP_NOT_EQUAL)
        return is_constant(count->stride, 1);
    return (count->direction > 0) == (count->op == OP_LESS || count->op == OP_LESS_EQUAL);
}

static bool is_inclusive(const Count *count)
{
    return count->op == OP_LESS_EQUAL || count->op == OP_GREATER_EQUAL;
}

// The furthest value of the counter that passes the test.
static Expr *last_admitted(Unit *unit, const Count *count)
{
    return make_offset(unit, count->limit, is_inclusive(count) ? 0 : count->direction > 0 ? -1 : 1);
}

static bool match_test(Unit *unit, Expr *condition, const Variable *tested, Count *count);

// `i < m && i <= n` is one test, against the nearer limit.
static bool match_both_tests(Unit *unit, const Expr *both, const Variable *tested, Count *count)
{
    Count counts[] = {*count, *count};
    for (int k = 0; k < 2; k++)
        if (!match_test(unit, both->operands[k], tested, &counts[k]) ||
            counts[k].op == OP_NOT_EQUAL || counts[k].lead || !moves_toward_limit(&counts[k]) ||
            counts[k].compared != tested->type || tested->type->kind != TYPE_SIGNED)
            return false;
    bool rises = count->direction > 0;
    count->compared = tested->type;
    count->op = rises ? OP_LESS_EQUAL : OP_GREATER_EQUAL;
    count->limit = (rises ? make_minimum : make_maximum)(unit, last_admitted(unit, &counts[0]),
                                                         last_admitted(unit, &counts[1]));
    return !expr_any(counts[1].limit, may_trap, NULL);
}

// In `i + lag < n`, a rising counter is tested against n - lag.
static bool match_lead(Unit *unit, const Expr *sum, const Variable *tested, Count *count)
{
    if (sum->kind != EXPR_BINARY || (sum->op != OP_ADD && sum->op != OP_SUBTRACT) ||
        !type_is_integer(tested->type) || !type_is_integer(sum->type) ||
        !type_is_integer(count->compared) || count->direction < 0 || count->op == OP_NOT_EQUAL)
        return false;
    int side = sum->op == OP_ADD && !expr_mentions(sum->operands[0], tested);
    if (!is_variable(strip_widening(sum->operands[side]), tested))
        return false;
    Expr *lead = make_cast(unit, type_long(unit), sum->operands[1 - side]);
    count->lead = sum->op == OP_ADD ? lead : make_negation(unit, lead);
    count->summed = sum->type;
    count->limit = make_difference(unit, count->limit, count->lead);
    return true;
}

// Fills in the test's side of the count, if the condition compares `tested` with a limit.
static bool match_test(Unit *unit, Expr *condition, const Variable *tested, Count *count)
{
    if (is_variable(condition, tested) && type_is_integer(condition->type))
        condition = expr_binary(unit, type_int(unit), OP_NOT_EQUAL, condition,
                                expr_integer(unit, condition->type, 0));
    if (condition->kind == EXPR_BINARY && condition->op == OP_AND)
        return match_both_tests(unit, condition, tested, count);
    if (!is_comparison(condition) || condition->op == OP_EQUAL)
        return false;
    for (int side = 0; side < 2; side++) {
        const Expr *operand = condition->operands[side];
        const Expr *moving = is_integer_cast(operand) ? operand->operands[0] : operand;
        if (!expr_mentions(moving, tested))
            continue;
        count->limit = condition->operands[1 - side];
        count->compared = operand->type;
        count->op = side ? mirror(condition->op) : condition->op;
        return is_variable(moving, tested)
                   ? type_is_integer(operand->type) || operand->type->kind == TYPE_POINTER
                   : match_lead(unit, moving, tested, count);
    }
    return false;
}

// The test `i-- > limit` lowers to: old = i; i = i - 1; old > limit.
static bool match_countdown(Unit *unit, const Parts *parts, Count *count)
{
    if (parts->test->len != 2)
        return false;
    const Node *save = parts->test->pdata[0], *move = parts->test->pdata[1];
    *count = step_of(unit, move);
    count->steps_first = true;
    return count->direction < 0 && is_constant(count->stride, 1) && save->kind == NODE_ASSIGN &&
           save->target->kind == EXPR_VARIABLE && expr_equal(save->value, move->target) &&
           type_is_integer(move->target->type) &&
           match_test(unit, parts->condition, save->target->variable, count);
}

// Finds the assignment that moves the tested variable, and takes it out of the list. What follows
// it there must not see the difference.
static bool match_step(Unit *unit, const Parts *parts, GPtrArray *list, Count *count)
{
    GPtrArray *later = unit_list(unit);
    for (guint k = list->len; k-- > 0; g_ptr_array_add(later, list->pdata[k])) {
        const Node *node = list->pdata[k];
        *count = step_of(unit, node);
        if (!count->direction || !match_test(unit, parts->condition, node->target->variable, count))
            continue;
        if (nodes_mention(later, node->target->variable) || nodes_escape(later))
            return false;
        g_ptr_array_remove_index(list, k);
        return true;
    }
    return false;
}

static Expr *at_least(Unit *unit, Expr *value, int64_t bound)
{
    return make_comparison(unit, OP_GREATER_EQUAL, value, make_long(unit, bound));
}

// What must hold for the counter to behave as an unbounded integer would. Overflow of a signed
// counter that is compared as it is needs no premise, since C leaves it undefined.
static Expr *premise_of(Unit *unit, const Count *count, Expr *first)
{
    const Type *type = count->counter->type;
    bool is_fixed = count->stride->kind == EXPR_INTEGER;
    Expr *premise = is_fixed ? NULL : at_least(unit, count->stride, 1);
    if (count->op == OP_NOT_EQUAL)
        premise = make_comparison(unit, count->direction > 0 ? OP_LESS_EQUAL : OP_GREATER_EQUAL,
                                  first, count->limit);
    bool is_unsigned = count->compared->kind == TYPE_UNSIGNED || type->kind == TYPE_UNSIGNED;
    if (count->compared->kind == TYPE_UNSIGNED)
        premise =
            make_and(unit, premise,
                     make_and(unit, at_least(unit, first, 0), at_least(unit, count->limit, 0)));
    if (!is_unsigned && type == count->compared && type_contains(type, count->stride->type))
        return premise;
    Expr *beyond = (count->direction > 0 ? make_sum : make_difference)(
        unit, last_admitted(unit, count), make_cast(unit, type_long(unit), count->stride));
    if (count->direction < 0 && (is_unsigned || type->size < 8))
        return make_and(unit, premise, at_least(unit, beyond, is_unsigned ? 0 : type_lowest(type)));
    if (count->direction < 0 || type->size == 8)
        return premise;
    return make_and(
        unit, premise,
        make_comparison(unit, OP_LESS_EQUAL, beyond, make_long(unit, type_highest(type))));
}

// The test's sum must not wrap either, from its first value to the one that fails.
static Expr *premise_of_lead(Unit *unit, const Count *count, Expr *first)
{
    if (!count->lead)
        return NULL;
    Expr *premise = at_least(unit, count->limit, type_lowest(type_int(unit)));
    if (count->compared->kind != TYPE_UNSIGNED && count->summed->kind != TYPE_UNSIGNED)
        return premise;
    Expr *sums[] = {make_sum(unit, first, count->lead), make_sum(unit, count->limit, count->lead)};
    for (int k = 0; k < 2; k++) {
        premise = make_and(unit, premise, at_least(unit, sums[k], 0));
        if (count->summed->size < 8)
            premise = make_and(unit, premise,
                               make_comparison(unit, OP_LESS_EQUAL,
                                               make_sum(unit, sums[k], count->stride),
                                               make_long(unit, type_highest(count->summed))));
    }
    return premise;
}

// Turns a falling number into a rising one, and back. Unlike a negation it cannot overflow.
static Expr *reversed(Unit *unit, Expr *number)
{
    return make_difference(unit, expr_integer(unit, type_int(unit), -1), number);
}

// The source counter's value when the loop's own is `position`.
static Expr *counter_at(Unit *unit, const Count *count, Expr *first, Expr *position)
{
    if (is_constant(count->stride, 1))
        return count->direction > 0 ? position : reversed(unit, position);
    Expr *distance = make_product(unit, make_cast(unit, position->type, count->stride), position);
    return (count->direction > 0 ? make_sum : make_difference)(unit, first, distance);
}

// The ends may be as far apart as INT_MAX and INT_MIN, where a search for them found nothing.
static Expr *strides_between(Unit *unit, Count count, Expr *first)
{
    count.limit = make_cast(unit, type_long(unit), count.limit);
    Expr *last = last_admitted(unit, &count);
    Expr *span = count.direction > 0 ? make_difference(unit, last, first)
                                     : make_difference(unit, first, last);
    span = make_sum(unit, span, count.stride);
    if (count.stride->kind != EXPR_INTEGER)
        span = make_maximum(unit, span, make_long(unit, 0));
    return make_division(unit, span, count.stride);
}

static void set_bounds(Unit *unit, const Count *count, Expr *first, Node *loop)
{
    const Type *type = loop->counter->type;
    if (!is_constant(count->stride, 1)) {
        loop->begin = make_long(unit, 0);
        loop->end = strides_between(unit, *count, first);
    } else if (count->direction > 0) {
        loop->begin = first;
        loop->end = make_offset(unit, last_admitted(unit, count), 1);
    } else {
        loop->begin = reversed(unit, first);
        loop->end = make_offset(unit, reversed(unit, count->limit), is_inclusive(count));
    }
    loop->begin = make_cast(unit, type, loop->begin);
    loop->end = make_cast(unit, type, loop->end);
}

// A pointer that walks is an offset from its start that counts.
static Expr *count_offsets(Unit *unit, Count *count, Expr *start)
{
    const Type *type = type_long(unit);
    count->limit = expr_binary(unit, type, OP_SUBTRACT, count->limit, start);
    count->compared = type;
    count->counter = expr_integer(unit, type, 0);
    return count->counter;
}

static Expr *source_value(Unit *unit, Expr *start, Expr *number)
{
    if (start->type->kind == TYPE_POINTER)
        return expr_binary(unit, start->type, OP_ADD, start, number);
    return make_cast(unit, start->type, number);
}

// The source counter is set at the top of each iteration, and once more after the last.
static void add_counted(Lowering *lowering, Stmt *stmt, Count count, const Parts *parts,
                        GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Expr *counter = count.counter;
    const char *name = counter->variable->name;
    Expr *start = lower_temporary(lowering, unit_format(unit, "first_%s", name), counter, out);
    Expr *first = start->type->kind == TYPE_POINTER ? count_offsets(unit, &count, start) : start;
    Node *loop = lower_add(lowering, NODE_LOOP, out);
    const Type *type =
        type_contains(type_int(unit), first->type) ? type_int(unit) : type_long(unit);
    bool is_plain = count.direction > 0 && is_constant(count.stride, 1) && first == start;
    loop->counter =
        nest_variable(lowering->nest, is_plain ? name : unit_format(unit, "%s_step", name), type);
    loop->source = stmt;
    loop->premise =
        make_and(unit, premise_of(unit, &count, first), premise_of_lead(unit, &count, first));
    set_bounds(unit, &count, first, loop);

    int64_t lag = count.steps_first ? -1 : 0;
    Expr *now = counter_at(unit, &count, first, expr_variable(unit, loop->counter));
    lower_assign(lowering, counter, source_value(unit, start, make_offset(unit, now, lag)),
                 loop->body);
    list_append(loop->body, parts->body);
    list_append(loop->body, parts->step);
    Expr *after = counter_at(unit, &count, first, make_maximum(unit, loop->begin, loop->end));
    lower_assign(lowering, counter, source_value(unit, start, make_offset(unit, after, lag)), out);
}

static bool stores_like(const Node *node, const void *variable)
{
    return node->kind == NODE_ASSIGN && !variable_of(node->target) &&
           node->target->type->size == ((const Variable *)variable)->type->size &&
           !is_floating(node->target, NULL);
}

static bool is_steady(const Lowering *lowering, const Count *count, const GPtrArray *nodes)
{
    const Variable *counter = count->counter->variable;
    if (list_has(lowering->addressed, counter) && nodes_any(nodes, stores_like, counter))
        return false;
    return !nodes_write(nodes, counter) &&
           !list_has(nodes_addressed(lowering->unit, nodes), counter) &&
           is_invariant(count->limit, nodes) && is_invariant(count->stride, nodes);
}

static bool match_count(const Lowering *lowering, Parts *parts, Count *count)
{
    Unit *unit = lowering->unit;
    if (!parts->condition)
        return false;
    bool is_matched =
        parts->test->len
            ? match_countdown(unit, parts, count)
            : match_step(unit, parts, parts->step->len ? parts->step : parts->body, count);
    return is_matched && moves_toward_limit(count) &&
           !expr_mentions(count->limit, count->counter->variable) &&
           is_steady(lowering, count, parts->body) && is_steady(lowering, count, parts->step);
}

static void add_test(Lowering *lowering, const Parts *parts, GPtrArray *out)
{
    list_append(out, parts->test);
    if (!parts->condition || (parts->condition->kind == EXPR_INTEGER && parts->condition->value))
        return;
    Node *test = lower_add(lowering, NODE_IF, out);
    test->value = make_not(lowering->unit, parts->condition);
    lower_exit(lowering, lowering->frame->break_label, test->body);
}

static void add_repeat(Lowering *lowering, const Stmt *stmt, const Parts *parts, GPtrArray *out)
{
    if (stmt->kind == STMT_DO && !parts->test->len && is_constant(parts->condition, 0)) {
        list_append(out, parts->body);
        return;
    }
    Node *repeat = lower_add(lowering, NODE_REPEAT, out);
    if (stmt->kind != STMT_DO)
        add_test(lowering, parts, repeat->body);
    list_append(repeat->body, parts->body);
    list_append(repeat->body, parts->step);
    if (stmt->kind == STMT_DO)
        add_test(lowering, parts, repeat->body);
}

static Parts lower_parts(Lowering *lowering, Stmt *stmt)
{
    Unit *unit = lowering->unit;
    Parts parts = {unit_list(unit), unit_list(unit), unit_list(unit), NULL};
    if (stmt->expr)
        parts.condition = lower_condition(lowering, stmt->expr, parts.test);
    GPtrArray *body = unit_list(unit);
    lower_stmt(lowering, stmt->body, body);
    lower_scope(lowering, lowering->frame->continue_label, body, parts.body);
    lower_effects(lowering, stmt->step, parts.step);
    return parts;
}

void lower_loop(Lowering *lowering, Stmt *stmt, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Frame *frame = lowering->frame;
    int outer_break = frame->break_label, outer_continue = frame->continue_label;
    lower_stmt(lowering, stmt->start, out);
    frame->break_label = ++lowering->nest->labels;
    frame->continue_label = ++lowering->nest->labels;

    int open_calls = lowering->open_calls;
    Parts parts = lower_parts(lowering, stmt), stepless = parts;
    // A recursive call may change the counter or its limit unseen.
    bool may_count = stmt->kind != STMT_DO && lowering->open_calls == open_calls;
    stepless.body = unit_list(unit);
    stepless.step = unit_list(unit);
    list_append(stepless.body, parts.body);
    list_append(stepless.step, parts.step);
    GPtrArray *nodes = unit_list(unit);
    Count count;
    if (!lowering->nest->obstacle.cause && may_count &&
        !list_has(lowering->nest->uncounted, stmt) && match_count(lowering, &stepless, &count))
        add_counted(lowering, stmt, count, &stepless, nodes);
    else
        add_repeat(lowering, stmt, &parts, nodes);
    lower_scope(lowering, frame->break_label, nodes, out);

    frame->break_label = outer_break;
    frame->continue_label = outer_continue;
}
