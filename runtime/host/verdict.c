// Moving data is a purchase, and running where it lies is a rent. A chain that is too short to pay
// for a move stays put, and its heaviest kernel notes what that cost. When the regret equals the
// price, the data moves. If it then comes home before it has paid, the kernel waits twice as long
// the next time.
#include "host/verdict.h"

#include "base/allocate.h"
#include "engine/kernels.h"
#include "engine/work.h"
#include "host/allocation.h"
#include "host/gate.h"
#include "host/settings.h"
#include "schedule/memo.h"
#include "schedule/search.h"
#include "transport/transport.h"

#include <math.h>

// Options are worked out again when the measured speed has changed by this factor, but only after
// they have run this many times as long as that takes.
static const double DRIFT = 1.5, RUNNING_PER_PLANNING = 20;
static const double LEAST_GAIN = 0.05;
// Shorter chains are not timed, and are not spread from home.
static const double SHORT_SECONDS = 4e-6;

typedef struct {
    double seconds_per_operation; // 0 until measured
    double regret;
    double debt; // what the last move has yet to earn
    int failures;
} experience;

typedef struct {
    double seconds_per_operation;
    double seconds_to_serve; // before they may be replaced
    int aims;                // how many options there are
    bpar_option options[BPAR_AIMS];
} choices;

static experience *experiences;
static int last_kernel;

static experience *experience_of(int kernel)
{
    if (!experiences)
        experiences = BPAR_NEW(experience, bpar_kernel_count());
    return &experiences[kernel];
}

double bpar_seconds_per_operation(int kernel)
{
    double measured = experience_of(kernel)->seconds_per_operation;
    return measured > 0 ? measured : BPAR_FIRST_SECONDS_PER_OPERATION;
}

void bpar_verdict_learn(double operations, double seconds)
{
    double *known = &experience_of(last_kernel)->seconds_per_operation;
    if (bpar_settings.machine.always || operations <= 0 || seconds < SHORT_SECONDS)
        return;
    // Interruptions only ever add time, so a slow run counts for less than a quick one.
    double measured = seconds / operations;
    *known = *known == 0 ? measured : (*known + fmin(measured, 1.5 * *known)) / 2;
}

// ---- Options ----

static void release_options(choices *self)
{
    while (self->aims)
        bpar_option_release(&self->options[--self->aims]);
}

static void release_choices(void *value)
{
    release_options(value);
    free(value);
}

static bpar_allocation *allocation_in(const bpar_chain *chain, long slot)
{
    return bpar_allocations.items[chain->allocations.items[slot]];
}

static bpar_situation situation_of(const bpar_chain *chain, const bpar_placement *const *wishes,
                                   bool may_spread)
{
    static BPAR_VECTOR(bpar_standing) standings;
    static BPAR_VECTOR(bpar_coherence *) states;
    standings.count = states.count = 0;
    for (long slot = 0; slot < chain->allocations.count; slot++) {
        bpar_allocation *it = allocation_in(chain, slot);
        bpar_coherence *state = bpar_allocation_state(it);
        BPAR_PUSH(&states, state);
        double untouched = may_spread && !state ? bpar_allocation_untouched(it) : 0;
        BPAR_PUSH(&standings, (bpar_standing){it->outline.shape, it->layout, untouched,
                                              bpar_allocation_zeroed(it) ? untouched : 0,
                                              it->changing, bpar_allocation_handling(it)});
    }
    return (bpar_situation){chain,           &bpar_settings.machine,
                            standings.items, states.items,
                            wishes,          bpar_seconds_per_operation(last_kernel)};
}

static choices *remembered_choices(const bpar_situation *situation)
{
    static bpar_memo memo = {.release = release_choices};
    static bpar_bytes bytes;
    const bpar_chain *chain = situation->chain;
    bytes.count = 0;
    bpar_encode_chain(&bytes, chain);
    bpar_bytes_append(&bytes, situation->standings,
                      chain->allocations.count * (long)sizeof(bpar_standing));
    bpar_bytes_append(&bytes, (const void *)situation->wishes,
                      chain->views.count * (long)sizeof(void *));
    bpar_memo_key key = {bytes.items, bytes.count, situation->states, chain->allocations.count};
    choices *self = bpar_memo_find(&memo, &key);
    if (!self)
        bpar_memo_store(&memo, &key, self = BPAR_NEW(choices, 1));
    double change = situation->seconds_per_operation / self->seconds_per_operation;
    if (self->aims > 1 && self->seconds_to_serve <= 0 && (change > DRIFT || change < 1 / DRIFT))
        release_options(self);
    return self;
}

// ---- The choice ----

static double total(bpar_cost cost)
{
    return cost.run + cost.move;
}

// What serial code has been paying to read what this chain writes, while workers have it.
static double drag_seconds(const bpar_chain *chain)
{
    double bytes = 0;
    for (long slot = 0; slot < chain->allocations.count; slot++)
        if (!bpar_range_empty(allocation_in(chain, slot)->queued_writes))
            bytes += allocation_in(chain, slot)->dragged_bytes;
    return bytes * bpar_settings.machine.seconds_per_byte;
}

