// The memory that nests have touched, as the host tracks it. No byte is in two allocations.
//
// An allocation is private until a chain that workers take part in touches it. It is then shared:
// every rank has a replica. Its addresses are the host's, unless it is a table of rows.
#pragma once

#include "engine/replica.h"
#include "memory/range_set.h"
#include "schedule/layout.h"

typedef struct bpar_allocation bpar_allocation;

// Host addresses that belong to an allocation: all of a flat one, or a row of a table.
typedef struct {
    bpar_range range;
    bpar_allocation *allocation; // NULL if there is no such stretch
    long offset;                 // from a host address to the allocation's
    long row;                    // its number, in a table
} bpar_stretch;

typedef struct {
    bpar_rows rows; // the program's pointers, as last read; NULL for a row that is not attached
    long attached;
    // Among the allocation's addresses: rows that have died, and that workers may still own.
    bpar_range vacated;
    bpar_range columns; // each row's stretch, from its pointer
    bool guessed;       // `columns` is wider than nests have asked for
    // From their pointers, the bytes that every row's object has, and that any row's has.
    bpar_range in_all, in_any;
} bpar_table;

struct bpar_allocation {
    int identity;
    bpar_outline outline; // as the next chain needs it
    bpar_table *table;    // NULL if it is flat
    const void *anchor;   // the base of the array that it was made for
    bool whole;           // it is exactly one object, and not just the hull of what was touched
    bool starts_zeroed;
    bpar_range queued, queued_writes; // the hulls of what the queue touches
    // For the cost model.
    bpar_layout layout;
    double untouched; // negative until it has been looked at
    bool changing;
    double dragged_bytes; // read by serial code from workers, since a chain last wrote it
    long misses;          // acquires that had to fetch, since a chain last touched it
    long most_fragments;
    double rewriting_seconds; // of the chains that have written it
};

typedef BPAR_VECTOR(bpar_allocation *) bpar_allocation_vector;

// By identity, with NULL for those not in use.
extern bpar_allocation_vector bpar_allocations;
extern long bpar_tracked_count, bpar_shared_count;

// Objects below this size are not recorded, since that would cost a noticeable part of using them.
enum { BPAR_SMALL_BYTES = 1024 };

// Those that may overlap a small object: all but whole, larger ones.
extern long bpar_small_count;

// It counts as small until it is known not to be.
bpar_allocation *bpar_allocation_new(void);
// For a flat one. The range meets no other's stretch.
void bpar_allocation_set_range(bpar_allocation *self, bpar_range range, bool whole);
bool bpar_allocation_is_small(const bpar_allocation *self);
// Its data is lost, unless it has been brought home. The queue does not touch it.
void bpar_allocation_forget(bpar_allocation *self);

// The lowest stretch that meets the range.
bpar_stretch bpar_stretch_in(bpar_range range);

// The bytes of a table's row, which are empty if it is not attached.
bpar_range bpar_row_range(const bpar_table *table, long number);
// The row is not attached, and its bytes meet no stretch.
void bpar_allocation_add_row(bpar_allocation *self, long number, char *row);
// The queue does not touch the row. Its data is lost, unless it has been brought home.
void bpar_allocation_remove_row(bpar_allocation *self, long number);

// NULL while it is private.
static inline bpar_coherence *bpar_allocation_state(const bpar_allocation *self)
{
    return bpar_replica_of(self->identity)->state;
}

// Of what the queue touches in a private allocation, the part that nothing has touched before.
double bpar_allocation_untouched(bpar_allocation *self);
// Whether such a part is sure to be zero, and so need not be sent.
static inline bool bpar_allocation_zeroed(const bpar_allocation *self)
{
    return self->table || (self->whole && self->starts_zeroed);
}

// Notes that the queue is about to run for so long. Small pages that serial code has filled become
// huge ones once that is sure to pay.
void bpar_allocation_expect_work(bpar_allocation *self, double seconds);

// What a byte takes to move beyond the link's time, in seconds.
double bpar_allocation_handling(const bpar_allocation *self);

// Lets the host's engine find its bytes, even while it is private.
void bpar_allocation_lend_rows(const bpar_allocation *self);
// Gives the workers its present outline.
void bpar_allocation_share(bpar_allocation *self);
// Brings its data home, and makes it private.
void bpar_allocation_recall(bpar_allocation *self);
double bpar_allocation_bytes_abroad(const bpar_allocation *self);
// Merges the fragments that small steps have left, if there are many. That may take away what
// serial code has acquired, so only a launch that touches the allocation may ask for it.
void bpar_allocation_tidy(bpar_allocation *self);
// Recalls it if it is in so many fragments that every operation on it is slow.
void bpar_allocation_limit_fragments(bpar_allocation *self);

typedef enum { BPAR_TO_READ = 1, BPAR_TO_OVERWRITE = 2, BPAR_TO_UPDATE = 3 } bpar_purpose;

// Readies boxes of a shared allocation for the host's use. Returns the bytes that it fetched.
long bpar_allocation_take(bpar_allocation *self, const bpar_box_vector *boxes,
                          bpar_purpose purpose);
