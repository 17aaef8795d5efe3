// Tests that compare a device with the processor, on however many ranks they are started.
//
//     TEST cuda|opencl [small]
//
// `small` leaves out the larger cases, for Oclgrind and compute-sanitizer.
#pragma once

#include "gpu/command.h"
#include "gpu/devices.h"
#include "support/ranks.h"

enum { EXIT_SKIP = 77 };

static bpar_device device;
static bool is_small;

// Returns 0, or the status to exit with.
static inline int take_arguments(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    is_small = count > 2;
    if (!device_parse(words[1], &device, &error))
        return error_report(error);
    if (gpu_device_choose(device, &error))
        return 0;
    printf("skipped: %s\n", error->message);
    return EXIT_SKIP;
}
