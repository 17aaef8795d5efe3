// Runs ticks on a CUDA or OpenCL device, which holds the spikes and counters of every series.
#pragma once

#include "forecast/network/backend.h"
#include "gpu/queue.h"

// Collective, and NULL on all ranks if it fails on one. It borrows a state for each series, and its
// `run` takes all series' ticks, one series after another. The series start as new ones, and their
// states need no arrays until a download or an upload.
RnnBackend *rnn_device_backend_new(bpar_device kind, const RnnPlan *plan, RnnState *states,
                                   int series, RnnRing *ring, GError **error);

GpuProgram rnn_device_program(void);
