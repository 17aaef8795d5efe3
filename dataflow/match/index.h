// Stored tokens, hashed by some bits of their contexts. All in a bucket agree on those bits, so a
// token that is compared on just those bits matches the whole bucket, and nothing outside it.
#pragma once

#include "code/abi.h"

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

// A token of finite multiplicity.
struct Waiting {
    BuranDatum datum; // a finalizer's takes in its addends' values and contexts
    BuranKey key;     // as it arrived
    int64_t multiplicity;
    Link link;
};

// Infinite tokens never leave, so each index has copies of them, in a row for node code to run
// over.
typedef struct {
    long count, capacity;
    BuranDatum items[];
} Standing;

typedef struct {
    BuranKey key;
    Link *oldest;
    Standing *standing;
} Bucket;

// Open addressing with linear probing, at most a quarter full.
struct Index {
    BuranKey ignored; // the bits that are not compared
    Bucket *buckets;
    size_t used, last; // `last` is the number of buckets, less one
    int shift;
};

Index *buran_index_new(BuranKey ignored);
// Links are not the index's to free.
void buran_index_free(Index *index);

static inline bool buran_bucket_is_empty(const Bucket *bucket)
{
    return !bucket->oldest && !bucket->standing;
}

// The key's bucket, which is empty if no token is there. It moves when the index changes.
static inline Bucket *buran_index_find(const Index *index, BuranKey key)
{
    key |= index->ignored;
    for (size_t at = buran_hash(key) >> index->shift;; at = (at + 1) & index->last) {
        Bucket *bucket = &index->buckets[at];
        if (bucket->key == key || buran_bucket_is_empty(bucket))
            return bucket;
    }
}

void buran_index_stand(Index *index, const BuranDatum *datum);
// The link's token must be set. It becomes its bucket's newest.
void buran_index_link(Index *index, Link *link);
// `bucket` is the link's.
void buran_index_unlink(Link *link, Bucket *bucket);

// Calls `visit` on each link, the oldest of a bucket first. It may relink that one elsewhere.
void buran_index_visit(const Index *index, void (*visit)(Link *link, void *context), void *context);
void buran_index_copy_standing(Index *to, const Index *from);
