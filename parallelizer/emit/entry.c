#include "emit/entry.h"

#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/capture.h"
#include "nest/flow.h"
#include "nest/invariant_calls.h"
#include "nest/text.h"
#include "schedule/cost.h"
#include "schedule/tune.h"

static bool bounds_with(const Node *node, const void *variable)
{
    return expr_mentions(node->begin, variable) || expr_mentions(node->end, variable);
}

static bool has_unchecked_bound(const Node *node, const void *data)
{
    const Nest *nest = data;
    FOR_EACH (Variable, variable, nest->variables)
        if (bounds_with(node, variable) && nodes_write(nest->prologue, variable))
            return true;
    return expr_any(node->begin, divides_by_variable, NULL) ||
           expr_any(node->end, divides_by_variable, NULL);
}

// Capture: those that the count of operations rests on.
static GPtrArray *sizing_captures(const Launch *launch)
{
    const GPtrArray *captures = launch->nest->captures;
    GPtrArray *sizing = unit_list(launch->unit);
    for (guint k = captures->len; k-- > 0;) {
        Capture *capture = captures->pdata[k];
        bool matters = nodes_any(launch->nest->body, bounds_with, capture->variable);
        FOR_EACH (Capture, later, sizing)
            matters |= expr_mentions(later->origin, capture->variable);
        if (matters)
            g_ptr_array_insert(sizing, 0, capture);
    }
    return sizing;
}

// Whether a launch can pay while all data is at home.
static bool gains_alone(const Plan *plan)
{
    return plan_is_shared(plan) || gains_from_tuning(plan->steps->pdata[0]);
}

static bool is_nests_own(const Expr *expr, const void *nest)
{
    return expr->variable && nest_owns(nest, expr->variable);
}

static void note_operations(const Launch *launch)
{
    const Nest *nest = launch->nest;
    Expr *count =
        capture_source(nest, count_operations(launch->interface->plan->analysis, nest->body));
    launch->site->operations = expr_any(count, is_nests_own, nest) ? NULL : count;
}

// The calls that a site makes for its launch would be a large part of a small nest's time.
static void defer_calls(const Launch *launch)
{
    Site *site = launch->site;
    if (site->operations && makes_invariant_calls(launch->nest) &&
        can_stand_at_site(launch->nest, site->operations))
        site->call = unit_format(launch->unit, "BPAR_WORTHWHILE(%s) && %s",
                                 print_exactly(launch->unit, site->operations), site->call);
}

static void write_early_refusal(const Launch *launch)
{
    if (launch->unit->verifies)
        return;
    if (!gains_alone(launch->interface->plan)) {
        launch->site->operations = make_long(launch->unit, 0);
        write_refusal(launch, "bpar_live");
    } else if (!nodes_any(launch->nest->body, has_unchecked_bound, launch->nest)) {
        GPtrArray *sizing = sizing_captures(launch);
        note_operations(launch);
        write_open(launch->writer, "if (!bpar_live)");
        write_global_inlets(launch, sizing);
        FOR_EACH (Capture, capture, sizing)
            write_capture(launch, capture);
        write_refusal(launch, unit_format(launch->unit, "BPAR_WORTHWHILE(%s)",
                                          operations_text(launch->interface->plan->analysis,
                                                          launch->nest->body)));
        write_close(launch->writer, "");
    }
    if (nodes_any(launch->nest->body, is_routine, NULL)) {
        write_line(launch->writer, "static bpar_pace bpar_calls;");
        write_refusal(launch, "BPAR_UNHURRIED(bpar_calls)");
    }
}

// A variable whose address escaped could no longer stay in a register, so the launch gets a copy.
static bool is_lent_by_copy(const Launch *launch, const Capture *capture)
{
    return is_argument(launch, capture) && route_of(launch, capture) == BY_ADDRESS &&
           !is_in_memory(launch->nest, capture) && !launch->unit->verifies;
}

void write_entry(const Launch *launch, const char *opening)
{
    Unit *unit = launch->unit;
    Writer *writer = launch->writer;
    GPtrArray *arguments = unit_list(unit);
    write_heading(launch, writer, opening, true);
    write_open(writer, "%s", "");
    write_early_refusal(launch);
    defer_calls(launch);
    FOR_EACH (Capture, capture, launch->nest->captures) {
        const char *copy = unit_format(unit, "bpar_copy_%s", capture->variable->name);
        if (is_lent_by_copy(launch, capture))
            write_line(writer, "%s = %s;", print_declaration(unit, capture->variable->type, copy),
                       is_live_before(launch->all, capture->variable, true)
                           ? place_of(launch, capture)
                           : "{0}");
        if (is_argument(launch, capture))
            add_text(arguments, is_lent_by_copy(launch, capture) ? unit_format(unit, "&%s", copy)
                                                                 : inlet_of(launch, capture));
    }
    write_list(writer, unit_format(unit, "if (!%s_launch(", launch->interface->name), arguments,
               "))");
    write_line(writer, "    return 0;");
    FOR_EACH (Capture, capture, launch->nest->captures)
        if (is_lent_by_copy(launch, capture) && is_written(launch, capture))
            write_line(writer, "%s = bpar_copy_%s;", place_of(launch, capture),
                       capture->variable->name);
    write_line(writer, "return 1;");
    write_close(writer, "\n");
}
