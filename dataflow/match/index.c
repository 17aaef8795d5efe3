#include "match/index.h"

#include <glib.h>

enum { FIRST_SIZE_LOG = 3 };

static void allocate(Index *index, int size_log)
{
    index->shift = 64 - size_log;
    index->last = ((size_t)1 << size_log) - 1;
    index->buckets = g_new0(Bucket, index->last + 1);
}

Index *buran_index_new(BuranKey ignored)
{
    Index *index = g_new0(Index, 1);
    index->ignored = ignored;
    allocate(index, FIRST_SIZE_LOG);
    return index;
}

void buran_index_free(Index *index)
{
    for (size_t at = 0; at <= index->last; at++)
        g_free(index->buckets[at].standing);
    g_free(index->buckets);
    g_free(index);
}

static void grow(Index *index)
{
    Bucket *old = index->buckets;
    size_t count = index->last + 1;
    allocate(index, 64 - index->shift + 1);
    for (size_t at = 0; at < count; at++)
        if (!buran_bucket_is_empty(&old[at]))
            *buran_index_find(index, old[at].key) = old[at];
    g_free(old);
}

// The caller must put a token in it.
static inline Bucket *claim(Index *index, BuranKey key)
{
    if (index->used > index->last / 4)
        grow(index);
    Bucket *bucket = buran_index_find(index, key);
    index->used += buran_bucket_is_empty(bucket);
    bucket->key = key | index->ignored;
    return bucket;
}

// Shifts later buckets back over the hole, so that a stream of tokens leaves no tombstones.
static void vacate(Index *index, size_t hole)
{
    index->used--;
    for (size_t at = (hole + 1) & index->last; !buran_bucket_is_empty(&index->buckets[at]);
         at = (at + 1) & index->last) {
        size_t home = buran_hash(index->buckets[at].key) >> index->shift;
        if (((at - home) & index->last) >= ((at - hole) & index->last)) {
            index->buckets[hole] = index->buckets[at];
            index->buckets[at] = (Bucket){0};
            hole = at;
        }
    }
}

void buran_index_stand(Index *index, const BuranDatum *datum)
{
    Bucket *bucket = claim(index, datum->key);
    Standing *row = bucket->standing;
    long count = row ? row->count : 0;
    if (!row || count == row->capacity) {
        long capacity = count + count / 2 + 1;
        row = bucket->standing = g_realloc(row, sizeof *row + capacity * sizeof *datum);
        row->capacity = capacity;
    }
    row->items[count] = *datum;
    row->count = count + 1;
}

void buran_index_link(Index *index, Link *link)
{
    Bucket *bucket = claim(index, link->token->key);
    link->index = index;
    if (!bucket->oldest) {
        bucket->oldest = link->older = link->newer = link;
        return;
    }
    link->newer = bucket->oldest;
    link->older = bucket->oldest->older;
    link->older->newer = link->newer->older = link;
}

void buran_index_unlink(Link *link, Bucket *bucket)
{
    if (link->newer == link) {
        bucket->oldest = NULL;
        if (!bucket->standing)
            vacate(link->index, bucket - link->index->buckets);
        return;
    }
    link->older->newer = link->newer;
    link->newer->older = link->older;
    if (bucket->oldest == link)
        bucket->oldest = link->newer;
}

void buran_index_visit(const Index *index, void (*visit)(Link *link, void *context), void *context)
{
    for (size_t at = 0; at <= index->last; at++) {
        Link *oldest = index->buckets[at].oldest;
        for (Link *link = oldest, *next; link; link = next) {
            next = link->newer == oldest ? NULL : link->newer;
            visit(link, context);
        }
    }
}

void buran_index_copy_standing(Index *to, const Index *from)
{
    for (size_t at = 0; at <= from->last; at++) {
        const Standing *row = from->buckets[at].standing;
        for (long i = 0; row && i < row->count; i++)
            buran_index_stand(to, &row->items[i]);
    }
}
