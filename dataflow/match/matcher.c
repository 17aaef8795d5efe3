#include "match/matcher.h"

typedef struct {
    Store *store;
    const Token *token;
    BuranDatum datum; // a finalizer's takes in its addends
    int64_t left;     // of its multiplicity
    BuranNodeCode *code;
    BuranPort *port;
} Arrival;

static const char too_many_addends[] = "gets more addends than its finalizer waits for";
static const char sum_overflows[] = "has a sum outside the 64-bit integers";

static inline void spend(Arrival *arrival, int64_t uses)
{
    if (arrival->left != DFL_INFINITE)
        arrival->left -= uses;
}

// ---- Pairs ----

static inline void fire(Arrival *arrival, const BuranDatum *partners, long count, int64_t times)
{
    for (int64_t i = 0; i < times; i++)
        arrival->code(arrival->port, &arrival->token->datum, arrival->token->entry, partners,
                      count);
    spend(arrival, count * times);
}

static inline void meet_waiting(Arrival *arrival, Bucket *bucket, bool grouped)
{
    Link *link = bucket->oldest, *newest = link->older;
    for (bool more = true; more && arrival->left;) {
        Link *next = link->newer;
        Waiting *partner = link->token;
        int64_t times = grouped ? 1 : MIN(arrival->left, partner->multiplicity);
        more = link != newest;
        fire(arrival, &partner->datum, 1, times);
        if ((partner->multiplicity -= times) == 0)
            buran_store_remove(arrival->store, link, bucket);
        link = next;
    }
}

static inline void meet_row(Arrival *arrival, Index *index, Bucket *bucket)
{
    const Row *row = bucket->row;
    long count = MIN(arrival->left, buran_row_length(row));
    fire(arrival, row->items + row->first, count, 1);
    if (row->uses)
        arrival->store->count -= buran_index_charge_row(index, bucket, count, 1);
}

// Unless a node is dgrouped, its rows hold only infinite tokens.
static inline const char *meet_partners(Arrival *arrival, Index *index, Bucket *bucket,
                                        bool grouped)
{
    const Row *row = bucket->row;
    if (bucket->oldest)
        meet_waiting(arrival, bucket, grouped);
    if (!row || !arrival->left)
        return NULL;
    if (grouped)
        meet_row(arrival, index, bucket);
    else if (arrival->left == DFL_INFINITE)
        return "is infinite, as is its partner, so they would make packets without end; should the "
               "node be dgrouped?";
    else
        fire(arrival, row->items, 1, arrival->left);
    return NULL;
}

// ---- Sums ----

static inline void fire_sum(const Arrival *arrival, const BuranDatum *sum)
{
    arrival->code(arrival->port, sum, ENTRY_FIRST, sum, 1);
}

static inline const char *absorb(BuranDatum *sum, int64_t *awaited, const BuranDatum *addend,
                                 int64_t addends, Type type)
{
    if (addends > *awaited)
        return too_many_addends;
    *awaited -= addends;
    sum->key |= addend->key;
    return buran_accumulate(&sum->value, addend->value, type == TYPE_REAL) ? NULL : sum_overflows;
}

static inline const char *meet_finalizer(Arrival *arrival, Bucket *bucket)
{
    Waiting *finalizer = bucket->oldest->token;
    const char *fault = absorb(&finalizer->datum, &finalizer->multiplicity, &arrival->datum,
                               arrival->left, arrival->token->type);
    arrival->left = 0;
    if (!fault && finalizer->multiplicity == 0) {
        fire_sum(arrival, &finalizer->datum);
        buran_store_remove(arrival->store, bucket->oldest, bucket);
    }
    return fault;
}

static inline const char *meet_addends(Arrival *arrival, Bucket *bucket)
{
    for (bool more = true; more && arrival->left;) {
        Link *link = bucket->oldest;
        more = link->newer != link;
        const char *fault = absorb(&arrival->datum, &arrival->left, &link->token->datum,
                                   link->token->multiplicity, arrival->token->type);
        if (fault)
            return fault;
        buran_store_remove(arrival->store, link, bucket);
    }
    return NULL;
}

// Addends that come before their finalizer take one place in the store between them.
static bool joins_last_addend(const Arrival *arrival, const Pattern *pattern)
{
    const Link *oldest = buran_index_find(pattern->own.items[0], arrival->datum.key)->oldest;
    Waiting *last = oldest ? oldest->older->token : NULL;
    if (!last || last->key != arrival->datum.key ||
        !buran_accumulate(&last->datum.value, arrival->datum.value,
                          arrival->token->type == TYPE_REAL))
        return false;
    last->multiplicity += arrival->left;
    return true;
}

// ---- Any token ----

static inline const char *meet(Arrival *arrival, Index *index, Bucket *bucket, bool grouped)
{
    switch (arrival->token->entry) {
    case ENTRY_ADDEND:
        return meet_finalizer(arrival, bucket);
    case ENTRY_FINALIZER:
        return meet_addends(arrival, bucket);
    default:
        return meet_partners(arrival, index, bucket, grouped);
    }
}

const char *buran_match(Store *store, const Token *token, BuranNodeCode *code, BuranPort *port)
{
    const Node *node = dfl_node(store->program, token->node);
    Arrival arrival = {store, token, token->datum, token->multiplicity, code, port};
    if (node->input_count == 1 && token->entry == ENTRY_FIRST) {
        fire(&arrival, &token->datum, 1, token->multiplicity);
        return NULL;
    }
    const Pattern *pattern = buran_store_pattern(store, token);
    if (!pattern)
        pattern = buran_store_add_pattern(store, token);
    for (int i = 0; i < pattern->probed.count && arrival.left; i++) {
        Index *index = pattern->probed.items[i];
        Bucket *bucket = buran_index_find(index, token->datum.key);
        const char *fault =
            buran_bucket_is_empty(bucket) ? NULL : meet(&arrival, index, bucket, node->grouped);
        if (fault)
            return fault;
    }
    if (!arrival.left && token->entry == ENTRY_FINALIZER)
        fire_sum(&arrival, &arrival.datum);
    else if (arrival.left &&
             !(token->entry == ENTRY_ADDEND && joins_last_addend(&arrival, pattern)))
        buran_store_add(store, pattern, token->datum.key, &arrival.datum, arrival.left);
    return NULL;
}
