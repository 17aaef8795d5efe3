#include "match/index.h"

#include "base/pages.h"

#include <bpar/job.h>

#include <glib.h>

enum { FIRST_SIZE_LOG = 3, LAST_SIZE_LOG = 31 };

static void allocate(Index *index, int size_log)
{
    if (size_log > LAST_SIZE_LOG)
        bpar_fatal("an input holds tokens of more than 2^29 contexts on one core");
    size_t size = (size_t)1 << size_log;
    index->shift = 32 - size_log;
    index->last = size - 1;
    index->slots = buran_table_new(size * sizeof(Slot));
    index->buckets = g_renew(Bucket, index->buckets, size / 4 + 1);
    buran_ask_for_huge_pages(index->buckets, size / 4 * sizeof(Bucket));
}

Index *buran_index_new(BuranKey ignored)
{
    Index *index = g_new0(Index, 1);
    index->ignored = ignored;
    allocate(index, FIRST_SIZE_LOG);
    index->buckets[index->bucket_count++] = (Bucket){0};
    return index;
}

void buran_index_free(Index *index)
{
    for (uint32_t i = 0; i < index->bucket_count; i++)
        buran_row_free(index->buckets[i].row);
    g_free(index->buckets);
    g_free(index->slots);
    g_free(index);
}

static void grow(Index *index)
{
    Slot *old = index->slots, *end = old + index->last + 1;
    allocate(index, 32 - index->shift + 1);
    for (const Slot *slot = old; slot < end; slot++) {
        uint32_t at = slot->hash >> index->shift;
        while (slot->bucket && index->slots[at].bucket)
            at = (at + 1) & index->last;
        if (slot->bucket)
            index->slots[at] = *slot;
    }
    g_free(old);
}

// The caller must put a token in it.
static inline Bucket *claim(Index *index, BuranKey key)
{
    if (index->used > index->last / 4)
        grow(index);
    key |= index->ignored;
    Slot *slot = buran_index_slot(index, key);
    if (slot->bucket)
        return &index->buckets[slot->bucket];
    *slot = (Slot){buran_slot_hash(key), index->spare ? index->spare : index->bucket_count++};
    Bucket *bucket = &index->buckets[slot->bucket];
    if (index->spare)
        index->spare = (uint32_t)bucket->key;
    index->used++;
    *bucket = (Bucket){.key = key};
    return bucket;
}

// Shifts later slots back over the hole, so that a stream of tokens leaves no tombstones.
static void vacate(Index *index, Bucket *bucket)
{
    Slot *slots = index->slots;
    uint32_t hole = (uint32_t)(buran_index_slot(index, bucket->key) - slots);
    bucket->key = index->spare;
    index->spare = slots[hole].bucket;
    index->used--;
    for (uint32_t at = (hole + 1) & index->last; slots[at].bucket; at = (at + 1) & index->last) {
        uint32_t home = slots[at].hash >> index->shift;
        if (((at - home) & index->last) >= ((at - hole) & index->last)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole] = (Slot){0};
}

void buran_index_add_to_row(Index *index, const BuranDatum *datum, int64_t multiplicity)
{
    Bucket *bucket = claim(index, datum->key);
    bucket->row = buran_row_add(bucket->row, datum, multiplicity);
}

long buran_index_charge_row(Index *index, Bucket *bucket, long count, int64_t cost)
{
    long dropped = buran_row_charge(bucket->row, count, cost);
    if (!buran_row_length(bucket->row))
        g_clear_pointer(&bucket->row, buran_row_free);
    if (buran_bucket_is_empty(bucket))
        vacate(index, bucket);
    return dropped;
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
        if (!bucket->row)
            vacate(link->index, bucket);
        return;
    }
    link->older->newer = link->newer;
    link->newer->older = link->older;
    if (bucket->oldest == link)
        bucket->oldest = link->newer;
}

void buran_index_visit(const Index *index, void (*visit)(Link *link, void *context), void *context)
{
    for (uint32_t at = 0; at < index->bucket_count; at++) {
        Link *oldest = index->buckets[at].oldest;
        for (Link *link = oldest, *next; link; link = next) {
            next = link->newer == oldest ? NULL : link->newer;
            visit(link, context);
        }
    }
}

void buran_index_visit_rows(const Index *index, DatumVisitor *visit, void *context)
{
    for (uint32_t at = 0; at < index->bucket_count; at++) {
        const Row *row = index->buckets[at].row;
        for (long i = row ? row->first : 0; row && i < row->end; i++)
            visit(&row->items[i], row->uses ? row->uses[i] : ROW_INFINITE, context);
    }
}

void buran_index_drop_finite(Index *index)
{
    for (Bucket *each = index->buckets; each < index->buckets + index->bucket_count; each++)
        if (each->row && each->row->uses)
            buran_index_charge_row(index, each, buran_row_length(each->row), INT64_MAX);
}
