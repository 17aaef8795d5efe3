// Gives a nest's arrays their allocations, and checks that they do not overlap.
#include "host/custody.h"
#include "host/draft.h"
#include "host/tables.h"
#include "host/tracking.h"
#include "schedule/footprint.h"

#include <string.h>

enum { MOST_ATTEMPTS = 3 };

static bpar_range hull_of(const bpar_view *view, const bpar_box *subscripts)
{
    bpar_strided bytes = bpar_view_bytes(view, subscripts);
    return (bpar_range){bytes.start, bpar_strided_end(&bytes)};
}

// ---- Tables ----

bpar_range bpar_use_columns(const bpar_use *use)
{
    int tables = use->array->tables;
    bpar_view row = bpar_array_view(use->array, tables, 0);
    bpar_box subscripts = BPAR_UNIT_BOX;
    memcpy(subscripts.begin, use->subscripts.begin + tables, row.dims * sizeof(long));
    memcpy(subscripts.end, use->subscripts.end + tables, row.dims * sizeof(long));
    return hull_of(&row, &subscripts);
}

static bool rows_exist(const bpar_use *use, bpar_range columns)
{
    const bpar_table *table = use->allocation->table;
    return bpar_range_empty(use->limits) ||
           (bpar_range_holds(table->in_all, columns) &&
            (!use->clipped || bpar_range_holds(use->limits, table->in_any)));
}

static bool place_table(bpar_use *use)
{
    const bpar_array *array = use->array;
    bpar_range columns = bpar_use_columns(use);
    use->allocation = bpar_track_table(array, &use->subscripts, columns);
    if (!use->allocation)
        return false;
    bpar_outline *outline = &use->allocation->outline;
    const bpar_row_form *form = &outline->form;
    use->view = bpar_array_view(array, 0, bpar_row_number(form, 0, 0) * form->pitch - form->low);
    use->view.stride[0] = form->count[1] * form->pitch;
    use->view.stride[array->tables - 1] = form->pitch;
    use->hull = hull_of(&use->view, &use->subscripts);
    for (int dim = array->tables; dim < array->dims - 1; dim++)
        if (array->stride[dim] < form->pitch)
            bpar_shape_refine(&outline->shape, 0, &array->stride[dim], 1);
    return rows_exist(use, columns);
}

// ---- Flat arrays ----

static void view_on_host(bpar_use *use)
{
    use->view = bpar_array_view(use->array, 0, (long)use->array->base);
    use->hull = hull_of(&use->view, &use->subscripts);
    if (!bpar_range_empty(use->limits) && !bpar_range_holds(use->limits, use->hull)) {
        use->view.low = use->limits.low, use->view.high = use->limits.high;
        use->hull = bpar_range_common(use->hull, use->limits);
    }
}

static void place_flat(bpar_use *use)
{
    bpar_stretch stretch = bpar_track_flat(use->array, use->hull);
    use->allocation = stretch.allocation;
    use->offset = stretch.offset;
    use->view.base += use->offset, use->view.low += use->offset, use->view.high += use->offset;
    use->hull.low += use->offset, use->hull.high += use->offset;
    if (!use->allocation->table)
        bpar_shape_refine(&use->allocation->outline.shape, use->view.base, use->view.stride,
                          use->view.dims - 1);
}

// Memory that may be a scalar variable is never tracked. If it is only read, it travels as a copy,
// as does any other element that is not tracked yet.
static bool place_tiny(const bpar_draft *draft, bpar_use *use)
{
    bpar_stretch stretch = bpar_stretch_in(use->hull);
    if (!stretch.allocation && !use->written && !draft->nest->result)
        return true;
    if (!(stretch.allocation && bpar_range_holds(stretch.range, use->hull)) &&
        !bpar_range_holds(bpar_extent_of(use->array, use->hull.low).range, use->hull))
        return false;
    place_flat(use);
    return true;
}

// Tables go first, so that a pointer to a row finds it. Copies go last, when all else is tracked.
static bool place_all(bpar_draft *draft)
{
    BPAR_EACH (use, &draft->uses) {
        use->allocation = NULL;
        if (use->array->tables && !bpar_box_empty(&use->subscripts) && !place_table(use))
            return false;
    }
    BPAR_EACH (use, &draft->uses)
        if (!use->array->tables && !bpar_box_empty(&use->subscripts)) {
            view_on_host(use);
            if (!bpar_may_be_scalar(&use->view, use->hull))
                place_flat(use);
        }
    for (int written = 1; written >= 0; written--)
        BPAR_EACH (use, &draft->uses)
            if (!use->allocation && use->written == written && !bpar_box_empty(&use->subscripts) &&
                !place_tiny(draft, use))
                return false;
    return true;
}

