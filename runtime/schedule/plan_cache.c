#include "schedule/plan_cache.h"

#include "base/allocate.h"

typedef struct {
    bpar_plan plan;
    long count;
    bpar_coherence *after[];
} outcome;

static void release_outcome(void *value)
{
    outcome *self = value;
    for (long i = 0; i < self->count; i++)
        bpar_coherence_release(self->after[i]);
    bpar_plan_release(&self->plan);
    free(self);
}

bpar_memo bpar_plan_cache(void)
{
    return (bpar_memo){.release = release_outcome};
}

static outcome *work_out(bpar_memo *cache, const bpar_memo_key *key, const bpar_chain *chain,
                         const bpar_schedule *schedule, int rank)
{
    outcome *self = bpar_allocate(1, sizeof *self + key->state_count * sizeof(bpar_coherence *));
    for (; self->count < key->state_count; self->count++) {
        self->after[self->count] = bpar_coherence_keep(key->states[self->count]);
        bpar_coherence_edit(&self->after[self->count]);
    }
    self->plan = bpar_plan_chain(chain, schedule, rank, key->states ? self->after : NULL);
    bpar_memo_store(cache, key, self);
    for (long i = 0; i < self->count; i++)
        bpar_memo_unify(cache, i, &self->after[i]);
    return self;
}

const bpar_plan *bpar_plan_cached(bpar_memo *cache, const void *bytes, long byte_count,
                                  const bpar_chain *chain, const bpar_schedule *schedule, int rank,
                                  bpar_coherence **states)
{
    bpar_memo_key key = {bytes, byte_count, states, states ? chain->allocations.count : 0};
    outcome *found = bpar_memo_find(cache, &key);
    if (!found)
        found = work_out(cache, &key, chain, schedule, rank);
    for (long i = 0; states && i < key.state_count; i++) {
        bpar_coherence_release(states[i]);
        states[i] = bpar_coherence_keep(found->after[i]);
    }
    return &found->plan;
}
