// What the tests of devices need before they start. Each function returns 0, or a status to exit
// with.
#pragma once

#include "common/team.h"
#include "gpu/command.h"
#include "gpu/drivers/nvrtc.h"

// cmocka has a macro of this name too.
#undef fail
#include "support/unit.h"

#include <stdio.h>

enum { EXIT_SKIP = 77, NEWEST_CUDA = 13 };

static inline int skip_because(const GError *error)
{
    printf("skipped: %s\n", error->message);
    return EXIT_SKIP;
}

static inline int require_nvrtc(void)
{
    g_autoptr(GError) error = NULL;
    return gpu_nvrtc_load(NEWEST_CUDA, &error) ? 0 : skip_because(error);
}

// A lone process does without MPI, so that these tests also run where it is not installed.
static inline int start_team(G_GNUC_UNUSED void **state)
{
    team_start();
    // A rank that went on to the next test would leave the others waiting.
    if (team_size() > 1)
        g_setenv("CMOCKA_TEST_ABORT", "1", true);
    return team_rank() > 0 && !freopen("/dev/null", "w", stdout);
}

static inline int stop_team(G_GNUC_UNUSED void **state)
{
    team_stop();
    return 0;
}

#define RUN_ON_TEAM(tests) cmocka_run_group_tests(tests, start_team, stop_team)

static bpar_device device;
static bool is_small;

// For a test that compares a device with the processor, on however many ranks it is started:
//
//     TEST cuda|opencl [small]
//
// `small` leaves out the larger cases, for Oclgrind.
static inline int take_arguments(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    is_small = count > 2;
    if (device_parse(words[1], &device, &error))
        return 0;
    return error->code == COMMAND_ERROR_USAGE ? error_report(error) : skip_because(error);
}
