#include "report/sample.h"

#include "emit/descriptors.h"
#include "emit/results.h"
#include "nest/algebra.h"
#include "schedule/axes.h"
#include "schedule/cost.h"
#include "schedule/quota.h"

#include <math.h>

typedef struct {
    Unit *unit;
    const Analysis *analysis;
    Sizes *sizes;
    isl_set *point; // the parameters' values
    bool is_known;
} Sampler;

static long integer_of(Sampler *sampler, const Expr *expr)
{
    double value = size_of(sampler->sizes, expr);
    sampler->is_known &= !isnan(value);
    return isnan(value) ? 0 : (long)value;
}

static void fix_parameter(Sampler *sampler, const Parameter *parameter)
{
    isl_ctx *isl = sampler->analysis->isl;
    isl_set *one = isl_set_universe(isl_space_add_param_id(
        isl_space_params_alloc(isl, 0), isl_id_alloc(isl, parameter->name, NULL)));
    one = isl_set_fix_val(one, isl_dim_param, 0,
                          isl_val_int_from_si(isl, integer_of(sampler, parameter->value)));
    sampler->point = isl_set_intersect(sampler->point, one);
}

// The IR has no expression for the length of a variable-length array's rows.
static bool is_row_length(const Sampler *sampler, const Parameter *parameter)
{
    const Variable *variable = parameter->value->variable;
    const Capture *capture = variable ? nest_capture_of(sampler->analysis->nest, variable) : NULL;
    return capture && capture->origin->kind == EXPR_OPAQUE;
}

// Rows are taken to be as long as the nest needs them.
static void fit_row(const Sampler *sampler, const Parameter *parameter, isl_set *context)
{
    isl_set *allowed =
        isl_set_from_params(isl_set_intersect(isl_set_copy(context), isl_set_copy(sampler->point)));
    g_autoptr(isl_val) least = isl_pw_aff_min_val(isl_pw_aff_param_on_domain_id(
        allowed, isl_id_alloc(sampler->analysis->isl, parameter->name, NULL)));
    if (isl_val_is_int(least) == isl_bool_true && isl_val_get_d(least) > 1)
        sizes_suppose(sampler->sizes, parameter->value->variable, isl_val_get_d(least));
}

static void fix_parameters(Sampler *sampler, isl_set *context)
{
    const Analysis *analysis = sampler->analysis;
    sampler->point = isl_set_universe(isl_space_params_alloc(analysis->isl, 0));
    FOR_EACH (Parameter, parameter, analysis->parameters)
        if (!is_row_length(sampler, parameter))
            fix_parameter(sampler, parameter);
    FOR_EACH (Parameter, parameter, analysis->parameters)
        if (is_row_length(sampler, parameter)) {
            fit_row(sampler, parameter, context);
            fix_parameter(sampler, parameter);
        }
}

// `otherwise` is for a function that is NULL, or not defined there.
static long value_at_point(const Sampler *sampler, isl_pw_aff *function, long otherwise)
{
    if (!function)
        return otherwise;
    g_autoptr(isl_val) value = isl_pw_aff_max_val(
        isl_pw_aff_intersect_params(isl_pw_aff_copy(function), isl_set_copy(sampler->point)));
    return isl_val_is_int(value) == isl_bool_true
               ? (long)fmax(-(double)BPAR_UNBOUNDED,
                            fmin(isl_val_get_d(value), (double)BPAR_UNBOUNDED))
               : otherwise;
}

static void find_range(const Sampler *sampler, const Step *step, const GPtrArray *loops,
                       long *begin, long *end)
{
    g_autoptr(isl_set) values =
        isl_set_intersect_params(counter_values(step, loops), isl_set_copy(sampler->point));
    g_autoptr(isl_pw_aff) first = set_extreme(values, 0, false),
                          last = set_extreme(values, 0, true);
    *begin = value_at_point(sampler, first, 0);
    *end = value_at_point(sampler, last, *begin - 1) + 1;
}

static long term_bytes(const Sampler *sampler, const Step *step)
{
    double bytes = 0;
    FOR_EACH (Result, result, step->results) {
        const GPtrArray *updates = has_terms(step, result) ? result->updates : NULL;
        FOR_EACH (Node, update, updates) {
            GPtrArray *loops = loops_around(step, update);
            double room = (double)result->computation->size;
            for (guint k = 1; k < loops->len; k++) {
                long begin = 0, end = 0;
                find_range(sampler, step, list_of(sampler->unit, ((Loop *)loops->pdata[k])->node),
                           &begin, &end);
                room *= (double)(end - begin);
            }
            bytes += room;
        }
    }
    return (long)fmin(bytes, (double)BPAR_UNBOUNDED);
}

