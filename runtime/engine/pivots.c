#include "engine/pivots.h"

#include "base/allocate.h"
#include "engine/replica.h"
#include "engine/work.h"
#include "schedule/band.h"
#include "schedule/footprint.h"

typedef struct {
    int view;
    bpar_box subscripts;
    long first_piece, end_piece, offset; // among the pieces, and in the store
    bool in_place;
} version;

static BPAR_VECTOR(version) versions;
static BPAR_VECTOR(long) starts; // of each step's versions, from first_step on
static long first_step;
static bpar_piece_vector pieces;
static bpar_bytes store;

static void add_version(version it)
{
    it.offset = store.count;
    for (long i = it.first_piece; i < it.end_piece; i++)
        store.count += bpar_piece_bytes(&pieces.items[i]);
    BPAR_PUSH(&versions, it);
}

static void add_pivot(const bpar_chain *chain, const bpar_touch *touch)
{
    const bpar_view *view = bpar_touch_view(chain, touch);
    version it = {touch->view, bpar_touch_extent(touch, view->dims), .first_piece = pieces.count};
    bpar_strided bytes = bpar_view_bytes(view, &it.subscripts);
    bpar_replica_locate(bpar_replica_of(chain->allocations.items[view->slot]), &bytes, &pieces);
    it.end_piece = pieces.count;
    add_version(it);
}

// By view. The caller frees it.
static bool *written_views(const bpar_chain *chain, long first, long end)
{
    bool *written = BPAR_NEW(bool, chain->views.count);
    for (long step = first; step < end; step++)
        BPAR_EACH_TOUCH (touch, chain, bpar_step_pattern(chain, step))
            written[touch->view] |= bpar_touch_writes(touch);
    return written;
}

void bpar_pivots_begin(const bpar_chain *chain, const bpar_schedule *schedule, long first, long end)
{
    bool *written = written_views(chain, first, end);
    versions.count = starts.count = pieces.count = store.count = 0;
    first_step = first;
    for (long step = first; step < end; step++) {
        int axis = schedule->seats.items[chain->steps.items[step]].axis[0];
        BPAR_PUSH(&starts, versions.count);
        BPAR_EACH_TOUCH (touch, chain, bpar_step_pattern(chain, step))
            if (axis != BPAR_NO_AXIS && written[touch->view] &&
                bpar_reads_pivot(chain, touch, axis))
                add_pivot(chain, touch);
    }
    BPAR_PUSH(&starts, versions.count);
    for (long i = 0; i < *BPAR_LAST(&starts); i++)
        add_version(versions.items[i]);
    BPAR_PUSH(&starts, versions.count);
    BPAR_RESERVE(&store, store.count);
    free(written);
}

static void copy(const version *it, bool keeps)
{
    char *next = store.items + it->offset;
    for (long i = it->first_piece; i < it->end_piece; i++)
        next = (keeps ? bpar_piece_pack : bpar_piece_unpack)(&pieces.items[i], next);
}

void bpar_pivots_keep(long step)
{
    const long *start = &starts.items[step - first_step];
    for (long i = start[0]; i < start[1]; i++)
        copy(&versions.items[i], true);
}

static void put_in_place(const version *it)
{
    copy(it, false);
    BPAR_EACH (other, &versions)
        if (other->in_place && other->view == it->view &&
            bpar_boxes_meet(&other->subscripts, &it->subscripts))
            other->in_place = false;
}

// A step's versions agree where they overlap, so none of them displaces another.
void bpar_pivots_restore(long step)
{
    const long *start = &starts.items[step - first_step];
    for (long i = start[0]; i < start[1]; i++)
        if (!versions.items[i].in_place)
            put_in_place(&versions.items[i]);
    for (long i = start[0]; i < start[1]; i++)
        versions.items[i].in_place = true;
}

void bpar_pivots_restore_last(void)
{
    bpar_pivots_restore(first_step + starts.count - 2);
}
