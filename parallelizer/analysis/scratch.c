#include "analysis/scratch.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/heap.h"

static const Expr *origin_of(const Model *model, const Array *array)
{
    return nest_capture_of(model->analysis->nest, array->variable)->origin;
}

static int64_t constant_bytes(const Model *model, const Expr *allocation)
{
    Unit *unit = model->analysis->nest->unit;
    const Expr *bytes = simplified(unit, allocated_bytes(unit, allocation));
    return bytes->kind == EXPR_INTEGER ? bytes->value : 0;
}

// The length of the first dimension, or 0. An array of one element may be a struct's open end.
static int64_t declared_length(const Model *model, const Array *array)
{
    const Expr *origin = origin_of(model, array);
    const Expr *allocation = origin->variable ? allocation_of(origin->variable) : NULL;
    int64_t row = origin->type->element->size;
    int64_t length = expr_is_decay(origin)   ? origin->operands[0]->type->length
                     : allocation && row > 0 ? constant_bytes(model, allocation) / row
                                             : 0;
    return length > 1 && !array->is_flattened ? length : 0;
}

static isl_set *first_subscripts(isl_set *cells)
{
    return isl_set_project_out(cells, isl_dim_set, 1, isl_set_dim(cells, isl_dim_set) - 1);
}

// The first subscripts that the array has: as declared, or as far as the nest fills it.
static isl_set *extent_of(const Model *model, const Array *array)
{
    isl_space *line = isl_space_set_alloc(model->analysis->isl, 0, 1);
    if (declared_length(model, array)) {
        g_autoptr(isl_set) all = isl_set_universe(line);
        g_autoptr(isl_pw_aff) subscript = affine_dimension(all, 0);
        return isl_set_complement(outside(all, subscript, 0, declared_length(model, array) - 1));
    }
    isl_set *filled = isl_set_empty(line);
    FOR_EACH (Access, write, model->accesses)
        if (write->array == array && write->is_write && write->values[0])
            filled =
                isl_set_union(filled, first_subscripts(isl_map_range(isl_map_copy(write->cells))));
    return bounding_box(filled);
}

// Whether its first subscript may be beyond that, for all that the model knows.
static bool strays(const Model *model, const Access *access)
{
    if (access->values[0] || !access->ranges[0])
        return !access->values[0];
    g_autoptr(isl_set) reached = isl_map_range(isl_map_copy(access->ranges[0]));
    g_autoptr(isl_set) extent = extent_of(model, access->array);
    reached = isl_set_intersect_params(reached, isl_set_params(isl_set_copy(extent)));
    return !set_is_subset(reached, extent);
}

bool needs_whole_array(const Model *model, const Array *array)
{
    FOR_EACH (Access, access, model->accesses)
        if (access->array == array && strays(model, access))
            return !declared_length(model, array);
    return false;
}

isl_map *scratch_cells(const Model *model, const Access *access)
{
    isl_map *cells = isl_map_copy(access->cells);
    if (!strays(model, access))
        return cells;
    return isl_map_intersect_range(
        cells, isl_set_add_dims(extent_of(model, access->array), isl_dim_set, access->array->dims));
}

// Whether it touches just the bytes that the model names.
static bool is_precise(const Access *access)
{
    return access_is_affine(access) &&
           (access->is_whole ||
            (access->first_byte >= 0 && !access->reference->is_bit_field &&
             access->end_byte - access->first_byte == access->reference->type->size));
}

// The cells that the write is sure to have stored, by the iteration of the read; or NULL.
static isl_map *stored_before(const Access *write, const Access *read, int fixed)
{
    if (!write->is_write || write->array != read->array || !is_precise(write) ||
        (write->doubt.nodes && !nodes_any(write->doubt.nodes, is_same_node, read->node)))
        return NULL;
    isl_map *pairs = earlier_iterations(write, read, MAX(fixed, write->doubt.depth));
    return isl_map_apply_range(isl_map_reverse(pairs), isl_map_copy(write->cells));
}

static isl_map *unfed_cells(const Model *model, const Access *read, int fixed)
{
    isl_map *cells = scratch_cells(model, read);
    FOR_EACH (Access, write, model->accesses) {
        isl_map *stored = map_is_empty(cells) ? NULL : stored_before(write, read, fixed);
        if (stored)
            cells = isl_map_subtract(cells, stored);
    }
    return cells;
}

