#include "emit/remarks.h"

#include "emit/results.h"
#include "emit/writer.h"
#include "nest/algebra.h"

#include <string.h>

static Remark *remark(Unit *unit, RemarkKind kind, Place place, const char *name, const char *text)
{
    Remark *made = unit_allocate(unit, sizeof *made);
    *made = (Remark){kind, place, name, text};
    return made;
}

static const char *reason_text(Unit *unit, Place place, const Obstacle *obstacle)
{
    const char *where = obstacle->place.line != place.line
                            ? unit_format(unit, " (line %u)", obstacle->place.line)
                            : "";
    return unit_format(unit, "%s%s%s%s", obstacle->cause, where,
                       obstacle->advice ? "; to change that, " : "",
                       obstacle->advice ? obstacle->advice : "");
}

Remark *explain_obstacle(Unit *unit, Place loop, const Obstacle *obstacle)
{
    return remark(unit, REMARK_SERIAL, loop, NULL,
                  unit_format(unit, "serial: %s", reason_text(unit, loop, obstacle)));
}

Remark *explain_file(Unit *unit)
{
    return remark(unit, REMARK_SERIAL, (Place){unit->path, 1, 1, true, 0, unit->length}, NULL,
                  unit_format(unit, "the whole file stays serial: %s", unit->obstacle));
}

// The user's name for a loop's counter.
static const char *counter_name(Unit *unit, const Node *loop)
{
    const char *name = loop->counter->name;
    return g_str_has_suffix(name, "_step")
               ? unit_format(unit, "%.*s", (int)(strlen(name) - strlen("_step")), name)
               : name;
}

static const char *axis_name(const Step *step, int axis)
{
    return counter_name(step->analysis->nest->unit, step->axes.loops[axis]->pdata[0]);
}

static const char *axes_text(const Step *step)
{
    Unit *unit = step->analysis->nest->unit;
    GPtrArray *names = unit_list(unit);
    for (int axis = 0; axis < step->axes.count; axis++)
        add_text(names, unit_format(unit, "'%s'", axis_name(step, axis)));
    return join(unit, names, ", ");
}

static const char *style_text(Unit *unit, const Node *loop)
{
    switch (loop->kind == NODE_LOOP ? loop->style : LOOP_PLAIN) {
    case LOOP_PRODUCT:
        return "a matrix product in packed panels and register tiles";
    case LOOP_VECTOR:
    case LOOP_ALTERNATE:
        return unit_format(unit, "vectors along '%s'", counter_name(unit, loop));
    case LOOP_LANES:
        return unit_format(unit, "vectors across iterations of '%s'", counter_name(unit, loop));
    case LOOP_INTERLEAVED:
    case LOOP_WAVEFRONT:
    case LOOP_JAMMED:
        return unit_format(unit, "%d iterations of '%s' interleaved", loop->width,
                           counter_name(unit, loop));
    default:
        return NULL;
    }
}

static RemarkKind kind_of(const Step *step)
{
    if (step->order == BPAR_SINGLE)
        return step->analysis->nest->stmt->kind == STMT_EXPR ||
                       !nodes_any(step->body, is_compound, NULL)
                   ? REMARK_OWNER
                   : REMARK_SERIAL;
    if (step->order == BPAR_RELAY)
        return REMARK_RELAY;
    return step->order == BPAR_PIPELINE ? REMARK_PIPELINE : REMARK_DISTRIBUTED;
}

static const char *order_text(const Step *step, Place place)
{
    Unit *unit = step->analysis->nest->unit;
    if (kind_of(step) == REMARK_OWNER)
        return "runs on the rank that holds its element";
    if (step->order == BPAR_SINGLE)
        return explain_obstacle(unit, place, &step->obstacle)->text;
    if (step->order == BPAR_RELAY)
        return unit_format(
            unit, "serial, passing from rank to rank where the data is, which limits scaling: %s",
            reason_text(unit, place, &step->obstacle));
    return unit_format(unit, "distributed %salong %s",
                       step->order == BPAR_PIPELINE ? "as a pipeline " : "", axes_text(step));
}

