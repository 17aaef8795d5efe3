#include "forecast/learner/crew.h"

#include "common/memory.h"
#include "common/team.h"
#include "forecast/network/plan.h"

#include <bpar/job.h>

typedef enum { NEW, FREE, LEARN, FORECAST, SAVE, RESTORE, DISMISS } Verb;

typedef struct {
    int64_t verb, id, count;
} Order;

struct CrewNetwork {
    bpar_rnn *rnn;
    int id, inputs; // the id is 0 if only rank 0 has it
};

static void give(Verb verb, const CrewNetwork *network, long count)
{
    if (!network || network->id)
        team_share(&(Order){verb, network ? network->id : 0, count}, sizeof(Order));
}

// ---- On every rank ----

static CrewNetwork *keep(int id, const bpar_rnn_design *design, GError **error)
{
    CrewNetwork network = {bpar_rnn_new(design, error), id, design->channels + design->clocks};
    return network.rnn ? g_memdup2(&network, sizeof network) : NULL;
}

static CrewNetwork *make(int id, bpar_rnn_design design, GError **error)
{
    team_share(&design, sizeof design);
    int count = design.channels + design.clocks;
    g_autofree bpar_rnn_input *inputs = ZEROED_NEW(bpar_rnn_input, count);
    for (int i = 0; i < count && team_rank() == 0; i++)
        inputs[i] = design.inputs[i];
    team_share(inputs, (long)sizeof *inputs * count);
    design.inputs = inputs;
    design.is_distributed = team_size() > 1;
    return keep(id, &design, error);
}

static void destroy(void *network)
{
    bpar_rnn_free(((CrewNetwork *)network)->rnn);
    g_free(network);
}

static bool run(CrewNetwork *network, const bpar_rnn_ticks *ticks, bool learns, GError **error)
{
    if (network->id)
        team_share((int16_t *)ticks->codes, (long)sizeof(int16_t) * ticks->count * network->inputs);
    return (learns ? bpar_rnn_learn : bpar_rnn_forecast)(network->rnn, ticks, error);
}

// ---- On the other ranks ----

// Rank 0 meets the same refusals of a design or a saved state, and reports those.
static bool obey(GHashTable *networks, Order order, GError **error)
{
    void *key = GINT_TO_POINTER(order.id);
    CrewNetwork *network = g_hash_table_lookup(networks, key);
    if (order.verb == NEW) {
        if ((network = make((int)order.id, (bpar_rnn_design){0}, NULL)))
            g_hash_table_insert(networks, key, network);
    } else if (order.verb == FREE)
        g_hash_table_remove(networks, key);
    else if (order.verb == RESTORE)
        bpar_rnn_restore(network->rnn, NULL, NULL);
    else if (order.verb == SAVE) {
        g_autoptr(GBytes) nothing = bpar_rnn_save(network->rnn, error);
        return nothing != NULL;
    } else {
        g_autofree int16_t *codes = ZEROED_NEW(int16_t, order.count * network->inputs);
        return run(network, &(bpar_rnn_ticks){.count = order.count, .codes = codes},
                   order.verb == LEARN, error);
    }
    return true;
}

void crew_serve(void)
{
    g_autoptr(GHashTable) networks = g_hash_table_new_full(NULL, NULL, NULL, destroy);
    for (;;) {
        Order order;
        GError *error = NULL;
        team_share(&order, sizeof order);
        if (order.verb == DISMISS)
            return;
        if (!obey(networks, order, &error))
            bpar_fatal("%s", error->message);
    }
}

// ---- On rank 0 ----

void crew_dismiss(void)
{
    give(DISMISS, NULL, 0);
}

// One device runs hundreds of a delay line's ticks in a launch. Several would meet after each.
static bool stays_here(const bpar_rnn_design *design)
{
    return design->device != BPAR_CPU && rnn_design_check(design, NULL) &&
           rnn_is_delay_line(design);
}

CrewNetwork *crew_new(const bpar_rnn_design *design, GError **error)
{
    static int made;
    if (stays_here(design))
        return keep(0, design, error);
    made = made % G_MAXINT + 1;
    give(NEW, &(CrewNetwork){.id = made}, 0);
    return make(made, *design, error);
}

void crew_free(CrewNetwork *network)
{
    give(FREE, network, 0);
    destroy(network);
}

bool crew_run(CrewNetwork *network, const bpar_rnn_ticks *ticks, bool learns, GError **error)
{
    give(learns ? LEARN : FORECAST, network, ticks->count);
    return run(network, ticks, learns, error);
}

GBytes *crew_save(CrewNetwork *network, GError **error)
{
    give(SAVE, network, 0);
    return bpar_rnn_save(network->rnn, error);
}

bool crew_restore(CrewNetwork *network, GBytes *saved, GError **error)
{
    give(RESTORE, network, 0);
    return bpar_rnn_restore(network->rnn, saved, error);
}
