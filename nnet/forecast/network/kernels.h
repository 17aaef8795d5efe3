// The processor's loops over the synapses of spiking sources, for each instruction set.
#pragma once

#include "forecast/network/plan.h"

// A *panel* of so many chunks is summed in registers, and learns while it is still in the cache.
enum { RNN_PANEL = 4 };

// A spiking source.
typedef struct {
    int8_t *counters;     // its row
    const int16_t *betas; // to be indexed by the plan's chunk_offsets
} RnnSource;

typedef struct {
    const RnnPlan *plan;
    RnnSource *sources;
    int count;
} RnnVolley;

typedef struct {
    const char *name;
    // Sums the far weights into `chunks` own chunks from `own` on, which are at most a panel.
    void (*sum)(const RnnVolley *volley, int own, int chunks, int32_t *potentials);
    // A bit for each of a chunk's potentials that is above the threshold.
    uint32_t (*fire)(const int32_t *potentials, int32_t threshold);
    // Steps the counters towards an own chunk. No neuron is in both sets.
    void (*learn)(const RnnVolley *volley, int own, uint32_t rising, uint32_t falling);
} RnnKernels;

// The best that the processor has, or those named by BPAR_NNET_KERNELS if it has them.
const RnnKernels *rnn_kernels(void);

#ifdef __x86_64__
extern const RnnKernels rnn_avx2_kernels, rnn_avx512_kernels;
#endif
