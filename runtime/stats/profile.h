// Where this rank's time goes. Every moment is charged to one activity and one region.
// While neither BPAR_STATS nor BPAR_TRACE is set, each hook is one test of bpar_profiling.
#pragma once

#include <bpar/timer.h>

#include "base/vector.h"

#include <stdbool.h>

typedef enum {
    BPAR_OUTSIDE, // in the program's own code, or on a worker that has no orders
    BPAR_PLANNING,
    BPAR_COMPUTING,
    BPAR_TRANSFERRING,
    BPAR_WAITING,
    BPAR_ACTIVITIES
} bpar_activity;

extern const char *const bpar_activity_names[BPAR_ACTIVITIES];

// The time of one region's kernel.
typedef struct {
    const char *place; // "file:line", or NULL before the first region
    long nanoseconds[BPAR_ACTIVITIES];
} bpar_account;
typedef BPAR_VECTOR(bpar_account) bpar_account_vector;

// A steady clock. Times count from `origin`, which is the same moment on every rank.
long bpar_clock_nanoseconds(void);
void bpar_profile_start(long origin);
long bpar_profile_now(void);
// Returns the accounts, for the caller to release. Those of kernels that never ran are zeroed.
bpar_account_vector bpar_profile_stop(void);

// Charges the rest of the block to an activity, and shows it in the timeline unless the name is
// NULL. The arguments are evaluated only while profiling.
#define BPAR_DURING(activity, name)                                                                \
    const bool bpar_during __attribute__((cleanup(bpar_profile_unwind), unused)) =                 \
        bpar_profiling && bpar_profile_push(activity, name)

bool bpar_profile_push(bpar_activity activity, const char *name);
void bpar_profile_pop(void);

static inline void bpar_profile_unwind(const bool *pushed)
{
    if (*pushed)
        bpar_profile_pop();
}

enum { BPAR_NO_KERNEL = -1 };

// The kernel whose region is being charged.
int bpar_profile_kernel(void);

// Adds JSON members to the present block's event, if there is a timeline.
void bpar_profile_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

// ---- Only while profiling ----

// Charges what follows to a kernel's region. A place of NULL leaves it the one that it has.
void bpar_profile_charge_to(int kernel, const char *place);
// The time outside the runtime that a region has been charged, once it has been at all.
long bpar_profile_spent(int kernel);
// Counts part of the present block's time as waiting.
void bpar_profile_waited(long nanoseconds);
