#include "mapping/assignment.h"

#include "common/memory.h"
#include "mapping/ranking.h"

#include <string.h>

enum { URGENCIES = 256, SWAP_CANDIDATES = 48, NONE = -1 };

typedef struct Solver {
    Part *owners;
    double *part_loads, mean;
    float *regrets;
    int *order;
    int *first_member, *next_member; // each part's items, as a linked list
    Ranking lightest, heaviest; // a part that is not heavy, or can give nothing, is not the latter
} Solver;

Assignment *assignment_new(int parts, double imbalance, long most_items, long most_options)
{
    Solver *solver = g_new(Solver, 1);
    *solver = (Solver){.owners = ZEROED_NEW(Part, most_items),
                       .part_loads = ZEROED_NEW(double, parts),
                       .regrets = ZEROED_NEW(float, most_items),
                       .order = ZEROED_NEW(int, most_items),
                       .first_member = ZEROED_NEW(int, parts),
                       .next_member = ZEROED_NEW(int, most_items),
                       .lightest = ranking_new(parts),
                       .heaviest = ranking_new(parts)};
    Assignment *assignment = g_new(Assignment, 1);
    *assignment = (Assignment){.starts = ZEROED_NEW(long, most_items + 1),
                               .options = ZEROED_NEW(Option, most_options + 1),
                               .parts = parts,
                               .imbalance = imbalance,
                               .solver = solver};
    return assignment;
}

