#include "emit/descriptors.h"

#include "analysis/inspection.h"
#include "emit/bounds.h"
#include "emit/results.h"
#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/text.h"
#include "schedule/axes.h"

static void free_list(void *list)
{
    g_ptr_array_unref(list);
}

GPtrArray *plan_footprints(const Plan *plan)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(free_list);
    FOR_EACH (Step, step, plan->steps) {
        GPtrArray *footprints =
            find_footprints(step->model, &step->axes, step->scratch, step->tallies);
        link_inspections(step->model, footprints);
        g_ptr_array_add(all, footprints);
    }
    return all;
}

// A rectangular loop with no iterations leaves so little to do that the original may as well run.
static isl_set *without_empty_loops(const Step *step, isl_set *context)
{
    FOR_EACH (Loop, loop, step->model->loops) {
        bool is_rectangular = true;
        FOR_EACH (Node, outer, loop->position.loops)
            is_rectangular &= !outer->is_piece && is_invariant(outer->begin, step->body) &&
                              is_invariant(outer->end, step->body);
        if (!is_rectangular || loop->is_guarded || !loop->is_exact)
            continue;
        isl_set *narrower = isl_set_intersect(
            isl_set_copy(context),
            isl_set_remove_divs(isl_set_params(isl_set_copy(loop->position.domain))));
        bool is_possible = !set_is_empty(narrower);
        isl_set_free(is_possible ? context : narrower);
        context = is_possible ? narrower : context;
    }
    return context;
}

isl_set *launch_context(const Plan *plan)
{
    const Analysis *analysis = plan->analysis;
    isl_set *context = isl_set_copy(analysis->context);
    FOR_EACH (Step, step, plan->steps)
        context = without_empty_loops(step, context);
    return isl_set_coalesce(isl_set_subtract(context, isl_set_copy(analysis->violations)));
}

isl_set *counter_values(const Step *step, const GPtrArray *loops)
{
    isl_set *values = NULL;
    FOR_EACH (Node, node, loops) {
        const Position *position = &model_loop(step->model, node)->position;
        isl_set *own = isl_set_project_out(isl_set_copy(position->domain), isl_dim_set, 0,
                                           position->loops->len - 1);
        values = values ? isl_set_union(values, own) : own;
    }
    return isl_set_coalesce(values);
}

static const char *guarded(Unit *unit, const char *guard, const char *text, const char *otherwise)
{
    return guard ? unit_format(unit, "(%s) ? %s : %s", guard, text, otherwise) : text;
}

// The first value, or the one past the last; both are 0 if there are none.
static const char *range_text(const Step *step, isl_set *context, isl_set *values, bool is_end)
{
    g_autoptr(isl_pw_aff) bound = set_extreme(values, 0, is_end);
    g_autoptr(isl_set) exists = isl_set_params(isl_set_copy(values));
    bound = isl_pw_aff_add_constant_val(bound, isl_val_int_from_si(step->analysis->isl, is_end));
    const char *text = set_is_empty(values) ? "0" : function_text(step->analysis, context, bound);
    return guarded(step->analysis->nest->unit, condition_text(step->analysis, context, exists),
                   text, "0");
}

static const char *domain_text(const Step *step, isl_set *context)
{
    Unit *unit = step->analysis->nest->unit;
    GPtrArray *sides[] = {unit_list(unit), unit_list(unit)};
    for (int axis = 0; axis < step->axes.count; axis++) {
        g_autoptr(isl_set) values = counter_values(step, step->axes.loops[axis]);
        for (int is_end = 0; is_end < 2; is_end++)
            add_text(sides[is_end], range_text(step, context, values, is_end));
    }
    return step->axes.count ? unit_format(unit, "{{%s}, {%s}}", join(unit, sides[0], ", "),
                                          join(unit, sides[1], ", "))
                            : "{{0}, {0}}";
}

