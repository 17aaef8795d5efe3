#include "planner/coherence.h"

#include "base/allocate.h"

#include <string.h>

// Forgetting a copy only costs sending it again, while every copy of a state holds all
// that are known.
enum { MOST_COPIES = 32, KEPT_COPIES = 16 };

// Beyond any address, and far from overflow.
static const long EVERYWHERE = 1L << 58;

static size_t size_for(int ranks)
{
    return sizeof(bpar_coherence) + ranks * sizeof(bpar_peer);
}

static long region_count(const bpar_coherence *state)
{
    return 3L * state->ranks + 1;
}

static bpar_region *region_at(const bpar_coherence *state, long index)
{
    if (index == 0)
        return (bpar_region *)&state->common;
    bpar_peer *peer = (bpar_peer *)&state->peers[(index - 1) / 3];
    return index % 3 == 0 ? &peer->owned : index % 3 == 1 ? &peer->held : &peer->lent;
}

bpar_coherence *bpar_coherence_new(int rank, int ranks, const bpar_shape *shape)
{
    bpar_coherence *state = bpar_allocate(1, size_for(ranks));
    *state = (bpar_coherence){1, rank, ranks, .shape = *shape};
    long reach = EVERYWHERE / shape->pitch[0] * shape->pitch[0];
    bpar_box_vector all = {0};
    bpar_shape_range(shape, shape->origin - reach, shape->origin + reach, &all);
    bpar_region_unite(&state->peers[0].owned, &all);
    BPAR_RELEASE(&all);
    return state;
}

bpar_coherence *bpar_coherence_keep(bpar_coherence *state)
{
    if (state)
        state->references++;
    return state;
}

void bpar_coherence_release(bpar_coherence *state)
{
    if (!state || --state->references)
        return;
    for (long i = 0; i < region_count(state); i++)
        bpar_region_release(region_at(state, i));
    free(state);
}

bpar_coherence *bpar_coherence_edit(bpar_coherence **holder)
{
    bpar_coherence *shared = *holder;
    if (shared->references == 1) {
        shared->fragments = 0;
        return shared;
    }
    bpar_coherence *copy = bpar_duplicate(shared, size_for(shared->ranks));
    for (long i = 0; i < region_count(shared); i++)
        *region_at(copy, i) = bpar_region_copy(region_at(shared, i));
    shared->references--;
    copy->references = 1;
    copy->fragments = 0;
    return *holder = copy;
}

bool bpar_coherence_same(const bpar_coherence *a, const bpar_coherence *b)
{
    if (memcmp(&a->shape, &b->shape, sizeof a->shape) != 0)
        return false;
    for (long i = 0; i < region_count(a); i++)
        if (!bpar_region_same(region_at(a, i), region_at(b, i)))
            return false;
    return true;
}

void bpar_coherence_reshape(bpar_coherence *state, const bpar_shape *shape)
{
    for (long i = 0; i < region_count(state); i++) {
        bpar_box_vector boxes = {0}, reshaped = {0};
        bpar_region_list(region_at(state, i), &boxes);
        BPAR_EACH (box, &boxes) {
            bpar_strided bytes = bpar_shape_bytes(&state->shape, box);
            bpar_shape_boxes(shape, &bytes, &reshaped);
        }
        bpar_region_release(region_at(state, i));
        bpar_region_unite(region_at(state, i), &reshaped);
        BPAR_RELEASE(&reshaped);
        BPAR_RELEASE(&boxes);
    }
    state->shape = *shape;
}

void bpar_coherence_blank(bpar_coherence *state, const bpar_box *box)
{
    bpar_region_remove(&state->peers[0].owned, box);
}

// The parts of `box` that `owned` has and `copies` lacks. The result lasts until the next call.
static const bpar_box_vector *missing_parts(const bpar_coherence *state, const bpar_region *owned,
                                            const bpar_region *copies, const bpar_box *box)
{
    static bpar_box_vector missing;
    missing.count = 0;
    bpar_region_collect(owned, box, &missing);
    if (missing.count) {
        bpar_region_exclude(copies, &missing);
        bpar_region_exclude(&state->common, &missing);
    }
    return &missing;
}

// Both ends of a pair run this on equal regions. `move` has all but its box.
static void copy_missing(const bpar_coherence *state, const bpar_region *owned, bpar_region *copies,
                         const bpar_box *box, bpar_move move, bpar_moves *moves)
{
    const bpar_box_vector *missing = missing_parts(state, owned, copies, box);
    BPAR_EACH (part, missing) {
        move.box = *part;
        BPAR_PUSH(moves, move);
        bpar_region_add(copies, part);
    }
}

