#include "engine/execute.h"

#include <bpar/counters.h>
#include <bpar/job.h>

#include "engine/calls.h"
#include "engine/kernels.h"
#include "engine/moves.h"
#include "engine/replica.h"
#include "schedule/plan_cache.h"

static bpar_memo plans;

static const bpar_plan *plan_for(const bpar_work *work, bool alone)
{
    static BPAR_VECTOR(bpar_coherence *) states;
    const bpar_int_vector *identities = &work->chain.allocations;
    if (!plans.release)
        plans = bpar_plan_cache();
    BPAR_RESERVE(&states, identities->count + 1);
    for (long slot = 0; !alone && slot < identities->count; slot++)
        states.items[slot] = bpar_replica_of(identities->items[slot])->state;
    const bpar_plan *plan =
        bpar_plan_cached(&plans, work->key, work->key_bytes, &work->chain, &work->schedule,
                         bpar_rank(), alone ? NULL : states.items);
    for (long slot = 0; !alone && slot < identities->count; slot++)
        bpar_replica_of(identities->items[slot])->state = states.items[slot];
    return plan;
}

static void *base_of(const bpar_work *work, const bpar_argument *argument, bool host)
{
    if (argument->slot == BPAR_COPIED)
        return (void *)((long)work->inputs.values.items + argument->address);
    if (host || argument->slot == BPAR_UNTOUCHED)
        return (void *)argument->host;
    const bpar_replica *replica = bpar_replica_of(work->chain.allocations.items[argument->slot]);
    return argument->is_table ? bpar_rows_base(&replica->rows, &replica->outline.form)
                              : (void *)(argument->address + replica->mirror.offset);
}

static void **bases_of(const bpar_work *work)
{
    static BPAR_VECTOR(void *) bases;
    bool host = bpar_rank() == 0;
    BPAR_RESERVE(&bases, work->inputs.arguments.count + 1);
    for (long i = 0; i < work->inputs.arguments.count; i++)
        bases.items[i] = base_of(work, &work->inputs.arguments.items[i], host);
    return bases.items;
}

static void *room_for_result(const bpar_chain *chain)
{
    static bpar_bytes room;
    BPAR_EACH (pattern, &chain->patterns)
        BPAR_RESERVE(&room, pattern->result_bytes);
    return room.items;
}

// Moves are charged to the step that this rank runs next, or else stay with the one before.
static void charge_action(const bpar_chain *chain, const bpar_plan *plan, const bpar_action *action)
{
    const bpar_action *end = plan->actions.items + plan->actions.count;
    while (action < end && action->kind < BPAR_RUN)
        action++;
    if (action < end)
        bpar_charge_to(bpar_step_pattern(chain, plan->calls.items[action->first].step)->kernel);
}

static void act(bpar_run *run, const bpar_plan *plan, const bpar_action *action)
{
    if (bpar_profiling)
        charge_action(&run->work->chain, plan, action);
    if (action->kind < BPAR_RUN)
        bpar_make_moves(action->kind, plan->moves.items + action->first, action->count,
                        run->work->chain.allocations.items);
    else
        bpar_make_calls(run, action->kind, plan->calls.items + action->first, action->count);
}

bpar_effort bpar_execute(const bpar_work *work, bool alone, void *result)
{
    static bpar_bytes parts;
    const bpar_plan *plan = plan_for(work, alone);
    bpar_run run = {work, bases_of(work), result ? result : room_for_result(&work->chain), parts,
                    0,    false};
    long sent_before = bpar_counters.cyclic_bytes_sent;
    BPAR_EACH (action, &plan->actions)
        act(&run, plan, action);
    parts = run.parts;
    bpar_counters.kernel_bytes_sent += bpar_counters.cyclic_bytes_sent - sent_before;
    bpar_counters.iterations += plan->iterations;
    return (bpar_effort){plan->operations, run.seconds};
}
