#include "nest/nest.h"

#include "nest/algebra.h"
#include "nest/capture.h"
#include "nest/flow.h"
#include "nest/generators.h"
#include "nest/heap.h"
#include "nest/induction.h"
#include "nest/invariant_calls.h"
#include "nest/limits.h"
#include "nest/lower.h"
#include "nest/mirror.h"
#include "nest/offsets.h"
#include "nest/propagate.h"
#include "nest/records.h"
#include "nest/scalars.h"
#include "nest/tables.h"
#include "nest/validate.h"

enum { SETTLING_ROUNDS = 3, MOST_ROUNDS = 16 };

static void split_off_ends(Nest *nest)
{
    GPtrArray *body = nest->body;
    while (body->len && is_host_work(body->pdata[0]))
        g_ptr_array_add(nest->prologue, g_ptr_array_steal_index(body, 0));
    while (body->len && is_host_work(body->pdata[body->len - 1]))
        g_ptr_array_insert(nest->epilogue, 0, g_ptr_array_steal_index(body, body->len - 1));
}

// Notes the names from outside the nest that its text will use.
static bool reserve_name(const Expr *expr, const void *data)
{
    const Nest *nest = data;
    const char *names[] = {
        type_innermost(expr->type)->name, expr->function ? expr->function->name : NULL,
        expr->variable && !nest_owns(nest, expr->variable) ? expr->variable->name : NULL};
    for (size_t k = 0; k < G_N_ELEMENTS(names); k++)
        if (names[k])
            list_add_once(nest->names, (char *)names[k]);
    return false;
}

// Loops that do not enclose each other may share a counter's name.
static void name_counters(Nest *nest, const GPtrArray *nodes, GPtrArray *taken)
{
    FOR_EACH (Node, node, nodes) {
        guint outer = nest->names->len;
        if (node->counter) {
            node->counter->name = nest_unique_name(nest, node->counter->name);
            g_ptr_array_add(taken, (char *)node->counter->name);
        }
        name_counters(nest, node->body, taken);
        name_counters(nest, node->otherwise, taken);
        g_ptr_array_set_size(nest->names, (int)outer);
    }
}

static bool is_captured_from(const Nest *nest, const Variable *variable)
{
    FOR_EACH (Capture, capture, nest->captures)
        if (expr_mentions(capture->origin, variable))
            return true;
    return false;
}

// Drops the captures and variables that simplifying has left unused.
static void drop_unused(Nest *nest, const GPtrArray *all)
{
    for (guint k = nest->variables->len; k-- > 0;) {
        Variable *variable = nest->variables->pdata[k];
        if (nodes_mention(all, variable) || nodes_any(all, counts_with, variable) ||
            is_captured_from(nest, variable))
            continue;
        g_ptr_array_remove(nest->captures, nest_capture_of(nest, variable));
        g_ptr_array_remove_index(nest->variables, k);
    }
}

static void name_variables(Nest *nest, const GPtrArray *all)
{
    nest->names = unit_list(nest->unit);
    nodes_any_expr(all, reserve_name, nest);
    GPtrArray *counters = unit_list(nest->unit);
    name_counters(nest, all, counters);
    list_append(nest->names, counters);
    FOR_EACH (Capture, capture, nest->captures)
        capture->variable->name = nest_unique_name(nest, capture->variable->name);
    FOR_EACH (Variable, variable, nest->variables)
        if (!nest_capture_of(nest, variable) && !nodes_any(all, counts_with, variable))
            variable->name = nest_unique_name(nest, variable->name);
}

// Each round may enable the next: capturing grid->n lets &a[i * grid->n] be substituted, and an
// inner loop's induction may become its outer loop's.
static void simplify(Nest *nest)
{
    propagate(nest);
    fold_tables(nest);
    split_small_arrays(nest);
    remove_dead_code(nest);
    split_records(nest);
    move_invariant_calls(nest);
    for (int round = 0, remaining = SETTLING_ROUNDS; remaining > 0 && round < MOST_ROUNDS;
         round++) {
        propagate(nest);
        remove_releases(nest);
        capture_values(nest);
        remove_dead_code(nest);
        bool has_changed =
            close_inductions(nest) || (remaining == 1 && replace_moving_pointers(nest));
        remaining = has_changed ? SETTLING_ROUNDS : remaining - 1;
    }
}

static Nest *nest_new(Unit *unit, Function *function, Stmt *stmt)
{
    Nest *nest = unit_allocate(unit, sizeof *nest);
    *nest = (Nest){unit,
                   function,
                   stmt,
                   unit_list(unit),
                   unit_list(unit),
                   unit_list(unit),
                   .captures = unit_list(unit),
                   .variables = unit_list(unit),
                   .conditions = unit_list(unit),
                   .draws = unit_list(unit),
                   .generators = unit_list(unit)};
    return nest;
}

static Nest *normalised(Nest *nest)
{
    lower_nest(nest);
    if (nest->obstacle.cause)
        return nest;
    enclose_draws(nest);
    simplify(nest);
    check_draws(nest);
    leap_generators(nest);
    clamp_limits(nest);
    check_heap(nest);
    chain_mirrored_stores(nest->body);
    GPtrArray *all = unit_list(nest->unit);
    list_append(all, nest->body);
    drop_unused(nest, all);
    name_variables(nest, all);
    capture_lengths(nest);
    split_off_ends(nest);
    validate_nest(nest, all);
    return nest;
}

Nest *nest_build(Unit *unit, Function *function, Stmt *stmt, const GPtrArray *uncounted,
                 const GPtrArray *homes)
{
    Nest *nest = nest_new(unit, function, stmt);
    nest->uncounted = uncounted;
    nest->homes = homes;
    normalised(nest);
    if (!nest->restless || nest->restless == stmt)
        return nest;
    GPtrArray *more = list_of(unit, nest->restless);
    list_append(more, uncounted);
    return nest_build(unit, function, stmt, more, homes);
}

Nest *nest_of_block(Unit *unit, Function *function, Stmt *stmt)
{
    Nest *nest = nest_new(unit, function, stmt);
    nest->is_block = true;
    return normalised(nest);
}