static bpar_access sample_access(const Sampler *sampler, const Footprint *footprint)
{
    guint array = 0;
    g_ptr_array_find(sampler->analysis->arrays, footprint->array, &array);
    bpar_access access = {(int)array, footprint->mode, {{0}}};
    for (int d = 0; d < footprint->array->dims; d++) {
        const Span *span = &footprint->spans[d];
        access.spans[d] =
            (bpar_span){span->axis,
                        span->scale,
                        span->divisor,
                        value_at_point(sampler, span->bounds[SPAN_LOW], -BPAR_UNBOUNDED),
                        value_at_point(sampler, span->bounds[SPAN_HIGH], BPAR_UNBOUNDED),
                        value_at_point(sampler, span->bounds[SPAN_MIN], -BPAR_UNBOUNDED),
                        value_at_point(sampler, span->bounds[SPAN_MAX], BPAR_UNBOUNDED),
                        .via = span->via != NULL};
    }
    if (!set_is_subset(sampler->point, footprint->guard))
        access.spans[0].min = 1, access.spans[0].max = 0;
    return access;
}

// The size of a result matters to a plan only in that there is one.
static bpar_step sample_step(Sampler *sampler, const Step *step, const GPtrArray *footprints)
{
    bpar_kernel *kernel = unit_allocate(sampler->unit, sizeof *kernel);
    *kernel = (bpar_kernel){.order = step->order,
                            .axes = step->axes.count,
                            .flags = kernel_flags(step),
                            .result_bytes = step_has_result(step) ? sizeof(double) : 0};
    bpar_access *accesses = unit_allocate(sampler->unit, (footprints->len + 1) * sizeof *accesses);
    for (guint k = 0; k < footprints->len; k++)
        accesses[k] = sample_access(sampler, footprints->pdata[k]);
    bpar_step sample = {
        kernel,
        .operations = size_of(sampler->sizes, count_operations(sampler->analysis, step->body)),
        .term_bytes = term_bytes(sampler, step), .accesses = accesses,
        .access_count = (int)footprints->len};
    sampler->is_known &= !isnan(sample.operations);
    for (int axis = 0; axis < step->axes.count; axis++) {
        kernel->grain[axis] = kernel_grain(step->tuned, axis);
        find_range(sampler, step, step->axes.loops[axis], &sample.domain.begin[axis],
                   &sample.domain.end[axis]);
    }
    return sample;
}

static bpar_array sample_array(Sampler *sampler, const Array *array, const GPtrArray *footprints)
{
    bpar_array sample = {array->variable->name, .dims = array->dims, .tables = array->tables,
                         .object_bytes = object_bytes(sampler->analysis->nest, array)};
    for (int d = 0; d < array->dims; d++)
        sample.stride[d] = integer_of(sampler, stride_of(sampler->unit, array, d));
    FOR_EACH (GPtrArray, own, footprints)
        FOR_EACH (Footprint, footprint, own)
            sample.flags |= footprint->array == array && footprint->is_loose ? BPAR_LOOSE : 0;
    return sample;
}

static bool is_accepted(Sampler *sampler, const Plan *plan, isl_set *context)
{
    FOR_EACH (Expr, check, plan->analysis->checks)
        if (size_of(sampler->sizes, check) == 0)
            return false;
    return sampler->is_known && set_is_subset(sampler->point, context);
}

static const bpar_nest *sample_nest(Sampler *sampler, const Plan *plan, const GPtrArray *footprints)
{
    const GPtrArray *arrays = plan->analysis->arrays;
    bpar_step *steps = unit_allocate(sampler->unit, plan->steps->len * sizeof *steps);
    for (guint k = 0; k < plan->steps->len; k++)
        steps[k] = sample_step(sampler, plan->steps->pdata[k], footprints->pdata[k]);
    bpar_array *views = unit_allocate(sampler->unit, (arrays->len + 1) * sizeof *views);
    for (guint k = 0; k < arrays->len; k++)
        views[k] = sample_array(sampler, arrays->pdata[k], footprints);
    bpar_nest *nest = unit_allocate(sampler->unit, sizeof *nest);
    *nest = (bpar_nest){steps, (int)plan->steps->len, views, .array_count = (int)arrays->len};
    return nest;
}

const bpar_nest *sample_launch(const Plan *plan, const GPtrArray *footprints, Sizes *sizes)
{
    Sampler sampler = {plan->nest->unit, plan->analysis, sizes, .is_known = true};
    restart_quota(plan->analysis->isl);
    g_autoptr(isl_set) context = launch_context(plan);
    fix_parameters(&sampler, context);
    const bpar_nest *nest =
        is_accepted(&sampler, plan, context) ? sample_nest(&sampler, plan, footprints) : NULL;
    isl_set_free(sampler.point);
    return end_quota(plan->analysis->isl) && sampler.is_known ? nest : NULL;
}