void assignment_free(Assignment *assignment)
{
    Solver *solver = assignment->solver;
    ranking_clear(&solver->lightest);
    ranking_clear(&solver->heaviest);
    void *arrays[] = {solver->owners, solver->part_loads,   solver->regrets,
                      solver->order,  solver->first_member, solver->next_member,
                      solver,         assignment->starts,   assignment->options,
                      assignment};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

static Option option_on(const Assignment *assignment, int item, int part)
{
    for (long k = assignment->starts[item]; k < assignment->starts[item + 1]; k++)
        if (assignment->options[k].part == part)
            return assignment->options[k];
    return (Option){0};
}

static void start_loads(const Assignment *assignment)
{
    Solver *solver = assignment->solver;
    long total = 0;
    for (int item = 0; item < assignment->count; item++)
        total += assignment->loads[item];
    solver->mean = (double)total / assignment->parts;
    memset(solver->part_loads, 0, assignment->parts * sizeof(double));
}

static double current_imbalance(const Assignment *assignment)
{
    const Solver *solver = assignment->solver;
    double deviation = 0;
    for (int part = 0; part < assignment->parts; part++)
        deviation += fabs(solver->part_loads[part] - solver->mean);
    return deviation / (solver->mean * assignment->parts);
}

Quality assignment_quality(const Assignment *assignment, const Part *owners)
{
    Quality quality = {0};
    start_loads(assignment);
    for (int item = 0; item < assignment->count; item++) {
        Option option = option_on(assignment, item, owners[item]);
        quality.gain += option.gain;
        quality.saving += option.saving;
        assignment->solver->part_loads[owners[item]] += (double)assignment->loads[item];
    }
    quality.imbalance = current_imbalance(assignment);
    return quality;
}

bool assignment_prefers(const Assignment *assignment, Quality a, Quality b)
{
    double excess =
        MAX(a.imbalance, assignment->imbalance) - MAX(b.imbalance, assignment->imbalance);
    return fabs(excess) > 1e-9 ? excess < 0 : a.gain > b.gain;
}

// ---- Choosing ----

// What the item loses, for each unit of its load, if it misses its first choice.
static float regret_of(const Assignment *assignment, int item)
{
    float best = 0, second = 0;
    for (long k = assignment->starts[item]; k < assignment->starts[item + 1]; k++) {
        float gain = assignment->options[k].gain;
        second = MAX(second, MIN(best, gain));
        best = MAX(best, gain);
    }
    return (best - second) / (float)assignment->loads[item];
}

// Large items come first, by size, since they fit nowhere later. The rest follow by regret.
static int urgency_of(const Assignment *assignment, int item, float scale, double large)
{
    double load = (double)assignment->loads[item];
    if (load > large)
        return URGENCIES + (int)MIN(load / large * 8, URGENCIES - 1);
    return (int)MIN(assignment->solver->regrets[item] * scale, URGENCIES - 1);
}

static void order_items(const Assignment *assignment)
{
    Solver *solver = assignment->solver;
    float total = 0;
    for (int item = 0; item < assignment->count; item++)
        total += solver->regrets[item] = regret_of(assignment, item);
    float scale = total > 0 ? URGENCIES / 4.0f * (float)assignment->count / total : 0;
    double large = solver->mean * MAX(0.25, 2.0 * assignment->parts / assignment->count);
    int later[2 * URGENCIES] = {0};
    for (int item = 0; item < assignment->count; item++)
        later[urgency_of(assignment, item, scale, large)]++;
    for (int urgency = 2 * URGENCIES - 1; urgency > 0; urgency--)
        later[urgency - 1] += later[urgency];
    for (int item = assignment->count; item-- > 0;)
        solver->order[--later[urgency_of(assignment, item, scale, large)]] = item;
}

// The best option whose part holds no more than `most`, or NONE.
static int best_option(const Assignment *assignment, int item, double most)
{
    int best = NONE;
    float best_gain = -INFINITY;
    for (long k = assignment->starts[item]; k < assignment->starts[item + 1]; k++) {
        Option option = assignment->options[k];
        float gain = assignment->solver->part_loads[option.part] <= most ? option.gain : -INFINITY;
        best = gain > best_gain ? option.part : best;
        best_gain = MAX(gain, best_gain);
    }
    return best;
}

static void rank_by_lightness(const Assignment *assignment)
{
    Solver *solver = assignment->solver;
    memcpy(solver->lightest.keys, solver->part_loads, assignment->parts * sizeof(double));
    ranking_replay(&solver->lightest);
}

// A load that has grown is ranked again only once it seems the least.
static int lightest_part(const Assignment *assignment)
{
    const Solver *solver = assignment->solver;
    for (;;) {
        int part = ranking_least(&solver->lightest);
        if (solver->lightest.keys[part] == solver->part_loads[part])
            return part;
        ranking_set(&solver->lightest, part, solver->part_loads[part]);
    }
}

static void put(const Assignment *assignment, int item, int part)
{
    Solver *solver = assignment->solver;
    solver->owners[item] = (Part)part;
    solver->part_loads[part] += (double)assignment->loads[item];
    solver->next_member[item] = solver->first_member[part];
    solver->first_member[part] = item;
}

// K is twice the excess over the mean, so it stays within its bound if no part passes the capacity.
static void choose_parts(const Assignment *assignment)
{
    Solver *solver = assignment->solver;
    double capacity = solver->mean * (1 + assignment->imbalance / 2);
    rank_by_lightness(assignment);
    for (int i = 0; i < assignment->count; i++) {
        int item = solver->order[i];
        int part = best_option(assignment, item, capacity - (double)assignment->loads[item]);
        if (part == NONE) {
            int lightest = lightest_part(assignment);
            part = best_option(assignment, item, solver->part_loads[lightest]);
            part = part == NONE ? lightest : part;
        }
        put(assignment, item, part);
    }
}

// ---- Mending the balance ----

// One item goes from a heavy part to a light one, and another, or NONE, comes back.
typedef struct {
    int out, back;
    double merit;
} Trade;

typedef struct {
    int item;
    double load, loss;
} Candidate;

// The items that chose last come first, and have least to lose.
static int list_candidates(const Assignment *assignment, int from, int to, Candidate *candidates)
{
    const Solver *solver = assignment->solver;
    int count = 0;
    for (int item = solver->first_member[from]; item != NONE && count < SWAP_CANDIDATES;
         item = solver->next_member[item])
        candidates[count++] = (Candidate){item, (double)assignment->loads[item],
                                          option_on(assignment, item, from).gain -
                                              option_on(assignment, item, to).gain};
    return count;
}

// The trade that removes the most deviation for what it loses.
static Trade best_trade(const Assignment *assignment, int heavy, int light)
{
    const Solver *solver = assignment->solver;
    double above = solver->part_loads[heavy] - solver->mean;
    double below = solver->mean - solver->part_loads[light];
    Candidate outs[SWAP_CANDIDATES], backs[SWAP_CANDIDATES + 1] = {{.item = NONE}};
    int out_count = list_candidates(assignment, heavy, light, outs);
    int back_count = 1 + list_candidates(assignment, light, heavy, backs + 1);
    Trade best = {NONE, NONE, 0};
    for (const Candidate *out = outs; out < outs + out_count; out++)
        for (const Candidate *back = backs; back < backs + back_count; back++) {
            double moved = out->load - back->load;
            double relief = above + below - fabs(above - moved) - fabs(below - moved);
            double price = 1 + MAX(out->loss + back->loss, 0);
            if (relief > 1e-6 && relief > best.merit * price)
                best = (Trade){out->item, back->item, relief / price};
        }
    return best;
}

static void move(const Assignment *assignment, int item, int part)
{
    Solver *solver = assignment->solver;
    int *link = &solver->first_member[solver->owners[item]];
    while (*link != item)
        link = &solver->next_member[*link];
    *link = solver->next_member[item];
    solver->part_loads[solver->owners[item]] -= (double)assignment->loads[item];
    put(assignment, item, part);
}

static double excess_of(const Solver *solver, int part)
{
    return MAX(solver->part_loads[part] - solver->mean, 0);
}

static double heaviness_key(const Solver *solver, int part)
{
    return excess_of(solver, part) > 0 ? -solver->part_loads[part] : INFINITY;
}

// Returns how much it lowers K.
static double make_trade(const Assignment *assignment, Trade trade, int heavy, int light)
{
    Solver *solver = assignment->solver;
    double relief = excess_of(solver, heavy) + excess_of(solver, light);
    move(assignment, trade.out, light);
    if (trade.back != NONE)
        move(assignment, trade.back, heavy);
    ranking_set(&solver->lightest, heavy, solver->part_loads[heavy]);
    ranking_set(&solver->heaviest, heavy, heaviness_key(solver, heavy));
    ranking_set(&solver->heaviest, light, heaviness_key(solver, light));
    relief -= excess_of(solver, heavy) + excess_of(solver, light);
    return 2 * relief / (solver->mean * assignment->parts);
}

static void mend_balance(const Assignment *assignment)
{
    Solver *solver = assignment->solver;
    double imbalance = current_imbalance(assignment);
    for (int part = 0; part < assignment->parts; part++)
        solver->heaviest.keys[part] = heaviness_key(solver, part);
    ranking_replay(&solver->heaviest);
    for (int round = 0; round < 2 * assignment->count && imbalance > assignment->imbalance;
         round++) {
        int heavy = ranking_least(&solver->heaviest), light = lightest_part(assignment);
        if (isinf(solver->heaviest.keys[heavy]))
            return;
        Trade trade = best_trade(assignment, heavy, light);
        if (trade.out == NONE)
            ranking_set(&solver->heaviest, heavy, INFINITY);
        else
            imbalance -= make_trade(assignment, trade, heavy, light);
    }
}

const Part *assignment_solve(Assignment *assignment)
{
    start_loads(assignment);
    for (int part = 0; part < assignment->parts; part++)
        assignment->solver->first_member[part] = NONE;
    order_items(assignment);
    choose_parts(assignment);
    mend_balance(assignment);
    return assignment->solver->owners;
}
