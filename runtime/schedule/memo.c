#include "schedule/memo.h"

#include "base/allocate.h"

#include <string.h>

static bool same_key(const bpar_memo_key *a, const bpar_memo_key *b)
{
    if (a->byte_count != b->byte_count || a->state_count != b->state_count)
        return false;
    for (long i = 0; i < a->state_count; i++)
        if (a->states[i] != b->states[i])
            return false;
    return memcmp(a->bytes, b->bytes, a->byte_count) == 0;
}

static void put_first(bpar_memo *memo, bpar_memo_entry entry, int gap)
{
    memmove(memo->entries + 1, memo->entries, gap * sizeof entry);
    memo->entries[0] = entry;
}

void *bpar_memo_find(bpar_memo *memo, const bpar_memo_key *key)
{
    for (int i = 0; i < memo->count; i++)
        if (same_key(&memo->entries[i].key, key)) {
            put_first(memo, memo->entries[i], i);
            return memo->entries[0].value;
        }
    return NULL;
}

static void drop_last(bpar_memo *memo)
{
    const bpar_memo_entry *last = &memo->entries[--memo->count];
    for (long i = 0; i < last->key.state_count; i++)
        bpar_coherence_release(last->key.states[i]);
    free((void *)last->key.states);
    free((void *)last->key.bytes);
    memo->release(last->value);
}

void bpar_memo_store(bpar_memo *memo, const bpar_memo_key *key, void *value)
{
    bpar_coherence **states = BPAR_NEW(bpar_coherence *, key->state_count);
    for (long i = 0; i < key->state_count; i++)
        states[i] = bpar_coherence_keep(key->states[i]);
    if (memo->count == BPAR_MEMO_ENTRIES)
        drop_last(memo);
    bpar_memo_key copy = {bpar_duplicate(key->bytes, key->byte_count), key->byte_count, states,
                          key->state_count};
    put_first(memo, (bpar_memo_entry){copy, value}, memo->count++);
}

void bpar_memo_unify(const bpar_memo *memo, long slot, bpar_coherence **holder)
{
    for (const bpar_memo_entry *entry = memo->entries; entry < memo->entries + memo->count; entry++)
        for (long i = 0; i < entry->key.state_count; i++) {
            bpar_coherence *known = entry->key.states[(slot + i) % entry->key.state_count];
            if (known && bpar_coherence_same(known, *holder)) {
                bpar_coherence_keep(known);
                bpar_coherence_release(*holder);
                *holder = known;
                return;
            }
        }
}

void bpar_memo_clear(bpar_memo *memo)
{
    while (memo->count)
        drop_last(memo);
}
