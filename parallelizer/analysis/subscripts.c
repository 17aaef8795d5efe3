#include "analysis/subscripts.h"

#include "analysis/delinearize.h"
#include "analysis/ranges.h"
#include "nest/algebra.h"

enum { MOST_TABLES = 2, USUAL_SIZE = 16 };

Array *array_of(Analysis *analysis, Variable *pointer)
{
    FOR_EACH (Array, known, analysis->arrays)
        if (known->variable == pointer)
            return known;
    Nest *nest = analysis->nest;
    Array *array = unit_allocate(nest->unit, sizeof *array);
    *array = (Array){.variable = pointer, .dims = 1, .element = pointer->type->element};
    for (; array->element->kind == TYPE_POINTER && array->tables < MOST_TABLES;
         array->dims++, array->tables++)
        array->element = array->element->element;
    FOR_EACH (Expr, length, nest_capture_of(nest, pointer)->lengths)
        if (array->dims < BPAR_MAX_DIMS && array->element->kind == TYPE_ARRAY) {
            array->lengths[array->dims++] = length;
            array->element = array->element->element;
        }
    if (array->element->kind == TYPE_POINTER || array->element->size <= 0)
        nest_refuse(nest, nest->stmt->place, NULL,
                    "'%s' has too many levels of pointers or variable lengths", pointer->name);
    array->levels = array->dims;
    g_ptr_array_add(analysis->arrays, array);
    return array;
}

// The subscripts and members of a reference, from its root on.
static GPtrArray *selectors_of(Unit *unit, Expr *reference)
{
    GPtrArray *selectors = unit_list(unit);
    for (Expr *part = reference; part->kind != EXPR_VARIABLE; part = part->operands[0])
        if (!expr_is_decay(part))
            g_ptr_array_insert(selectors, 0, part);
    return selectors;
}

static isl_set *outside_row(Analysis *analysis, const Access *access, isl_pw_aff *value,
                            Expr *length)
{
    isl_set *inside =
        isl_set_intersect(isl_pw_aff_nonneg_set(isl_pw_aff_copy(value)),
                          isl_pw_aff_lt_set(isl_pw_aff_copy(value),
                                            affine_value(analysis, &access->position, length)));
    return isl_set_subtract(isl_set_intersect(isl_set_copy(access->position.domain),
                                              isl_pw_aff_domain(isl_pw_aff_copy(value))),
                            inside);
}

static void forget_values(Access *access)
{
    for (int d = 0; d < BPAR_MAX_DIMS; d++) {
        access->values[d] = isl_pw_aff_free(access->values[d]);
        access->ranges[d] = isl_map_free(access->ranges[d]);
        access->subscripts[d] = NULL;
    }
}

// `cells` with its last dimension kept from `low` up to, but not including, `high`.
static isl_map *append_range(isl_map *cells, isl_pw_aff *low, isl_pw_aff *high)
{
    isl_space *line = isl_space_set_alloc(isl_map_get_ctx(cells), 0, 1);
    isl_map *from =
        isl_map_apply_range(isl_map_from_pw_aff(low), isl_map_lex_le(isl_space_copy(line)));
    isl_map *until = isl_map_apply_range(isl_map_from_pw_aff(high), isl_map_lex_gt(line));
    return isl_map_flat_range_product(cells, isl_map_intersect(from, until));
}

// `cells` with one more dimension, which runs along a row.
static isl_map *append_row(Analysis *analysis, const Access *access, isl_map *cells, int d)
{
    return append_range(cells, affine_constant(access->position.domain, 0),
                        affine_value(analysis, &access->position, access->array->lengths[d]));
}

// Bounds that only a type's width gives are as good as none.
static bool is_bounded(isl_map *range)
{
    g_autoptr(isl_set) values = isl_map_range(isl_map_copy(range));
    g_autoptr(isl_pw_aff) least = set_extreme(values, 0, false);
    g_autoptr(isl_pw_aff) greatest = set_extreme(values, 0, true);
    long highest = 0;
    return least && greatest && !(pw_aff_is_constant(greatest, &highest) && highest >= INT32_MAX);
}