bool bpar_draft_arrays(bpar_draft *draft)
{
    // An eviction may take what an earlier array was given. Arrays that keep doing so are refused.
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        long evictions = bpar_evictions;
        if (!place_all(draft))
            return false;
        if (evictions == bpar_evictions)
            return true;
    }
    return false;
}

// ---- Overlaps ----

static void boxes_of(const bpar_draft *draft, const bpar_touch *touch, bpar_box_vector *boxes)
{
    const bpar_use *use = &draft->uses.items[touch->view];
    bpar_box subscripts = bpar_touch_extent(touch, use->view.dims);
    bpar_view_boxes(&use->view, &use->allocation->outline.shape, &subscripts, boxes);
}

// Whether `others`, which are `written` or only read, conflict with what a use touches.
static bool conflicts(const bpar_draft *draft, const bpar_use *use, const bpar_box_vector *others,
                      bool written)
{
    static bpar_box_vector boxes;
    BPAR_EACH (touch, &draft->touches) {
        if (&draft->uses.items[touch->view] != use || !(written || bpar_touch_writes(touch)))
            continue;
        boxes_of(draft, touch, &boxes);
        BPAR_EACH (box, &boxes)
            if (bpar_any_box_meets(others, box))
                return true;
    }
    return false;
}

static bool arrays_conflict(const bpar_draft *draft, const bpar_use *a, const bpar_use *b)
{
    static bpar_box_vector boxes;
    if (!a->allocation || a->allocation != b->allocation || !(a->written || b->written) ||
        !bpar_ranges_meet(a->hull, b->hull))
        return false;
    BPAR_EACH (touch, &draft->touches) {
        if (&draft->uses.items[touch->view] != a)
            continue;
        boxes_of(draft, touch, &boxes);
        if (conflicts(draft, b, &boxes, bpar_touch_writes(touch)))
            return true;
    }
    return false;
}

static bool holds_pointers(const bpar_use *use, bpar_range range)
{
    if (!use->allocation || !use->array->tables)
        return false;
    long first = (long)use->array->base, size = sizeof(void *);
    return bpar_ranges_meet(range, (bpar_range){first + use->subscripts.begin[0] * size,
                                                first + use->subscripts.end[0] * size});
}

static bool cell_conflicts(const bpar_draft *draft, const bpar_cell *cell)
{
    static bpar_box_vector boxes;
    bpar_range range = bpar_range_at(cell->address, cell->bytes);
    for (const bpar_cell *other = draft->nest->cells; other < cell; other++)
        if ((cell->written || other->written) &&
            bpar_ranges_meet(range, bpar_range_at(other->address, other->bytes)))
            return true;
    bpar_stretch stretch = bpar_stretch_in(range);
    BPAR_EACH (use, &draft->uses) {
        if (cell->written && holds_pointers(use, range))
            return true;
        if (!stretch.allocation || use->allocation != stretch.allocation)
            continue;
        boxes.count = 0;
        bpar_shape_range(&use->allocation->outline.shape, range.low + stretch.offset,
                         range.high + stretch.offset, &boxes);
        if (conflicts(draft, use, &boxes, cell->written))
            return true;
    }
    return false;
}

static bool writes_pointers(const bpar_use *use, const bpar_use *table)
{
    return use->written && !use->array->tables &&
           holds_pointers(table,
                          (bpar_range){use->hull.low - use->offset, use->hull.high - use->offset});
}

bool bpar_draft_disjoint(const bpar_draft *draft)
{
    BPAR_EACH (a, &draft->uses)
        for (const bpar_use *b = draft->uses.items; b < a; b++)
            if (arrays_conflict(draft, a, b) || writes_pointers(a, b) || writes_pointers(b, a))
                return false;
    for (int i = 0; i < draft->nest->cell_count; i++)
        if (cell_conflicts(draft, &draft->nest->cells[i]))
            return false;
    return true;
}