static const char *verdict_text(const Step *step, Place place)
{
    Unit *unit = step->analysis->nest->unit;
    GPtrArray *parts = list_of(unit, (char *)order_text(step, place));
    GPtrArray *nodes = nodes_flatten(unit, step->tuned->body);
    FOR_EACH (Node, node, nodes) {
        const char *style = style_text(unit, node);
        if (style && !g_ptr_array_find_with_equal_func(parts, style, g_str_equal, NULL))
            add_text(parts, style);
    }
    return join(unit, parts, "; ");
}

static const char *result_text(const Step *step, const Result *result)
{
    Unit *unit = step->analysis->nest->unit;
    const char *name = result->variable->name;
    if (has_terms(step, result))
        return unit_format(unit,
                           "'%s': terms are computed in parallel and folded in source order, rank "
                           "after rank, which limits scaling",
                           name);
    if (result->kind == RESULT_LAST)
        return unit_format(unit, "'%s': taken from the last iteration that sets it", name);
    return unit_format(unit, "'%s': each block's part is combined on rank 0", name);
}

// How the footprints of one array follow axis 0.
typedef struct {
    const Span *span; // of a write if there is one; NULL if none follows the axis
    int dimension;
    long low, high; // the offsets that they reach, if `is_uniform`
    bool is_uniform, is_written, has_others, is_inspected;
    bpar_mode mode;
} Usage;

static void add_usage(Usage *usage, const Footprint *footprint)
{
    int d = 0;
    while (d < footprint->array->dims && footprint->spans[d].axis != 0)
        d++;
    usage->mode = MAX(usage->mode, footprint->mode);
    usage->is_inspected |= footprint->spans[0].via != NULL;
    if (d == footprint->array->dims) {
        usage->has_others = true;
        return;
    }
    const Span *span = &footprint->spans[d];
    long low = 0, high = 0;
    usage->is_uniform &= span->bounds[SPAN_LOW] && span->bounds[SPAN_HIGH] &&
                         pw_aff_is_constant(span->bounds[SPAN_LOW], &low) &&
                         pw_aff_is_constant(span->bounds[SPAN_HIGH], &high) && span->scale == 1 &&
                         span->divisor == 1 && (!usage->span || d == usage->dimension);
    usage->low = usage->span ? MIN(usage->low, low) : low;
    usage->high = usage->span ? MAX(usage->high, high) : high;
    if (!usage->span || (footprint->mode != BPAR_READ && !usage->is_written)) {
        usage->span = span;
        usage->dimension = d;
        usage->is_written = footprint->mode != BPAR_READ;
    }
}

static const char *transfer_text(Unit *unit, const Array *array, const char *shift, long count)
{
    const char *noun = array->dims == 1 ? "element" : array->dims == 2 ? "line" : "plane";
    return unit_format(unit, "by %s, moving %ld %s%s across each block boundary", shift, count,
                       noun, count == 1 ? "" : "s");
}

// Iteration i runs where element i + home lives.
static const char *transfers_text(Unit *unit, const Array *array, const Usage *usage, long home)
{
    if (!usage->is_uniform || usage->has_others)
        return "each rank is sent the parts that its block touches and that it lacks";
    GPtrArray *transfers = unit_list(unit);
    if (usage->low < home)
        add_text(transfers, transfer_text(unit, array, "+1", home - usage->low));
    if (usage->high > home)
        add_text(transfers, transfer_text(unit, array, "-1", usage->high - home));
    if (!transfers->len)
        return "no transfer";
    return unit_format(unit, "%u cyclic transfer%s: %s", transfers->len,
                       transfers->len == 1 ? "" : "s", join(unit, transfers, ", and "));
}