static void find_range(Analysis *analysis, Access *access, int d)
{
    if (access->values[d] || !access->facts.domain)
        return;
    isl_map *range =
        isl_map_project_out(possible_values(analysis, &access->facts, access->subscripts[d]),
                            isl_dim_in, 0, access->facts.loops->len - access->position.loops->len);
    range = isl_map_coalesce(isl_map_intersect_domain(isl_map_remove_divs(range),
                                                      isl_set_copy(access->position.domain)));
    access->ranges[d] = is_bounded(range) ? range : isl_map_free(range);
}

// From each iteration to the subscript's value or range; or NULL.
static isl_map *subscripts_in(const Access *access, int d)
{
    return access->values[d]
               ? isl_map_intersect_domain(isl_map_from_pw_aff(isl_pw_aff_copy(access->values[d])),
                                          isl_set_copy(access->position.domain))
               : isl_map_copy(access->ranges[d]);
}

// A range may be far too wide, so the launch checks it only against sizes that are unusual.
static bool assume_range_in_row(Analysis *analysis, const Access *access, int d)
{
    isl_map *range = subscripts_in(access, d);
    if (!range)
        return false;
    isl_map *row =
        append_row(analysis, access, isl_map_from_domain(isl_set_copy(access->position.domain)), d);
    g_autoptr(isl_set) beyond = isl_map_params(isl_map_subtract(range, row));
    g_autoptr(isl_set) usual = isl_set_copy(beyond);
    for (int k = 0; k < isl_set_dim(usual, isl_dim_param); k++)
        usual = isl_set_fix_si(usual, isl_dim_param, k, USUAL_SIZE);
    if (!set_is_empty(usual))
        return false;
    analysis_forbid(analysis, g_steal_pointer(&beyond));
    return true;
}

// A sum that C computes in 32 bits matches its parts if it lies between 0 and 2^31, which the
// launch checks of the whole array.
static void keep_from_wrapping(Analysis *analysis, Access *access)
{
    access->array->is_narrow = true;
    if (!access->values[0]) {
        forget_values(access);
        return;
    }
    analysis_forbid(analysis,
                    isl_set_subtract(isl_set_copy(access->position.domain),
                                     isl_pw_aff_nonneg_set(isl_pw_aff_copy(access->values[0]))));
}

static void find_flattened_values(Analysis *analysis, Access *access, Expr *subscript)
{
    const Array *array = access->array;
    GPtrArray *lengths = unit_list(analysis->nest->unit);
    for (int d = 1; d < array->dims; d++)
        g_ptr_array_add(lengths, array->lengths[d]);
    bool is_narrow = false;
    GPtrArray *parts =
        split_subscript(analysis, access->position.loops, subscript, lengths, &is_narrow);
    for (int d = 0; parts && d < array->dims; d++) {
        access->subscripts[d] = parts->pdata[d];
        access->values[d] = affine_subscript(analysis, &access->position, parts->pdata[d]);
        find_range(analysis, access, d);
        // An inner subscript that might leave its row could be anywhere.
        if (d > 0 && !access->values[d] && !assume_range_in_row(analysis, access, d)) {
            forget_values(access);
            return;
        }
    }
    if (is_narrow)
        keep_from_wrapping(analysis, access);
}

// A first row, like an element's address, is also how people name all of an array.
static bool may_leave_row(const Access *access, const GPtrArray *selectors, int d)
{
    const Expr *selector = selectors->pdata[d];
    return d > 0 && access->array->lengths[d] &&
           (selector->may_leave_row || is_constant(access->subscripts[d - 1], 0));
}

