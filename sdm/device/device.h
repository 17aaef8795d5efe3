// The back end that keeps one rank's cells on a CUDA or OpenCL device.
#pragma once

#include "gpu/queue.h"
#include "sdm/backend/backend.h"

// Borrows the model, and starts from its cells. `is_alone` promises that no other rank adds to a
// reading, so that the device may keep its readings. NULL on failure.
Backend *sdm_device_backend_new(bpar_device kind, Model *model, bool is_alone, GError **error);

GpuProgram sdm_device_program(void);
