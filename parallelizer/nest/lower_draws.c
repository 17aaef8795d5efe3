// A call of one of the C library's generators counts a draw, and looks that position up in the
// generator's sequence. The count is an induction like any other. Afterwards the launch advances
// the library's own state by the total.
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/generators.h"
#include "nest/library.h"
#include "nest/lower.h"

struct Draws {
    const char *family; // "rand" or "rand48"
    Expr *sequence, *count;
    const Expr *first_call;
};

static const char *family_of(const Expr *call)
{
    if (calls_system(call, "rand") || calls_system(call, "random"))
        return "rand";
    return calls_system(call, "drand48") || calls_system(call, "lrand48") ||
                   calls_system(call, "mrand48")
               ? "rand48"
               : NULL;
}

static bool is_lagged(const Draws *draws)
{
    return g_str_equal(draws->family, "rand");
}

static Draws *draws_for(Nest *nest, const char *family, const Expr *call)
{
    Unit *unit = nest->unit;
    FOR_EACH (Draws, known, nest->draws)
        if (g_str_equal(known->family, family))
            return known;
    Draws *draws = unit_allocate(unit, sizeof *draws);
    *draws = (Draws){family, .first_call = call};
    draws->sequence = new_sequence(nest, expr_callee(call)->name,
                                   is_lagged(draws) ? "bpar_lagged" : "bpar_congruent");
    draws->count = expr_variable(unit, nest_variable(nest, "draws", type_long(unit)));
    g_ptr_array_add(nest->draws, draws);
    return draws;
}

// As POSIX defines them.
static Expr *result_of_state(Unit *unit, const Expr *call, Expr *state)
{
    if (calls_system(call, "drand48")) {
        Expr *scale = expr_new(unit, EXPR_FLOATING, call->type, 0);
        scale->text = "281474976710656.0";
        return expr_binary(unit, call->type, OP_DIVIDE,
                           expr_cast(unit, call->type, expr_cast(unit, type_long(unit), state)),
                           scale);
    }
    Expr *dropped = expr_integer(unit, type_int(unit), calls_system(call, "lrand48") ? 17 : 16);
    return expr_cast(unit, type_int(unit),
                     expr_binary(unit, state->type, OP_SHIFT_RIGHT, state, dropped));
}

#ifdef __GLIBC__
static Expr *operate(Unit *unit, Expr *left, Operator op, int64_t right)
{
    return expr_binary(unit, left->type, op, left, expr_integer(unit, left->type, right));
}

// Three steps of the C standard's sample generator give 11, 10 and 10 bits. Written out, they can
// be vectorised, and leapt over.
static Expr *lower_rand_r(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    Expr *pointer =
        lower_temporary(lowering, "seed", lower_expr(lowering, call->operands[1], out), out);
    Expr *seed = make_index(unit, pointer, make_long(unit, 0)), *result = NULL;
    lowering->calls++;
    for (int step = 0; step < 3; step++) {
        lower_assign(lowering, seed,
                     operate(unit, operate(unit, seed, OP_MULTIPLY, 1103515245), OP_ADD, 12345),
                     out);
        Expr *bits = operate(unit, operate(unit, seed, OP_SHIFT_RIGHT, 16), OP_BIT_AND,
                             result ? 1023 : 2047);
        if (result)
            bits = expr_binary(unit, bits->type, OP_BIT_OR,
                               operate(unit, result, OP_SHIFT_LEFT, 10), bits);
        result = lower_temporary(lowering, "drawn", bits, out);
    }
    return expr_cast(unit, call->type, result);
}
#endif

Expr *lower_draw(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    Unit *unit = lowering->unit;
#ifdef __GLIBC__
    if (calls_system(call, "rand_r") && call->operand_count == 2 &&
        call->operands[1]->type == type_pointer(unit, type_integer(unit, sizeof(int), false)))
        return lower_rand_r(lowering, call, out);
#endif
    const char *family = family_of(call);
    if (!family || call->operand_count != 1)
        return NULL;
    const Draws *draws = draws_for(lowering->nest, family, call);
    lowering->calls++;
    lower_assign(lowering, draws->count, make_offset(unit, draws->count, 1), out);
    Expr *arguments[] = {draws->sequence, draws->count, make_long(unit, 0)};
    Expr *found = is_lagged(draws) ? make_call(unit, "BPAR_RAND_AT", type_int(unit), arguments, 2)
                                   : make_call(unit, "BPAR_CONGRUENT_AT",
                                               type_integer(unit, 8, false), arguments, 3);
    Expr *drawn = lower_temporary(lowering, "drawn", found, out);
    return expr_cast(unit, call->type,
                     is_lagged(draws) ? drawn : result_of_state(unit, call, drawn));
}

static void enclose(Nest *nest, const Draws *draws)
{
    Unit *unit = nest->unit;
    Place place = nest->stmt->place;
    Expr *start = make_call(unit, unit_format(unit, "bpar_%s_sequence", draws->family),
                            draws->sequence->type, NULL, 0);
    g_ptr_array_insert(nest->body, 0, node_assign(unit, place, draws->sequence, start));
    g_ptr_array_insert(nest->body, 0, node_assign(unit, place, draws->count, make_long(unit, 0)));
    const char *test = is_lagged(draws) ? "bpar_rand_is_lagged" : "bpar_generators_are_libcs";
    g_ptr_array_add(nest->conditions, make_call(unit, test, type_int(unit), NULL, 0));
    // A launch that is to be verified is followed by the original loop, which draws for itself.
    if (unit->verifies)
        return;
    Node *skip = node_new(unit, NODE_CALL, place);
    skip->value = make_call(unit, unit_format(unit, "bpar_skip_%s", draws->family),
                            type_named(unit, TYPE_VOID, "void", -1), &draws->count, 1);
    skip->is_on_host = true;
    g_ptr_array_add(nest->body, skip);
}

void enclose_draws(Nest *nest)
{
    FOR_EACH (Draws, draws, nest->draws)
        enclose(nest, draws);
}

static bool carries(const Node *node, const void *count)
{
    return (node->kind == NODE_LOOP && loop_carries(node, count)) ||
           (node->kind == NODE_REPEAT && nodes_write(node->body, count));
}

void check_draws(Nest *nest)
{
    FOR_EACH (Draws, draws, nest->draws)
        if (!nest->is_block && nodes_any(nest->body, carries, draws->count->variable))
            nest_refuse(nest, draws->first_call->place,
                        "draw equally often in each iteration, or give each its own generator",
                        "how often it calls '%s' depends on the iteration",
                        expr_callee(draws->first_call)->name);
}
