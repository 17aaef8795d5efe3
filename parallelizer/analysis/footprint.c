#include "analysis/footprint.h"

#include "analysis/scratch.h"
#include "analysis/slope.h"
#include "nest/algebra.h"

// The pieces of one reference, such as the laps of periodic subscripts, that are kept apart.
enum { MOST_PIECES = 27 };

typedef struct {
    const Model *model;
    const Axes *axes;
    GPtrArray *footprints;
    Access *access;
    isl_map *cells;
    bpar_mode mode;
    bool is_loose;
} Survey;

static void footprint_free(void *data)
{
    Footprint *footprint = data;
    for (int d = 0; d < BPAR_MAX_DIMS; d++)
        for (int b = 0; b < SPAN_BOUNDS; b++)
            isl_pw_aff_free(footprint->spans[d].bounds[b]);
    isl_set_free(footprint->guard);
    g_free(footprint);
}

// Bounds divisor * subscript - scale * counter, on the sides where that does not grow with the
// axis.
static void find_window(Span *span, const Slope *slope, const Access *access, isl_set *domain,
                        int d)
{
    isl_ctx *isl = isl_set_get_ctx(domain);
    isl_aff *scaling = isl_aff_var_on_domain(
        isl_local_space_from_space(isl_space_set_alloc(isl, 0, 1)), isl_dim_set, 0);
    scaling = isl_aff_scale_val(scaling, isl_val_int_from_si(isl, slope->divisor));
    isl_map *subscripts = access->values[d]
                              ? isl_map_from_pw_aff(isl_pw_aff_copy(access->values[d]))
                              : isl_map_copy(access->ranges[d]);
    isl_pw_aff *shift = isl_pw_aff_scale_val(affine_dimension(domain, slope->depth),
                                             isl_val_int_from_si(isl, -slope->scale));
    g_autoptr(isl_set) offsets = isl_set_apply(
        isl_set_copy(domain), map_sum(isl_map_apply_range(subscripts, isl_map_from_aff(scaling)),
                                      isl_map_from_pw_aff(shift)));
    span->scale = slope->scale;
    span->divisor = slope->divisor;
    span->bounds[SPAN_LOW] = slope->bounds_low ? set_extreme(offsets, 0, false) : NULL;
    span->bounds[SPAN_HIGH] = slope->bounds_high ? set_extreme(offsets, 0, true) : NULL;
}

// The axis that moves the subscript on both sides, or failing that on one.
static void find_axis(const Survey *survey, Span *span, isl_set *domain, int d)
{
    Slope best = {0};
    for (int axis = 0;
         axis < survey->axes->count && (survey->access->values[d] || survey->access->ranges[d]);
         axis++) {
        int depth = position_depth(&survey->access->position, survey->axes->loops[axis]);
        Slope slope =
            depth < 0 ? (Slope){0} : find_slope(survey->model, survey->access, d, domain, depth);
        if (slope.bounds_low + slope.bounds_high > best.bounds_low + best.bounds_high) {
            best = slope;
            span->axis = axis;
        }
    }
    if (span->axis != NO_AXIS)
        find_window(span, &best, survey->access, domain, d);
}

static bool are_equal(isl_pw_aff *left, isl_pw_aff *right)
{
    return left && right ? isl_pw_aff_is_equal(left, right) == isl_bool_true : left == right;
}

// Whether each block's box is exactly what its iterations touch, given that the whole is a box.
static bool is_one_to_one(const Survey *survey, const Footprint *footprint)
{
    int uses[BPAR_MAX_AXES] = {0};
    for (int d = 0; d < footprint->array->dims; d++) {
        const Span *span = &footprint->spans[d];
        if (!survey->access->values[d])
            return false;
        if (span->axis == NO_AXIS)
            continue;
        if (ABS(span->scale) != 1 || span->divisor != 1 || !span->bounds[SPAN_LOW] ||
            !are_equal(span->bounds[SPAN_LOW], span->bounds[SPAN_HIGH]))
            return false;
        uses[span->axis]++;
    }
    for (int axis = 0; axis < survey->axes->count; axis++)
        if (uses[axis] != 1)
            return false;
    return true;
}

static bool is_box(isl_set *cells)
{
    g_autoptr(isl_set) box = bounding_box(isl_set_copy(cells));
    return set_is_subset(box, cells);
}

static isl_set *elements_of(isl_map *cells, isl_set *domain)
{
    int dims = isl_map_dim(cells, isl_dim_out) - 1;
    return isl_set_project_out(isl_set_apply(isl_set_copy(domain), isl_map_copy(cells)),
                               isl_dim_set, (unsigned)dims, 1);
}