// Whether it may follow a pointer to a first row through the others, where data decides how far.
static bool roams(const Access *access, const Expr *selector)
{
    return !access->is_exact && selector->is_by_pointer && !selector->may_leave_row;
}

// Whether the subscript takes all of its values whenever the access is made at all.
static bool is_swept(const Access *access, const GPtrArray *selectors, int d)
{
    if (access->is_exact || access->array->is_flattened ||
        !((Expr *)selectors->pdata[d])->is_by_pointer)
        return access->is_exact;
    g_autoptr(isl_map) range = subscripts_in(access, d);
    return isl_pw_aff_involves_dims(access->values[d], isl_dim_in, 0, access->doubt.depth) ==
               isl_bool_false &&
           is_bounded(range);
}

static void find_values(Analysis *analysis, Access *access, const GPtrArray *selectors)
{
    const Array *array = access->array;
    bool walks = false;
    for (int d = 0; d < array->levels; d++) {
        Expr *subscript = ((Expr *)selectors->pdata[d])->operands[1];
        if (array->is_flattened) {
            find_flattened_values(analysis, access, subscript);
        } else {
            access->subscripts[d] = subscript;
            access->values[d] = affine_subscript(analysis, &access->position, subscript);
            find_range(analysis, access, d);
            if (may_leave_row(access, selectors, d) &&
                (!access->values[d] || roams(access, selectors->pdata[d])) &&
                !assume_range_in_row(analysis, access, d)) {
                forget_values(access);
                return;
            }
            walks |= ((Expr *)selectors->pdata[d])->may_leave_row;
        }
    }
    // C keeps a subscript inside an array type, unless the program is walking the whole as one row.
    for (int d = 1; d < array->dims; d++)
        if (array->lengths[d] && access->values[d] &&
            (array->is_flattened || walks ||
             (!analysis->trusts_rows && is_swept(access, selectors, d))))
            analysis_forbid(analysis,
                            outside_row(analysis, access, access->values[d], array->lengths[d]));
}

static isl_map *append_dimension(Analysis *analysis, const Access *access, isl_map *cells, int d)
{
    if (access->values[d])
        return isl_map_flat_range_product(cells,
                                          isl_map_from_pw_aff(isl_pw_aff_copy(access->values[d])));
    isl_map *line = isl_map_from_domain(isl_set_copy(access->position.domain));
    line = access->array->lengths[d] ? append_row(analysis, access, line, d)
                                     : isl_map_add_dims(line, isl_dim_out, 1);
    if (access->ranges[d])
        line = isl_map_intersect(line, isl_map_copy(access->ranges[d]));
    return isl_map_flat_range_product(cells, line);
}

// Members, and subscripts within them, select bytes of the element.
static isl_map *append_bytes(Analysis *analysis, Access *access, isl_map *cells,
                             const GPtrArray *selectors)
{
    isl_set *domain = access->position.domain;
    isl_pw_aff *offset = affine_constant(domain, 0);
    int64_t size = access->array->element->size;
    for (guint k = (guint)access->array->levels; k < selectors->len; k++) {
        const Expr *selector = selectors->pdata[k];
        isl_pw_aff *step = selector->kind == EXPR_MEMBER
                               ? affine_constant(domain, selector->value)
                               : isl_pw_aff_mul(affine_subscript(analysis, &access->position,
                                                                 selector->operands[1]),
                                                affine_constant(domain, selector->type->size));
        if (!step || selector->is_bit_field) {
            isl_pw_aff_free(step);
            break;
        }
        offset = isl_pw_aff_add(offset, step);
        size = selector->type->size;
    }
    if (type_is_arithmetic(access->array->element))
        size = 1;
    long first = 0;
    bool is_fixed = pw_aff_is_constant(offset, &first);
    access->first_byte = is_fixed ? first : INT64_MIN;
    access->end_byte = is_fixed ? first + size : INT64_MAX;
    isl_pw_aff *end = isl_pw_aff_add(isl_pw_aff_copy(offset), affine_constant(domain, size));
    return append_range(cells, offset, end);
}

