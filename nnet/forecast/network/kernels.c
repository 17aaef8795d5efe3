// The portable kernels, and the choice among all.
#include "forecast/network/kernels.h"

#include <string.h>

static void sum(const RnnVolley *volley, int own, int chunks, int32_t *restrict potentials)
{
    const RnnPlan *plan = volley->plan;
    memset(potentials, 0, sizeof(int32_t) * chunks * RNN_CHUNK);
    for (int s = 0; s < volley->count; s++)
        for (int c = 0; c < chunks; c++) {
            const int8_t *counters = volley->sources[s].counters + (own + c) * RNN_CHUNK;
            const int16_t *betas = volley->sources[s].betas + plan->chunk_offsets[own + c];
            for (int i = 0; i < RNN_CHUNK; i++)
                potentials[c * RNN_CHUNK + i] +=
                    plan->gains[counters[i] & (RNN_GAINS - 1)] * betas[i];
        }
}

static uint32_t fire(const int32_t *potentials, int32_t threshold)
{
    uint32_t fired = 0;
    for (int i = 0; i < RNN_CHUNK; i++)
        fired |= (uint32_t)(potentials[i] > threshold) << i;
    return fired;
}

static void learn(const RnnVolley *volley, int own, uint32_t rising, uint32_t falling)
{
    int8_t steps[RNN_CHUNK], ends[RNN_CHUNK];
    for (int i = 0; i < RNN_CHUNK; i++) {
        steps[i] = (int8_t)((rising >> i & 1) - (falling >> i & 1));
        ends[i] = (int8_t)(steps[i] * volley->plan->bound);
    }
    for (int s = 0; s < volley->count; s++) {
        int8_t *counters = volley->sources[s].counters + own * RNN_CHUNK;
        for (int i = 0; i < RNN_CHUNK; i++)
            counters[i] = (int8_t)(counters[i] + (counters[i] == ends[i] ? 0 : steps[i]));
    }
}

const RnnKernels *rnn_kernels(void)
{
    static const RnnKernels portable = {"portable", sum, fire, learn};
#ifdef __x86_64__
    const char *wanted = g_getenv("BPAR_NNET_KERNELS");
    if (g_strcmp0(wanted, portable.name) == 0 || !__builtin_cpu_supports("avx2"))
        return &portable;
    if (g_strcmp0(wanted, rnn_avx2_kernels.name) == 0 || !__builtin_cpu_supports("avx512vbmi") ||
        !__builtin_cpu_supports("avx512vnni"))
        return &rnn_avx2_kernels;
    return &rnn_avx512_kernels;
#else
    return &portable;
#endif
}
