// The public calls: each checks its arguments and hands the work to the back end.
#include <bpar/rnn.h>

#include "common/error.h"
#include "forecast/network/backend.h"
#include "forecast/network/snapshot.h"

#include <bpar/job.h>

struct bpar_rnn {
    uint64_t design_hash;
    RnnPlan plan;
    RnnState state;
    RnnRing *ring;
    RnnBackend *backend;
};

bpar_rnn *bpar_rnn_new(const bpar_rnn_design *design, GError **error)
{
    if (!rnn_design_check(design, error))
        return NULL;
    bpar_rnn *rnn = g_new(bpar_rnn, 1);
    rnn->design_hash = rnn_design_hash(design);
    rnn_plan_init(&rnn->plan, design, design->is_distributed ? bpar_rank() : 0,
                  design->is_distributed ? bpar_ranks() : 1);
    rnn_state_init(&rnn->state, &rnn->plan);
    rnn->ring = rnn_ring_new(&rnn->plan);
    rnn->backend = rnn_cpu_backend_new(&rnn->plan, &rnn->state, rnn->ring);
    return rnn;
}

void bpar_rnn_free(bpar_rnn *rnn)
{
    if (!rnn)
        return;
    rnn->backend->free(rnn->backend);
    rnn_ring_free(rnn->ring);
    rnn_state_clear(&rnn->state);
    rnn_plan_clear(&rnn->plan);
    g_free(rnn);
}

int bpar_rnn_channel_neurons(const bpar_rnn *rnn)
{
    return rnn->plan.channel_neurons;
}

static bool check_codes(const RnnPlan *plan, const bpar_rnn_ticks *ticks, GError **error)
{
    const int16_t *code = ticks->codes;
    for (long row = 0; row < ticks->count; row++)
        for (int i = 0; i < plan->input_count; i++, code++)
            if (*code >= plan->inputs[i].codes ||
                *code < (i < plan->channels ? BPAR_RNN_UNKNOWN : 0))
                return fail(error, "tick %ld has code %d for input %d, which has codes 0 to %d",
                            row, *code, i, plan->inputs[i].codes - 1);
    return ticks->count >= 0 || fail(error, "the number of ticks is negative");
}

bool bpar_rnn_learn(bpar_rnn *rnn, const bpar_rnn_ticks *ticks, GError **error)
{
    if (!check_codes(&rnn->plan, ticks, error) ||
        !rnn->backend->run(rnn->backend, ticks, true, error))
        return false;
    rnn->state.tick += ticks->count;
    return true;
}

bool bpar_rnn_forecast(bpar_rnn *rnn, const bpar_rnn_ticks *ticks, GError **error)
{
    return check_codes(&rnn->plan, ticks, error) &&
           rnn->backend->run(rnn->backend, ticks, false, error);
}

GBytes *bpar_rnn_save(bpar_rnn *rnn, GError **error)
{
    if (rnn->backend->download && !rnn->backend->download(rnn->backend, error))
        return NULL;
    return rnn_snapshot_save(&rnn->plan, &rnn->state, rnn->design_hash);
}

bool bpar_rnn_restore(bpar_rnn *rnn, GBytes *saved, GError **error)
{
    return rnn_snapshot_restore(&rnn->plan, &rnn->state, rnn->design_hash, saved, error) &&
           (!rnn->backend->upload || rnn->backend->upload(rnn->backend, error));
}
