// Stored tokens, hashed by some bits of their contexts. All in a bucket agree on those bits, so a
// token that is compared on just those bits matches the whole bucket, and nothing outside it.
#pragma once

#include "match/row.h"

#include <glib.h>
#include <stddef.h>

typedef struct Index Index;
typedef struct Waiting Waiting;

// A waiting token's place in one index. A bucket's links form a ring.
typedef struct Link {
    struct Link *older, *newer;
    struct Link *twin; // the token's place in another index, or NULL
    Index *index;
    Waiting *token;
} Link;

// A token of finite multiplicity that is not in a row.
struct Waiting {
    BuranDatum datum; // a finalizer's takes in its addends' values and contexts
    BuranKey key;     // as it arrived
    int64_t multiplicity;
    Link link;
};

typedef struct {
    BuranKey key;
    Link *oldest;
    Row *row;
} Bucket;

// The highest bits of a key's hash, and the number of its bucket, which is 0 in a free slot.
typedef struct {
    uint32_t hash, bucket;
} Slot;

// Only the slots are read at random, so they are small. They are probed linearly, and at most a
// quarter are in use. The bucket freed last is the next to be used, while it is still in the cache.
struct Index {
    BuranKey ignored; // the bits that are not compared
    Slot *slots;
    uint32_t last, used; // `last` is the number of slots, less one
    int shift;
    Bucket *buckets;              // the first is always empty
    uint32_t bucket_count, spare; // a spare bucket's key is the number of the next
};

Index *buran_index_new(BuranKey ignored);
// Links are not the index's to free.
void buran_index_free(Index *index);

static inline bool buran_bucket_is_empty(const Bucket *bucket)
{
    return !bucket->oldest && !bucket->row;
}

static inline uint32_t buran_slot_hash(BuranKey key)
{
    return (uint32_t)(buran_hash(key) >> 32);
}

// The slot that has the key, or else the free one where it belongs. Its ignored bits must be set.
static inline Slot *buran_index_slot(const Index *index, BuranKey key)
{
    uint32_t hash = buran_slot_hash(key);
    for (uint32_t at = hash >> index->shift;; at = (at + 1) & index->last) {
        Slot *slot = &index->slots[at];
        if (!slot->bucket || (slot->hash == hash && index->buckets[slot->bucket].key == key))
            return slot;
    }
}

// The key's bucket, which is empty if no token is there. It moves when a token is added.
static inline Bucket *buran_index_find(const Index *index, BuranKey key)
{
    return &index->buckets[buran_index_slot(index, key | index->ignored)->bucket];
}

// Starts to load what a lookup will read: at depth 0 the slot, at 1 the bucket, and at 2 its
// tokens. Each depth reads what the one before it loaded. Unless a function that only prefetches is
// inlined at once, gcc takes it for one with no effect, and drops the call.
G_ALWAYS_INLINE static inline void buran_index_prefetch(const Index *index, BuranKey key, int depth)
{
    const Slot *slot = &index->slots[buran_slot_hash(key | index->ignored) >> index->shift];
    if (depth == 0) {
        __builtin_prefetch(slot);
        return;
    }
    const Bucket *bucket = &index->buckets[slot->bucket];
    const char *next = depth == 1       ? (const char *)bucket
                       : bucket->oldest ? (const char *)bucket->oldest - offsetof(Waiting, link)
                                        : (const char *)bucket->row;
    if (slot->bucket && next) {
        __builtin_prefetch(next);
        __builtin_prefetch(next + (depth == 1 ? sizeof *bucket : sizeof(Waiting)) - 1);
    }
}

void buran_index_add_to_row(Index *index, const BuranDatum *datum, int64_t multiplicity);
// As buran_row_charge, for a row that has finite tokens.
long buran_index_charge_row(Index *index, Bucket *bucket, long count, int64_t cost);
// The link's token must be set. It becomes its bucket's newest.
void buran_index_link(Index *index, Link *link);
// `bucket` is the link's.
void buran_index_unlink(Link *link, Bucket *bucket);

// Calls `visit` on each link, the oldest of a bucket first. It may relink that one elsewhere.
void buran_index_visit(const Index *index, void (*visit)(Link *link, void *context), void *context);

typedef void DatumVisitor(const BuranDatum *datum, int64_t multiplicity, void *context);
// Calls `visit` on each token in a row. It may link tokens, and add to other indexes' rows.
void buran_index_visit_rows(const Index *index, DatumVisitor *visit, void *context);
// Leaves only infinite tokens in the rows.
void buran_index_drop_finite(Index *index);