void find_cells(Analysis *analysis, Access *access)
{
    const Array *array = access->array;
    GPtrArray *selectors = selectors_of(analysis->nest->unit, access->reference);
    access->is_whole = (int)selectors->len == array->levels;
    find_values(analysis, access, selectors);
    for (int d = 1; d < array->dims; d++)
        if (array->lengths[d] && access->values[d] && !is_swept(access, selectors, d))
            access->position.domain = isl_set_subtract(
                access->position.domain,
                outside_row(analysis, access, access->values[d], array->lengths[d]));
    isl_map *cells = isl_map_from_domain(isl_set_copy(access->position.domain));
    for (int d = 0; d < array->dims; d++)
        cells = append_dimension(analysis, access, cells, d);
    access->cells = append_bytes(analysis, access, cells, selectors);
}

bool access_is_affine(const Access *access)
{
    for (int d = 0; d < access->array->dims; d++)
        if (!access->values[d])
            return false;
    return true;
}

void forget_cells(Access *access)
{
    forget_values(access);
    access->cells = isl_map_free(access->cells);
}

static bool is_constant_shape(const Array *array)
{
    for (int d = 1; d < array->dims; d++)
        if (array->lengths[d]->kind != EXPR_INTEGER)
            return false;
    return true;
}

// Tries the array's present shape, and takes back all that the trial assumed. With constant lengths
// the flat form is affine too, so a shape that needs assuming must be worth it.
static bool shape_fits(Analysis *analysis, const Array *array, const GPtrArray *accesses)
{
    isl_set *before = isl_set_copy(analysis->violations);
    bool fits = true, is_written = false;
    FOR_EACH (Access, access, accesses) {
        find_values(analysis, access, selectors_of(analysis->nest->unit, access->reference));
        fits &= analysis_allows(analysis, access->position.domain) &&
                (access->values[0] || !is_constant_shape(array));
        is_written |= access->is_write;
        forget_values(access);
    }
    fits &= is_written || !is_constant_shape(array) || set_is_subset(analysis->violations, before);
    isl_set_free(analysis->violations);
    analysis->violations = before;
    return fits;
}

static bool try_lengths(Analysis *analysis, Array *array, const GPtrArray *lengths,
                        const GPtrArray *accesses)
{
    Array flat = *array;
    array->is_flattened = true;
    FOR_EACH (Expr, length, lengths)
        array->lengths[array->dims++] = length;
    if (shape_fits(analysis, array, accesses))
        return true;
    *array = flat;
    return false;
}

static Expr *first_subscript(Unit *unit, const Access *access)
{
    return ((Expr *)selectors_of(unit, access->reference)->pdata[0])->operands[1];
}

void relate_written_strides(Analysis *analysis, const GPtrArray *accesses)
{
    FOR_EACH (Access, access, accesses)
        if (access->is_write && access->array->dims == 1)
            relate_strides(analysis, access->position.loops,
                           first_subscript(analysis->nest->unit, access));
}

void choose_shape(Analysis *analysis, Array *array, const GPtrArray *accesses)
{
    if (array->dims > 1)
        return;
    Unit *unit = analysis->nest->unit;
    GPtrArray *own = unit_list(unit), *subscripts = unit_list(unit);
    FOR_EACH (Access, access, accesses)
        if (access->array == array) {
            g_ptr_array_add(own, access);
            g_ptr_array_add(subscripts, first_subscript(unit, access));
        }
    GPtrArray *lengths = guess_lengths(analysis, subscripts, BPAR_MAX_DIMS - 1);
    if (!lengths->len || !try_lengths(analysis, array, lengths, own))
        return;
    FOR_EACH (Expr, length, lengths)
        analysis_check(analysis, make_comparison(unit, OP_GREATER, length, make_long(unit, 0)));
}