bool is_fed(const Model *model, const Access *read, int fixed)
{
    g_autoptr(isl_map) unfed = unfed_cells(model, read, fixed);
    return map_is_empty(unfed);
}

static isl_set *written_cells(const Model *model, const Array *array)
{
    isl_set *cells = isl_set_empty(isl_space_set_alloc(model->analysis->isl, 0, array->dims + 1));
    FOR_EACH (Access, write, model->accesses)
        if (write->array == array && write->is_write)
            cells = isl_set_union(cells, isl_map_range(scratch_cells(model, write)));
    return isl_set_coalesce(cells);
}

// The box of whole elements around the cells.
static isl_set *elements_around(const Array *array, isl_set *cells)
{
    int size = type_is_arithmetic(array->element) ? 1 : (int)array->element->size;
    isl_set *box = isl_set_add_dims(
        bounding_box(isl_set_project_out(isl_set_copy(cells), isl_dim_set, array->dims, 1)),
        isl_dim_set, 1);
    g_autoptr(isl_pw_aff) byte = affine_dimension(box, array->dims);
    isl_set *beyond = outside(box, byte, 0, size - 1);
    return isl_set_subtract(box, beyond);
}

// Whether each iteration of the outermost loop is sure to write all that any of them may.
static bool is_filled_always(const Model *model, const Array *array, isl_set *written)
{
    const Loop *outermost = model->loops->pdata[0];
    g_autoptr(isl_map) unfilled = isl_map_from_domain_and_range(
        isl_set_copy(outermost->position.domain), elements_around(array, written));
    FOR_EACH (Access, write, model->accesses)
        if (write->array == array && write->is_write && write->is_exact && is_precise(write))
            unfilled = isl_map_subtract(unfilled,
                                        isl_map_project_out(isl_map_copy(write->cells), isl_dim_in,
                                                            1, write->position.loops->len - 1));
    return map_is_empty(unfilled);
}

// Whether nothing reads the array's values after these nodes. A loop around them may run the
// original, which reads only what it wrote unless the subscripts leave their rows.
static bool dies_here(const Model *model, const Array *array, bool reads_old_values)
{
    const Nest *nest = model->analysis->nest;
    const Expr *origin = origin_of(model, array);
    const Variable *holder = (expr_is_decay(origin) ? origin->operands[0] : origin)->variable;
    if (!holder || !model->is_first || nodes_mention(nest->prologue, array->variable) ||
        nodes_mention(nest->epilogue, array->variable))
        return false;
    if (expr_is_decay(origin))
        return !is_live_after_stmt(nest->function, nest->stmt, holder);
    return !reads_old_values && !array->is_flattened && is_allocated_for(nest, holder);
}

// With nothing filled, there is no telling where a subscript may go.
static bool assume_extent(const Model *model, const Array *array)
{
    g_autoptr(isl_set) fills = isl_set_params(extent_of(model, array));
    if (set_is_empty(fills))
        return false;
    FOR_EACH (Access, access, model->accesses)
        if (access->array == array && strays(model, access))
            analysis_forbid(
                model->analysis,
                isl_set_subtract(isl_map_params(isl_map_copy(access->cells)), isl_set_copy(fills)));
    return true;
}

bool is_scratch(const Model *model, const Array *array)
{
    const Loop *outermost = model->loops->pdata[0];
    FOR_EACH (Access, access, model->accesses)
        if (access->array == array &&
            (array->tables || position_depth_of(&access->position, outermost->node) != 0))
            return false;
    g_autoptr(isl_set) written = written_cells(model, array);
    bool reads_old_values = false;
    FOR_EACH (Access, read, model->accesses) {
        if (read->array != array || read->is_write)
            continue;
        g_autoptr(isl_map) unfed = unfed_cells(model, read, 1);
        reads_old_values |= !map_is_empty(unfed);
        unfed = isl_map_intersect_range(unfed, isl_set_copy(written));
        if (!map_is_empty(unfed))
            return false;
    }
    if (set_is_empty(written) ||
        !(dies_here(model, array, reads_old_values) || is_filled_always(model, array, written)))
        return false;
    return !needs_whole_array(model, array) || assume_extent(model, array);
}