const char *room_text(const Step *step, isl_set *context, const Result *result)
{
    Unit *unit = step->analysis->nest->unit;
    GPtrArray *counts = unit_list(unit);
    FOR_EACH (Node, update, result->updates) {
        GPtrArray *loops = loops_around(step, update), *factors = unit_list(unit);
        for (guint k = 1; k < loops->len; k++) {
            g_autoptr(isl_set) values =
                counter_values(step, list_of(unit, ((Loop *)loops->pdata[k])->node));
            add_text(factors, unit_format(unit, "(long)bpar_trips(%s, %s)",
                                          range_text(step, context, values, false),
                                          range_text(step, context, values, true)));
        }
        add_text(counts, factors->len ? join(unit, factors, " * ") : "1");
    }
    const char *bytes =
        unit_format(unit, "(%s) * %ld", join(unit, counts, " + "), (long)result->computation->size);
    // The next result's terms may need more alignment than these.
    return step->results->len > 1 ? unit_format(unit, "(%s + 15) / 16 * 16", bytes) : bytes;
}

static const char *bound_text(const Analysis *analysis, isl_set *context, const Span *span,
                              int which)
{
    if (span->bounds[which])
        return function_text(analysis, context, span->bounds[which]);
    return which == SPAN_LOW || which == SPAN_MIN ? "-BPAR_UNBOUNDED" : "BPAR_UNBOUNDED";
}

static const char *span_text(const Analysis *analysis, isl_set *context, GPtrArray *footprints,
                             const Span *span, const char *guard)
{
    Unit *unit = analysis->nest->unit;
    const char *texts[SPAN_BOUNDS];
    for (int which = 0; which < SPAN_BOUNDS; which++)
        texts[which] = bound_text(analysis, context, span, which);
    const char *range = unit_format(unit, "%s, %s", guarded(unit, guard, texts[SPAN_MIN], "1"),
                                    guarded(unit, guard, texts[SPAN_MAX], "0"));
    guint source = 0;
    if (span->via && g_ptr_array_find(footprints, span->via, &source))
        return unit_format(unit, "BPAR_VIA(%u, %s, %s, %s)", source, texts[SPAN_LOW],
                           texts[SPAN_HIGH], range);
    if (span->axis == NO_AXIS)
        return unit_format(unit, "BPAR_FIXED(%s)", range);
    if (span->scale == 1 && span->divisor == 1)
        return unit_format(unit, "BPAR_ALONG(%d, %s, %s, %s)", span->axis, texts[SPAN_LOW],
                           texts[SPAN_HIGH], range);
    return unit_format(unit, "BPAR_SCALED(%d, %ld, %ld, %s, %s, %s)", span->axis, span->scale,
                       span->divisor, texts[SPAN_LOW], texts[SPAN_HIGH], range);
}

static void write_accesses(Writer *writer, const Analysis *analysis, isl_set *context,
                           GPtrArray *footprints, guint step)
{
    static const char *const modes[] = {"BPAR_READ", "BPAR_WRITE", "BPAR_UPDATE", "BPAR_PRIVATE",
                                        "BPAR_ACCUMULATE"};
    Unit *unit = writer->unit;
    write_open(writer, "const bpar_access bpar_accesses%u[] =", step + 1);
    FOR_EACH (Footprint, footprint, footprints) {
        const char *guard = condition_text(analysis, context, footprint->guard);
        GPtrArray *spans = unit_list(unit);
        for (int d = 0; d < footprint->array->dims; d++)
            add_text(spans, span_text(analysis, context, footprints, &footprint->spans[d],
                                      d == 0 ? guard : NULL));
        guint array = 0;
        g_ptr_array_find(analysis->arrays, footprint->array, &array);
        write_list(writer,
                   unit_format(unit, "{%u /* %s */, %s, {", array, footprint->array->variable->name,
                               modes[footprint->mode]),
                   spans, "}},");
    }
    write_close(writer, ";");
}

static const char *array_flags(Unit *unit, const Array *array, const GPtrArray *all)
{
    bool is_loose = false, is_counted = false, must_be_whole = false, is_between = false;
    FOR_EACH (GPtrArray, footprints, all)
        FOR_EACH (Footprint, footprint, footprints) {
            const Footprint *source = footprint->spans[0].via;
            is_loose |= footprint->array == array && footprint->is_loose;
            must_be_whole |= footprint->array == array && footprint->must_be_whole;
            is_between |= footprint->array == array && footprint->is_between;
            is_counted |= (footprint->array == array && footprint->mode == BPAR_ACCUMULATE) ||
                          (source && source->array == array);
        }
    GPtrArray *flags = unit_list(unit);
    if (is_loose)
        add_text(flags, array->is_eager ? "BPAR_LOOSE | BPAR_EAGER" : "BPAR_LOOSE");
    if (is_counted)
        add_text(flags, array->element->kind == TYPE_SIGNED ? "BPAR_SIGNED" : "BPAR_UNSIGNED");
    if (must_be_whole)
        add_text(flags, "BPAR_WHOLE");
    if (is_between)
        add_text(flags, "BPAR_BETWEEN");
    return flags->len ? join(unit, flags, " | ") : "0";
}

