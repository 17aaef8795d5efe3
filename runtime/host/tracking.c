#include "host/tracking.h"

#include "host/custody.h"

enum { MOST_TRACKED = 4096, MOST_SCALAR_CHARS = 32 };

// Footprints from one base that lie further apart are not taken for parts of one object.
static const long FARTHEST_PART = 1L << 36;

bpar_extent bpar_extent_of(const bpar_array *array, long address)
{
    bpar_extent declared = bpar_extent_at(array->object ? (long)array->object : address);
    if (array->object && bpar_range_empty(declared.range))
        declared.range = bpar_range_at(array->object, array->object_bytes);
    return declared;
}

bool bpar_may_be_scalar(const bpar_view *view, bpar_range hull)
{
    long element = view->stride[view->dims - 1];
    return hull.high - hull.low <= (element == 1 ? MOST_SCALAR_CHARS : element);
}

bpar_allocation *bpar_track_new(const void *anchor)
{
    if (bpar_tracked_count >= MOST_TRACKED)
        bpar_evict_all();
    bpar_allocation *self = bpar_allocation_new();
    self->anchor = anchor;
    return self;
}

static bpar_allocation *with_anchor(const void *anchor, bpar_range near)
{
    BPAR_EACH (allocation, &bpar_allocations) {
        bpar_allocation *it = *allocation;
        if (it && it->anchor == anchor && !it->table && !it->whole &&
            labs(it->outline.range.low - near.low) < FARTHEST_PART)
            return it;
    }
    return NULL;
}

static void evict_overlaps(bpar_range range)
{
    for (bpar_allocation *other; (other = bpar_stretch_in(range).allocation);)
        bpar_evict(other);
}

bpar_stretch bpar_track_flat(const bpar_array *array, bpar_range hull)
{
    bpar_stretch found = bpar_stretch_in(hull);
    if (found.allocation && bpar_range_holds(found.range, hull))
        return found;
    bpar_extent extent = bpar_extent_of(array, hull.low);
    bool whole = bpar_range_holds(extent.range, hull);
    bpar_allocation *self = whole              ? NULL
                            : found.allocation ? found.allocation
                                               : with_anchor(array->base, hull);
    bpar_range range = whole ? extent.range : hull;
    if (self && !self->table) {
        bpar_range old = self->outline.range;
        range = bpar_range_hull(range, old);
        evict_overlaps((bpar_range){range.low, old.low});
        evict_overlaps((bpar_range){old.high, range.high});
    } else {
        evict_overlaps(range);
        self = bpar_track_new(array->base);
        self->outline.shape = bpar_shape_flat(range.low);
    }
    // Advice is a system call, so a growing hull gets it only as it gains huge pages.
    long old_bytes = self->outline.range.high - self->outline.range.low;
    if ((range.high - range.low) / BPAR_HUGE_PAGE > old_bytes / BPAR_HUGE_PAGE)
        bpar_pages_advise(range, true);

    self->starts_zeroed = extent.starts_zeroed;
    bpar_allocation_set_range(self, range, whole);
    return (bpar_stretch){range, self, 0, 0};
}