// Whether the gaps among the cells are sure to be touched by other accesses, as those of a[2 * i]
// are by a[2 * i + 1].
static bool gaps_are_touched(const Survey *survey, isl_set *cells)
{
    g_autoptr(isl_set) gaps =
        isl_set_subtract(bounding_box(isl_set_copy(cells)), isl_set_copy(cells));
    FOR_EACH (Access, other, survey->model->accesses)
        if (other->array == survey->access->array && other->is_exact && access_is_affine(other) &&
            !set_is_empty(gaps))
            gaps = isl_set_subtract(gaps, elements_of(other->cells, other->position.domain));
    return set_is_empty(gaps);
}

static Footprint *footprint_of(const Survey *survey, isl_set *domain)
{
    const Access *access = survey->access;
    Array *array = access->array;
    g_autoptr(isl_set) cells = elements_of(survey->cells, domain);
    Footprint *footprint = g_new0(Footprint, 1);
    *footprint = (Footprint){
        array,
        survey->mode,
        .guard = isl_set_params(isl_set_copy(cells)),
        .is_loose = survey->is_loose,
        .must_be_whole = survey->mode == BPAR_PRIVATE && needs_whole_array(survey->model, array),
        .accesses = list_of(survey->model->analysis->nest->unit, survey->access)};
    for (int d = 0; d < array->dims; d++) {
        Span *span = &footprint->spans[d];
        span->axis = NO_AXIS;
        find_axis(survey, span, domain, d);
        span->bounds[SPAN_MIN] = set_extreme(cells, d, false);
        span->bounds[SPAN_MAX] = set_extreme(cells, d, true);
        footprint->is_loose |= !span->bounds[SPAN_MIN] || !span->bounds[SPAN_MAX] ||
                               (access->ranges[d] && (!array->lengths[d] || array->is_flattened));
    }
    footprint->is_dense = !footprint->is_loose && access->is_exact && is_box(cells);
    // Whole rows of an array type exist, but a flattened or a separate row may stop short.
    if ((array->is_flattened || array->tables) && !footprint->is_loose && !footprint->is_dense)
        footprint->is_loose = !(array->tables ? gaps_are_touched(survey, cells) : is_box(cells));
    if (footprint->mode == BPAR_WRITE &&
        !(footprint->is_dense && access->is_whole && is_one_to_one(survey, footprint)))
        footprint->mode = BPAR_UPDATE;
    return footprint;
}

// Whether no gap can open between the end of one window and the start of another.
static bool reaches(isl_pw_aff *high, isl_pw_aff *low, long stride)
{
    if (!high || !low)
        return true;
    isl_val *reach = isl_val_int_from_si(isl_pw_aff_get_ctx(high), stride);
    g_autoptr(isl_set) apart = isl_pw_aff_lt_set(
        isl_pw_aff_add_constant_val(isl_pw_aff_copy(high), reach), isl_pw_aff_copy(low));
    return set_is_empty(apart);
}

static bool spans_touch(const Span *left, const Span *right)
{
    int low = left->axis == NO_AXIS ? SPAN_MIN : SPAN_LOW, high = low + 1;
    long stride = left->axis == NO_AXIS ? 1 : ABS(left->scale);
    return reaches(left->bounds[high], right->bounds[low], stride) &&
           reaches(right->bounds[high], left->bounds[low], stride);
}

static bool spans_equal(const Span *left, const Span *right)
{
    for (int b = 0; b < SPAN_BOUNDS; b++)
        if (!are_equal(left->bounds[b], right->bounds[b]))
            return false;
    return true;
}

// As `left` in x[left[i]]. Such reads are kept apart, for an inspector to bound each.
static const Variable *index_array_of(const Footprint *footprint)
{
    Expr *subscript = ((Access *)footprint->accesses->pdata[0])->subscripts[0];
    bool is_loaded = subscript && strip_widening(subscript)->kind == EXPR_INDEX;
    return footprint->mode == BPAR_READ && is_loaded ? root_of(strip_widening(subscript)) : NULL;
}

// Two footprints make one box if they differ in at most one dimension, and touch there.
static bool can_merge(const Footprint *left, const Footprint *right)
{
    if (left->array != right->array || left->mode != right->mode ||
        index_array_of(left) != index_array_of(right))
        return false;
    bool is_whole = left->mode == BPAR_PRIVATE || left->mode == BPAR_ACCUMULATE;
    int differences = 0;
    for (int d = 0; d < left->array->dims && !is_whole; d++) {
        const Span *one = &left->spans[d], *other = &right->spans[d];
        if (one->axis != other->axis || one->scale != other->scale ||
            one->divisor != other->divisor || one->via || other->via)
            return false;
        if (!spans_equal(one, other) &&
            (++differences > 1 || left->mode == BPAR_WRITE || !spans_touch(one, other)))
            return false;
    }
    return is_whole || isl_set_is_equal(left->guard, right->guard) == isl_bool_true;
}

