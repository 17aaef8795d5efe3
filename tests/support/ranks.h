// Runs a cmocka group on every rank of a job.
#pragma once

#include "support/unit.h"

#include <bpar/job.h>

#include <stdio.h>
#include <stdlib.h>

static inline int start_ranks(__attribute__((unused)) void **state)
{
    // A rank that went on to the next test would leave the others waiting.
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    bpar_init();
    return bpar_rank() > 0 && !freopen("/dev/null", "w", stdout);
}

static inline int stop_ranks(__attribute__((unused)) void **state)
{
    bpar_finalize();
    return 0;
}

#define RUN_ON_RANKS(tests) cmocka_run_group_tests(tests, start_ranks, stop_ranks)