void bpar_coherence_need(bpar_coherence *state, int reader, const bpar_box *box, int slot,
                         bpar_moves *moves)
{
    bpar_peer *peers = state->peers;
    if (reader != state->rank) {
        copy_missing(state, &peers[state->rank].owned, &peers[reader].lent, box,
                     (bpar_move){slot, reader, .sends = true}, moves);
        return;
    }
    if (bpar_region_covers(&peers[reader].owned, box))
        return;
    for (int owner = 0; owner < state->ranks; owner++)
        if (owner != reader)
            copy_missing(state, &peers[owner].owned, &peers[owner].held, box,
                         (bpar_move){slot, owner, .sends = false}, moves);
}

void bpar_coherence_publish(bpar_coherence *state, const bpar_box *box, int slot, bpar_moves *moves)
{
    if (bpar_region_covers(&state->common, box))
        return;
    for (int owner = 0; owner < state->ranks; owner++)
        copy_missing(state, &state->peers[owner].owned, &state->common, box,
                     (bpar_move){slot, owner, .sends = owner == state->rank}, moves);
}

static void stale_copies_of(bpar_coherence *state, int owner, const bpar_box *box)
{
    if (owner != state->rank) {
        bpar_region_remove(&state->peers[owner].held, box);
        return;
    }
    for (int holder = 0; holder < state->ranks; holder++)
        bpar_region_remove(&state->peers[holder].lent, box);
}

void bpar_coherence_write(bpar_coherence *state, int writer, const bpar_box *box)
{
    bpar_region_remove(&state->common, box);
    stale_copies_of(state, writer, box);
    if (bpar_region_covers(&state->peers[writer].owned, box))
        return;
    for (int owner = 0; owner < state->ranks; owner++)
        if (owner != writer && bpar_region_meets(&state->peers[owner].owned, box)) {
            bpar_region_remove(&state->peers[owner].owned, box);
            stale_copies_of(state, owner, box);
        }
    bpar_region_add(&state->peers[writer].owned, box);
}

// A placement with many blocks has as many halos to remember.
static void prune_copies(bpar_region *copies, const bpar_region *owned)
{
    if (copies->count > MOST_COPIES + 2 * owned->count)
        bpar_region_keep_largest(copies, KEPT_COPIES + owned->count);
}

void bpar_coherence_prune(bpar_coherence *state)
{
    prune_copies(&state->common, &state->peers[0].owned);
    for (bpar_peer *peer = state->peers; peer < state->peers + state->ranks; peer++) {
        prune_copies(&peer->held, &peer->owned);
        prune_copies(&peer->lent, &state->peers[state->rank].owned);
    }
}

static long missing_bytes(const bpar_coherence *state, int owner, const bpar_region *copies,
                          const bpar_box *box)
{
    const bpar_box_vector *missing = missing_parts(state, &state->peers[owner].owned, copies, box);
    long bytes = 0;
    BPAR_EACH (part, missing)
        bytes += bpar_box_elements(BPAR_DIMS, part);
    return bytes;
}

bool bpar_coherence_valid(const bpar_coherence *state, const bpar_box *box)
{
    for (int owner = 0; owner < state->ranks; owner++) {
        const bpar_region *held = &state->peers[owner].held;
        if (owner != state->rank && bpar_region_meets(&state->peers[owner].owned, box) &&
            !bpar_region_covers(held, box) && missing_bytes(state, owner, held, box))
            return false;
    }
    return true;
}

bool bpar_coherence_exclusive(const bpar_coherence *state, const bpar_box *box)
{
    for (int holder = 0; holder < state->ranks; holder++)
        if (bpar_region_meets(&state->peers[holder].lent, box))
            return false;
    return !bpar_region_meets(&state->common, box) &&
           bpar_region_covers(&state->peers[state->rank].owned, box);
}

bpar_shortfall bpar_coherence_shortfall(const bpar_coherence *state, int reader,
                                        const bpar_box *box)
{
    static const bpar_region none;
    bpar_shortfall lacking = {0};
    if (reader != 0)
        lacking.from_host = missing_bytes(state, 0, &state->peers[reader].lent, box);
    for (int owner = 1; owner < state->ranks; owner++)
        if (owner != reader)
            lacking.from_workers +=
                missing_bytes(state, owner, reader ? &none : &state->peers[owner].held, box);
    return lacking;
}

long bpar_coherence_fragments(bpar_coherence *state)
{
    if (!state->fragments)
        for (int owner = 0; owner < state->ranks; owner++)
            state->fragments += state->peers[owner].owned.count;
    return state->fragments;
}

bpar_box bpar_coherence_abroad(const bpar_coherence *state)
{
    bpar_box hull = {0};
    for (int owner = 1; owner < state->ranks; owner++) {
        bpar_box owned = bpar_region_hull(&state->peers[owner].owned);
        if (!bpar_box_empty(&owned))
            bpar_box_enclose(&hull, &owned);
    }
    return hull;
}