static const char *placement_text(const Step *step, const Array *array, const Usage *usage)
{
    Unit *unit = step->analysis->nest->unit;
    if (usage->mode == BPAR_PRIVATE || usage->mode == BPAR_ACCUMULATE)
        return usage->mode == BPAR_PRIVATE
                   ? "each rank has its own copy, and the last iteration's is kept"
                   : "each rank counts in its own copy, and the copies are summed";
    if (!usage->span)
        return usage->is_inspected ? "each rank is sent the range that its block's indices span"
                                   : "replicated: each rank is sent what the nest reads of it";
    long home = CLAMP(0, usage->low, usage->high);
    if (usage->is_written && usage->is_uniform)
        pw_aff_is_constant(usage->span->bounds[SPAN_LOW], &home);
    const char *size = unit_format(
        unit, step->is_uneven ? "a fraction of (trips of '%s') / p" : "ceil((trips of '%s') / p)",
        axis_name(step, 0));
    if (ABS(usage->span->scale) != 1 || usage->span->divisor != 1)
        size =
            unit_format(unit, "%ld/%ld * %s", ABS(usage->span->scale), usage->span->divisor, size);
    return unit_format(unit, "%s placement on dimension %d, d = %s, s = 1, s0 = 0, offset %ld; %s",
                       step->is_uneven ? "block-cyclic" : "block", usage->dimension + 1, size,
                       usage->is_uniform ? -home : 0, transfers_text(unit, array, usage, home));
}

static void explain_arrays(const Step *step, const GPtrArray *footprints, Place place,
                           GPtrArray *remarks)
{
    Unit *unit = step->analysis->nest->unit;
    FOR_EACH (Array, array, step->analysis->arrays) {
        Usage usage = {.is_uniform = true};
        FOR_EACH (Footprint, footprint, footprints)
            if (footprint->array == array)
                add_usage(&usage, footprint);
        if (usage.span || usage.has_others)
            g_ptr_array_add(remarks, remark(unit, REMARK_ARRAY, place, array->variable->name,
                                            unit_format(unit, "'%s': %s", array->variable->name,
                                                        placement_text(step, array, &usage))));
    }
}

// A nest in one step stands at its loop. One of several stands at its first statement.
static Place place_of(const Plan *plan, const Step *step)
{
    GPtrArray *nodes = nodes_flatten(plan->nest->unit, step->body);
    FOR_EACH (Node, node, nodes)
        if (plan->steps->len > 1 && node->kind == NODE_ASSIGN && step_loop(step) &&
            !step_loop(step)->is_piece && node->place.begin >= plan->nest->stmt->place.begin &&
            node->place.end <= plan->nest->stmt->place.end)
            return node->place;
    return plan->nest->stmt->place;
}

GPtrArray *explain_plan(const Plan *plan, const GPtrArray *footprints)
{
    Unit *unit = plan->nest->unit;
    GPtrArray *remarks = unit_list(unit);
    for (guint k = 0; k < plan->steps->len; k++) {
        const Step *step = plan->steps->pdata[k];
        Place place = place_of(plan, step);
        const char *part = plan->steps->len > 1
                               ? unit_format(unit, "part %u of %u: ", k + 1, plan->steps->len)
                               : "";
        g_ptr_array_add(remarks,
                        remark(unit, kind_of(step), place, NULL,
                               unit_format(unit, "%s%s", part, verdict_text(step, place))));
        if (!step_is_shared(step))
            continue;
        explain_arrays(step, footprints->pdata[k], place, remarks);
        FOR_EACH (Result, result, step->results)
            g_ptr_array_add(remarks, remark(unit, REMARK_VARIABLE, place, result->variable->name,
                                            result_text(step, result)));
    }
    if (plan_is_shared(plan))
        FOR_EACH (char, name, plan->nest->generators)
            g_ptr_array_add(
                remarks,
                remark(unit, REMARK_VARIABLE, plan->nest->stmt->place, name,
                       unit_format(unit, "'%s': each block leaps to its place in the sequence",
                                   name)));
    return remarks;
}
