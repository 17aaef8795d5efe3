// The node's devices. They are found once, and any thread may ask.
#pragma once

#include "gpu/drivers/driver.h"

#include <bpar/device.h>

// In the order of bpar_device, and NULL-terminated.
extern const char *const gpu_device_names[];

// This rank's device of a kind other than BPAR_CPU, or NULL.
GpuDevice *gpu_device_choose(bpar_device kind, GError **error);
// Opens the device, and builds a source once in the life of the process.
bool gpu_device_build(GpuDevice *device, const char *source, void **program, GError **error);
// Puts the device's name before an error's message. False.
bool gpu_device_blame(const GpuDevice *device, GError **error);

// A line for each device, and for each kind that has none a line that says why.
char *gpu_devices_describe(void);
