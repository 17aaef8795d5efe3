// What the commands that can use a device share.
#pragma once

#include "common/program.h"

#include <bpar/device.h>

// The option --device, which stores a string for g_free.
#define DEVICE_OPTION(word)                                                                        \
    {"device", 0, 0, G_OPTION_ARG_STRING, word, "Work on the cpu, or on a cuda or opencl device",  \
     "KIND"}

// Collective. A NULL word is the processor. A missing device is refused here, before any input is
// read.
bool device_parse(const char *word, bpar_device *device, GError **error);

Command devices_command;
#define DEVICES_ENTRY {"devices", "list this node's CUDA and OpenCL devices", devices_command}