static void merge(Footprint *into, const Footprint *other)
{
    for (int d = 0; d < into->array->dims; d++)
        for (int b = 0; b < SPAN_BOUNDS; b++) {
            isl_pw_aff **bound = &into->spans[d].bounds[b], *rival = other->spans[d].bounds[b];
            bool is_upper = b == SPAN_HIGH || b == SPAN_MAX;
            *bound =
                *bound && rival
                    ? isl_pw_aff_coalesce((is_upper ? isl_pw_aff_union_max : isl_pw_aff_union_min)(
                          *bound, isl_pw_aff_copy(rival)))
                    : isl_pw_aff_free(*bound);
        }
    into->guard = isl_set_coalesce(isl_set_union(into->guard, isl_set_copy(other->guard)));
    into->is_loose |= other->is_loose;
    into->is_dense &= other->is_dense;
    list_append(into->accesses, other->accesses);
}

// A merged box may now touch one that neither part did.
static void add_footprint(GPtrArray *footprints, Footprint *footprint)
{
    for (guint k = 0; k < footprints->len; k++)
        if (can_merge(footprints->pdata[k], footprint)) {
            Footprint *known = g_ptr_array_steal_index(footprints, k);
            merge(known, footprint);
            footprint_free(footprint);
            add_footprint(footprints, known);
            return;
        }
    g_ptr_array_add(footprints, footprint);
}

static isl_stat note_piece(isl_set *piece, isl_aff *value, void *pieces)
{
    isl_aff_free(value);
    g_ptr_array_add(pieces, piece);
    return isl_stat_ok;
}

static void free_set(void *set)
{
    isl_set_free(set);
}

// Cuts the domain, from dimension d on, so that each subscript is one formula in each piece.
static void add_pieces(Survey *survey, isl_set *domain, int d, int ways)
{
    if (d == survey->access->array->dims) {
        add_footprint(survey->footprints, footprint_of(survey, domain));
        return;
    }
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(free_set);
    if (survey->access->values[d])
        isl_pw_aff_foreach_piece(survey->access->values[d], note_piece, pieces);
    if (pieces->len <= 1 || ways * (int)pieces->len > MOST_PIECES) {
        add_pieces(survey, domain, d + 1, ways);
        return;
    }
    FOR_EACH (isl_set, piece, pieces) {
        g_autoptr(isl_set) part = isl_set_intersect(isl_set_copy(domain), isl_set_copy(piece));
        if (!set_is_empty(part))
            add_pieces(survey, part, d + 1, ways * (int)pieces->len);
    }
}

// Whether `sure` touches, without fail, each element that the access does, in the same iteration.
static bool vouches_for(const Access *sure, const Access *access)
{
    const GPtrArray *loops = sure->position.loops;
    return access_is_affine(access) && sure != access && sure->is_exact && !sure->is_guarded &&
           expr_equal(sure->reference, access->reference) &&
           (!loops->len || position_depth_of(&access->position, loops->pdata[loops->len - 1]) >= 0);
}

// Whether another access's footprint covers this one. If not, notes whether it is sure to exist.
static bool is_covered(Survey *survey)
{
    const Access *access = survey->access;
    bool is_earlier = true;
    survey->is_loose = !access->is_exact;
    FOR_EACH (Access, other, survey->model->accesses) {
        is_earlier &= other != access;
        if (!vouches_for(other, access))
            continue;
        if (is_earlier && (other->is_write || !access->is_write))
            return true;
        survey->is_loose = false;
    }
    return false;
}

GPtrArray *find_footprints(const Model *model, const Axes *axes, const GPtrArray *scratch,
                           const GPtrArray *tallies)
{
    static const Axes no_axes;
    GPtrArray *footprints = g_ptr_array_new_with_free_func(footprint_free);
    FOR_EACH (Access, access, model->accesses) {
        bool is_private = list_has(scratch, access->array);
        g_autoptr(isl_map) cells =
            is_private ? scratch_cells(model, access) : isl_map_copy(access->cells);
        Survey survey = {model,  axes,  footprints,
                         access, cells, .mode = access->is_write ? BPAR_WRITE : BPAR_READ};
        if (is_private || list_has(tallies, access->array))
            survey.axes = &no_axes;
        if (list_has(tallies, access->array))
            survey.mode = BPAR_ACCUMULATE;
        else if (is_private && (access->is_write || is_fed(model, access, 1)))
            survey.mode = BPAR_PRIVATE;
        if (!is_covered(&survey) && !set_is_empty(access->position.domain))
            add_pieces(&survey, access->position.domain, 0, 1);
    }
    return footprints;
}
