// Timed loops take the numbers after the kernels', on the host only.
#include <bpar/timer.h>

#include "base/allocate.h"
#include "engine/kernels.h"
#include "host/gate.h"

#include <errno.h>
#include <string.h>

// A loop that starts this often, for less than this each time, would mostly measure the clock.
enum { TRIAL_STARTS = 1 << 16, LEAST_NANOSECONDS = 250 };

struct bpar_timing {
    int number, interrupted; // its region, and the one that goes on after it
    long starts;
    bool is_off;
    struct bpar_timing *older;
    char place[]; // the timer's own goes with its library, if that is unloaded
};

static struct bpar_timing *newest;

static struct bpar_timing *timing_for(const char *place)
{
    size_t bytes = strlen(place) + 1;
    struct bpar_timing *timing = bpar_allocate(1, sizeof *timing + bytes);
    timing->number = newest ? newest->number + 1 : bpar_kernel_count();
    timing->older = newest;
    memcpy(timing->place, place, bytes);
    return newest = timing;
}

bpar_timer *bpar_start_timer(bpar_timer *bpar_this)
{
    if (!bpar_profiling || !bpar_gate_open || bpar_profile_kernel() >= bpar_kernel_count() ||
        (bpar_this->bpar_timing && bpar_this->bpar_timing->is_off))
        return NULL;
    int users_errno = errno;
    if (!bpar_this->bpar_timing)
        bpar_this->bpar_timing = timing_for(bpar_this->bpar_place);
    struct bpar_timing *timing = bpar_this->bpar_timing;
    timing->interrupted = bpar_profile_kernel();
    bpar_profile_charge_to(timing->number, timing->place);
    errno = users_errno;
    return bpar_this;
}

// If the loop has led to a launch after all, the time has gone on to that.
void bpar_stop_timer(bpar_timer *bpar_this)
{
    struct bpar_timing *timing = bpar_this ? bpar_this->bpar_timing : NULL;
    if (!timing || !bpar_profiling || bpar_profile_kernel() != timing->number)
        return;
    bpar_charge_to(timing->interrupted);
    timing->starts++;
    if (timing->starts == TRIAL_STARTS &&
        bpar_profile_spent(timing->number) < timing->starts * LEAST_NANOSECONDS)
        timing->is_off = true;
}
