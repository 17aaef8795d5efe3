// Shorthand for tests of the C API.
#pragma once

#include "common/memory.h"
#include "sdm/experiment/workload.h"
#include "tests/sdm/reference.h"

// Last, since cmocka has a `fail` of its own.
#include "support/unit.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(bpar_sdm, bpar_sdm_close)

// `call` may use `error`.
#define assert_done(call)                                                                          \
    do {                                                                                           \
        bpar_sdm_error error;                                                                      \
        if (!(call))                                                                               \
            fail_msg("%s", error.message);                                                         \
    } while (0)

#define assert_refused(call, cause)                                                                \
    do {                                                                                           \
        bpar_sdm_error error;                                                                      \
        assert_false(call);                                                                        \
        if (!strstr(error.message, cause))                                                         \
            fail_msg("\"%s\" lacks \"%s\"", error.message, cause);                                 \
    } while (0)

static inline bpar_sdm *new_memory(const bpar_sdm_parameters *parameters, int flags)
{
    bpar_sdm *memory = NULL;
    assert_done(memory = bpar_sdm_new(parameters, flags, &error));
    return memory;
}

// Each at its own address.
static inline void write_range(bpar_sdm *memory, Workload *workload, long first, long count)
{
    bpar_sdm_vectors vectors = workload_draw(workload, CUE_EXACT, (double)first, 1, count);
    g_autofree long *active = ZEROED_NEW(long, count);
    assert_done(bpar_sdm_write_batch(memory, &vectors, NULL, NULL, active, &error));
}

static inline GBytes *read_raw(bpar_sdm *memory, const bpar_sdm_vectors *cues)
{
    size_t bytes = sizeof(float) * cues->count * bpar_sdm_facts_of(memory).sums;
    float *raw = g_malloc0(bytes);
    assert_done(bpar_sdm_read_raw_batch(memory, cues, raw, NULL, &error));
    return g_bytes_new_take(raw, bytes);
}
