// What the environment and the hardware tell the host.
#pragma once

#include <bpar/placement.h>

#include "schedule/machine.h"

typedef struct {
    bool never; // BPAR_DISTRIBUTE=never
    bpar_machine machine;
} bpar_settings_values;

extern bpar_settings_values bpar_settings;

// A bad value is fatal. The kernels have been registered.
void bpar_settings_read(double latency, double seconds_per_byte);

// Whether BPAR_SERIAL names the nest of this kernel.
bool bpar_kept_serial(int kernel);
// The placement that BPAR_PLACE gives an array, or NULL.
const bpar_placement *bpar_wish_for(const char *name);
// Warns of arrays in BPAR_PLACE that no nest has named.
void bpar_warn_of_unused_wishes(void);

// Whether an unset BPAR_DISTRIBUTE means `always`. Set it before the settings are read.
extern bool bpar_distributes_by_default;
