// The public calls: each checks its arguments and hands the work to the back ends.
#include <bpar/rnn.h>

#include "common/error.h"
#include "forecast/device/device.h"
#include "forecast/network/snapshot.h"

#include <bpar/job.h>

struct bpar_rnn {
    uint64_t design_hash;
    RnnPlan plan;
    int series;
    RnnState *states;
    RnnRing *ring;
    int backend_count; // the processor has one for each series, and a device one for all
    RnnBackend **backends;
};

// A device has arrays of its own, so the host's wait until they are saved or restored.
static RnnState *with_arrays(const bpar_rnn *rnn, RnnState *states)
{
    for (int i = 0; i < rnn->series; i++)
        if (!states[i].spikes)
            rnn_state_init(&states[i], &rnn->plan);
    return states;
}

static void states_free(const bpar_rnn *rnn, RnnState *states)
{
    for (int i = 0; i < rnn->series; i++)
        rnn_state_clear(&states[i]);
    g_free(states);
}

bpar_rnn *bpar_rnn_new(const bpar_rnn_design *design, GError **error)
{
    if (!rnn_design_check(design, error))
        return NULL;
    g_autoptr(bpar_rnn) rnn = g_new0(bpar_rnn, 1);
    rnn->design_hash = rnn_design_hash(design);
    rnn_plan_init(&rnn->plan, design, design->is_distributed ? bpar_rank() : 0,
                  design->is_distributed ? bpar_ranks() : 1);
    rnn->series = MAX(design->series, 1);
    rnn->states = g_new0(RnnState, rnn->series);
    rnn->ring = rnn_ring_new(&rnn->plan);
    rnn->backends = g_new(RnnBackend *, rnn->series);
    if (design->device == BPAR_CPU) {
        with_arrays(rnn, rnn->states);
        for (int i = 0; i < rnn->series; i++, rnn->backend_count++)
            rnn->backends[i] = rnn_cpu_backend_new(&rnn->plan, &rnn->states[i], rnn->ring);
    } else if ((rnn->backends[0] = rnn_device_backend_new(design->device, &rnn->plan, rnn->states,
                                                          rnn->series, rnn->ring, error)))
        rnn->backend_count = 1;
    return rnn->backend_count ? g_steal_pointer(&rnn) : NULL;
}

void bpar_rnn_free(bpar_rnn *rnn)
{
    if (!rnn)
        return;
    for (int i = 0; i < rnn->backend_count; i++)
        rnn->backends[i]->free(rnn->backends[i]);
    g_free(rnn->backends);
    rnn_ring_free(rnn->ring);
    states_free(rnn, rnn->states);
    rnn_plan_clear(&rnn->plan);
    g_free(rnn);
}

int bpar_rnn_channel_neurons(const bpar_rnn *rnn)
{
    return rnn->plan.channel_neurons;
}

// ---- Ticks ----

static bpar_rnn_ticks ticks_of_series(const RnnPlan *plan, const bpar_rnn_ticks *ticks, int series)
{
    long rows = series * ticks->count;
    if (rows == 0)
        return *ticks;
    return (bpar_rnn_ticks){ticks->count, ticks->codes + rows * plan->input_count,
                            ticks->guesses ? ticks->guesses + rows * plan->channels : NULL,
                            ticks->potentials ? ticks->potentials + rows * plan->channel_neurons
                                              : NULL};
}

static bool check_codes(const RnnPlan *plan, bpar_rnn_ticks ticks, GError **error)
{
    const int16_t *code = ticks.codes;
    for (long row = 0; row < ticks.count; row++)
        for (int i = 0; i < plan->input_count; i++, code++)
            if (*code >= plan->inputs[i].codes ||
                *code < (i < plan->channels ? BPAR_RNN_UNKNOWN : 0))
                return fail(error, "tick %ld has code %d for input %d, which has codes 0 to %d",
                            row, *code, i, plan->inputs[i].codes - 1);
    return ticks.count >= 0 || fail(error, "the number of ticks is negative");
}

static bool run(bpar_rnn *rnn, const bpar_rnn_ticks *ticks, bool learns, GError **error)
{
    for (int i = 0; i < rnn->series; i++)
        if (!check_codes(&rnn->plan, ticks_of_series(&rnn->plan, ticks, i), error))
            return rnn->series > 1 && fail_within(error, "series %d: ", i);
    for (int i = 0; i < rnn->backend_count; i++) {
        bpar_rnn_ticks own = ticks_of_series(&rnn->plan, ticks, i);
        if (!rnn->backends[i]->run(rnn->backends[i], &own, learns, error))
            return false;
    }
    for (int i = 0; learns && i < rnn->series; i++)
        rnn->states[i].tick += ticks->count;
    return true;
}

bool bpar_rnn_learn(bpar_rnn *rnn, const bpar_rnn_ticks *ticks, GError **error)
{
    return run(rnn, ticks, true, error);
}

bool bpar_rnn_forecast(bpar_rnn *rnn, const bpar_rnn_ticks *ticks, GError **error)
{
    return run(rnn, ticks, false, error);
}

// ---- Saved states: the snapshots of all series, end to end ----

GBytes *bpar_rnn_save(bpar_rnn *rnn, GError **error)
{
    RnnBackend *backend = rnn->backends[0];
    with_arrays(rnn, rnn->states);
    if (backend->download && !backend->download(backend, error))
        return NULL;
    if (rnn->series == 1)
        return rnn_snapshot_save(&rnn->plan, rnn->states, rnn->design_hash);
    GString *all = g_string_new(NULL);
    for (int i = 0; i < rnn->series; i++) {
        g_autoptr(GBytes) own = rnn_snapshot_save(&rnn->plan, &rnn->states[i], rnn->design_hash);
        g_string_append_len(all, g_bytes_get_data(own, NULL), (gssize)g_bytes_get_size(own));
    }
    return g_string_free_to_bytes(all);
}

static bool restore_states(const bpar_rnn *rnn, RnnState *states, GBytes *saved, GError **error)
{
    size_t size = rnn->plan.rank == 0 ? g_bytes_get_size(saved) : 0, share = size / rnn->series;
    for (int i = 0; i < rnn->series; i++) {
        g_autoptr(GBytes) own = NULL;
        if (rnn->plan.rank == 0)
            own = g_bytes_new_from_bytes(saved, i * share,
                                         i + 1 < rnn->series ? share : size - i * share);
        if (!rnn_snapshot_restore(&rnn->plan, &states[i], rnn->design_hash, own, error))
            return false;
        if (states[i].tick != states[0].tick)
            return fail(error, "the saved network is damaged");
    }
    return true;
}

// Several series are restored aside, so that a fault in a later one changes none.
bool bpar_rnn_restore(bpar_rnn *rnn, GBytes *saved, GError **error)
{
    RnnState *states =
        with_arrays(rnn, rnn->series > 1 ? g_new0(RnnState, rnn->series) : rnn->states);
    bool is_restored = restore_states(rnn, states, saved, error);
    if (states != rnn->states) {
        for (int i = 0; is_restored && i < rnn->series; i++) {
            RnnState old = rnn->states[i];
            rnn->states[i] = states[i];
            states[i] = old;
        }
        states_free(rnn, states);
    }
    RnnBackend *backend = rnn->backends[0];
    return is_restored && (!backend->upload || backend->upload(backend, error));
}
