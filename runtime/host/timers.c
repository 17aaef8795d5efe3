// Timed loops take the numbers after the kernels', on the host only.
#include "host/timers.h"

#include "base/allocate.h"
#include "engine/kernels.h"
#include "host/gate.h"

#include <errno.h>
#include <string.h>

// A loop that starts this often, for less than this each time, is left to the loop around it: that
// is the one to change, and reading the clock would slow both.
enum { TRIAL_STARTS = 1000, LEAST_NANOSECONDS = 5000 };

struct bpar_timing {
    int number, interrupted; // its region, and the one that goes on after it
    long starts;
    bool is_off, is_running;
    struct bpar_timing *older, *outer;
    char place[]; // the timer's own goes with its library, if that is unloaded
};

static struct bpar_timing *newest, *innermost;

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
    struct bpar_timing *timing = bpar_this->bpar_timing;
    if (!bpar_profiling || !bpar_gate_open || (timing && (timing->is_off || timing->is_running)))
        return NULL;
    int users_errno = errno;
    if (!timing)
        timing = bpar_this->bpar_timing = timing_for(bpar_this->bpar_place);
    timing->is_running = true;
    timing->interrupted = bpar_profile_kernel();
    timing->outer = innermost;
    innermost = timing;
    bpar_profile_charge_to(timing->number, timing->place);
    errno = users_errno;
    return bpar_this;
}

// Inner timers are still running only if longjmp has left them.
void bpar_stop_timer(bpar_timer *bpar_this)
{
    struct bpar_timing *timing = bpar_this ? bpar_this->bpar_timing : NULL;
    if (!timing || !timing->is_running || !bpar_profiling)
        return;
    for (; timing->is_running; innermost = innermost->outer)
        innermost->is_running = false;
    bpar_charge_to(timing->interrupted);
    timing->starts++;
    timing->is_off = timing->starts == TRIAL_STARTS &&
                     bpar_profile_spent(timing->number) < timing->starts * LEAST_NANOSECONDS;
}

void bpar_resume_timer(void)
{
    if (innermost)
        bpar_charge_to(innermost->number);
}