// Whether the host could not hold what the chain is about to fill.
static bool outgrows_host(const bpar_situation *situation)
{
    double bytes = 0;
    for (long slot = 0; slot < situation->chain->allocations.count; slot++) {
        bpar_range range = allocation_in(situation->chain, slot)->queued;
        bytes += (double)(range.high - range.low) *
                 (situation->states[slot] ? 1 : situation->standings[slot].untouched);
    }
    return bytes > situation->machine->memory / 2;
}

static bool time_to_move(experience *record, bpar_cost staying, bpar_cost moving)
{
    double gain = staying.run - moving.run, price = moving.move - staying.move;
    if (gain < LEAST_GAIN * staying.run)
        return false;
    record->regret += gain;
    if (record->regret < ldexp(price, record->failures))
        return false;
    *record = (experience){record->seconds_per_operation, 0, 2 * price, record->failures + 1};
    return true;
}

static bool all_private(const bpar_chain *chain)
{
    for (long slot = 0; slot < chain->allocations.count; slot++)
        if (bpar_allocation_state(allocation_in(chain, slot)))
            return false;
    return true;
}

static bpar_aim weigh(const choices *self, const bpar_situation *situation)
{
    if (outgrows_host(situation))
        return BPAR_FOR_GOOD;
    if (all_private(situation->chain) && bpar_embargo_holds(self->options[BPAR_AT_HOME].cost.run))
        return BPAR_AT_HOME;
    bpar_cost costs[BPAR_AIMS];
    double drag = drag_seconds(situation->chain);
    for (int aim = 0; aim < BPAR_AIMS; aim++) {
        costs[aim] = self->options[aim].cost;
        costs[aim].run += self->options[aim].at_home ? 0 : drag;
    }
    experience *record = experience_of(last_kernel);
    bpar_aim aim =
        total(costs[BPAR_FOR_NOW]) < total(costs[BPAR_AT_HOME]) ? BPAR_FOR_NOW : BPAR_AT_HOME;
    if (time_to_move(record, costs[aim], costs[BPAR_FOR_GOOD]))
        return BPAR_FOR_GOOD;
    record->debt -= costs[BPAR_AT_HOME].run - total(costs[aim]) +
                    costs[BPAR_AT_HOME].move * self->options[aim].at_home;
    if (record->debt < 0)
        record->debt = record->failures = 0;
    return aim;
}

// Also notes the heaviest kernel.
static double estimated_seconds(const bpar_chain *chain)
{
    double operations = 0, most = -1;
    for (long step = 0; step < chain->steps.count; step++) {
        const bpar_pattern *pattern = bpar_step_pattern(chain, step);
        operations += pattern->operations;
        if (pattern->operations > most)
            most = pattern->operations, last_kernel = pattern->kernel;
    }
    return operations * bpar_seconds_per_operation(last_kernel);
}

static bool is_forced(const bpar_chain *chain, const bpar_placement *const *wishes)
{
    for (long view = 0; view < chain->views.count; view++)
        if (wishes[view])
            return true;
    return bpar_settings.machine.always;
}

static const bpar_grouping *grouped(bpar_grouping *grouping, const bpar_chain *chain)
{
    if (!grouping->chain)
        *grouping = bpar_group_chain(chain);
    return grouping;
}

const bpar_option *bpar_verdict_on(const bpar_chain *chain, const bpar_placement *const *wishes)
{
    double estimate = estimated_seconds(chain);
    bool is_short = estimate < SHORT_SECONDS, forced = is_forced(chain, wishes);
    bool may_spread =
        bpar_settings.machine.ranks > 1 && (forced || !is_short || !all_private(chain));
    bpar_situation situation = situation_of(chain, wishes, may_spread);
    choices *self = remembered_choices(&situation);
    bpar_grouping grouping = {0};
    for (int wanted = !may_spread ? 1 : forced ? 2 : BPAR_AIMS; self->aims < wanted; self->aims++) {
        double start = bpar_seconds();
        self->options[self->aims] =
            bpar_place_chain(&situation, grouped(&grouping, chain), self->aims);
        self->seconds_to_serve += RUNNING_PER_PLANNING * (bpar_seconds() - start);
        self->seconds_per_operation = situation.seconds_per_operation;
    }
    bpar_option *option = &self->options[!may_spread ? BPAR_AT_HOME
                                         : forced    ? BPAR_FOR_NOW
                                                     : weigh(self, &situation)];
    if (!option->schedule.beats.count) {
        bpar_option_finish(option, &situation, grouped(&grouping, chain));
        bpar_search_placements(option, &situation, &grouping);
    }
    self->seconds_to_serve =
        fmax(0, self->seconds_to_serve - estimate / bpar_settings.machine.ranks);
    bpar_grouping_release(&grouping);
    return option;
}