Expr *stride_of(Unit *unit, const Array *array, int d)
{
    if (d < array->tables)
        return make_long(unit, sizeof(void *));
    if (d == array->dims - 1)
        return make_long(unit, array->element->size);
    return make_product(unit, stride_of(unit, array, d + 1), array->lengths[d + 1]);
}

long object_bytes(const Nest *nest, const Array *array)
{
    const Expr *origin = nest_capture_of(nest, array->variable)->origin;
    bool is_named = expr_is_decay(origin) && origin->operands[0]->kind == EXPR_VARIABLE;
    return is_named ? MAX(origin->operands[0]->type->size, 0) : 0;
}

static void write_array(Writer *writer, const Nest *nest, const Array *array,
                        const GPtrArray *footprints)
{
    Unit *unit = writer->unit;
    GPtrArray *strides = unit_list(unit);
    for (int d = 0; d < array->dims; d++)
        add_text(strides, print_exactly(unit, stride_of(unit, array, d)));
    const char *name = array->variable->name;
    long bytes = object_bytes(nest, array);
    write_line(writer, "{%s, %s, %d, %d, %s, {%s}, %s},", print_string(unit, name), name,
               array->dims, array->tables, array_flags(unit, array, footprints),
               join(unit, strides, ", "),
               bytes ? unit_format(unit, "%s, %ld", name, bytes) : "0, 0");
}

static void write_step(Writer *writer, const Interface *interface, isl_set *context,
                       const GPtrArray *footprints, guint k)
{
    Unit *unit = writer->unit;
    const Step *step = interface->plan->steps->pdata[k];
    GPtrArray *rooms = unit_list(unit);
    FOR_EACH (Result, result, step->results)
        if (has_terms(step, result))
            add_text(rooms, unit_format(unit, "bpar_values.bpar_room_%s", result->variable->name));
    write_line(writer, "{&bpar_kernels[%u], %s,", interface->first_kernel + k,
               domain_text(step, context));
    write_line(writer, " bpar_operations[%u], %s, %s, %u},", k,
               rooms->len ? join(unit, rooms, " + ") : "0",
               footprints->len ? unit_format(unit, "bpar_accesses%u", k + 1) : "0",
               footprints->len);
}

void write_descriptors(Writer *writer, const Interface *interface, isl_set *context,
                       const GPtrArray *footprints)
{
    const Plan *plan = interface->plan;
    if (plan->analysis->arrays->len) {
        write_open(writer, "const bpar_array bpar_arrays[] =");
        FOR_EACH (Array, array, plan->analysis->arrays)
            write_array(writer, plan->nest, array, footprints);
        write_close(writer, ";");
    }
    for (guint k = 0; k < footprints->len; k++)
        if (((GPtrArray *)footprints->pdata[k])->len)
            write_accesses(writer, plan->analysis, context, footprints->pdata[k], k);
    write_open(writer, "const bpar_step bpar_steps[] =");
    for (guint k = 0; k < footprints->len; k++)
        write_step(writer, interface, context, footprints->pdata[k], k);
    write_close(writer, ";");
}

GPtrArray *size_checks(const Plan *plan, isl_set *context, const GPtrArray *footprints)
{
    Unit *unit = plan->nest->unit;
    GPtrArray *checks = unit_list(unit);
    FOR_EACH (GPtrArray, own, footprints)
        FOR_EACH (Footprint, footprint, own) {
            const Array *array = footprint->array;
            if (!array->is_narrow || !footprint->spans[0].bounds[SPAN_MAX])
                continue;
            const char *check = unit_format(
                unit, "((%s) + 1.0) * (%s) <= 2147483647.0 * %ld",
                bound_text(plan->analysis, context, footprint->spans, SPAN_MAX),
                print_exactly(unit, stride_of(unit, array, 0)), (long)array->element->size);
            if (!g_ptr_array_find_with_equal_func(checks, check, g_str_equal, NULL))
                add_text(checks, check);
        }
    return checks;
}
