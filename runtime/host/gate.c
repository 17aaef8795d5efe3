#include "host/gate.h"

#include "host/custody.h"
#include "host/queue.h"
#include "host/settings.h"
#include "host/watch.h"
#include "transport/transport.h"

#include <errno.h>
#include <math.h>

// The share of kernels' time that overheads may take, and the most of it that can be saved up.
static const double ALLOWANCE = 0.04, MOST_SAVED_SECONDS = 2e-3;
static const double LEAST_PATIENCE_SECONDS = 2e-5;
// An embargo grows by this factor with each loss in a row, until the losses are within allowance.
static const double EMBARGO_GROWTH = 5;
// The shares of the run so far that one risk may take, and all that came to nothing.
static const double RISKED_PART = 0.1, LOST_PART = 0.02;
// Any run can spare this much, since MPI's start takes far longer.
static const double SPARE_SECONDS = 2e-3;
// So many launches, each this soon after the last, cost a few percent of the calls then skipped.
static const double HURRIED_SECONDS = 3e-5;
enum { MOST_HURRIED = 64, SKIPS = 1 << 20 };

int bpar_live, bpar_tracks_small, bpar_must_release = 1;
double bpar_least_operations = INFINITY;
__thread bool bpar_gate_open;

static int users_errno;
static double overhead, patience;
// What workers have saved since data last came home, and the time that kernels must spend at home
// before it goes out again.
static double earned, embargo;
static double embargo_factor = 1;
static double start, saved;

void bpar_gate_start(void)
{
    start = bpar_seconds();
    bpar_gate_open = true;
}

bool bpar_enter(void)
{
    if (!bpar_gate_open)
        return false;
    bpar_gate_open = false;
    bpar_live = 0;
    users_errno = errno;
    return true;
}

int bpar_keep_pace(bpar_pace *bpar_this)
{
    if (!bpar_gate_open || bpar_settings.machine.always)
        return bpar_gate_open;
    double now = bpar_seconds();
    bpar_this->hurried = now - bpar_this->last < HURRIED_SECONDS ? bpar_this->hurried + 1 : 0;
    bpar_this->last = now;
    bpar_this->skips = bpar_this->hurried < MOST_HURRIED ? 0 : SKIPS;
    return 1;
}

void bpar_note_overhead(double seconds)
{
    overhead += seconds;
}

static void forgive(double seconds)
{
    overhead = fmax(overhead - seconds, -MOST_SAVED_SECONDS);
    if (overhead < 0)
        patience = 0;
}

void bpar_note_work(double seconds)
{
    forgive(ALLOWANCE * seconds);
}

void bpar_note_saving(double seconds)
{
    earned += seconds;
    saved += seconds;
    forgive(seconds);
}

bool bpar_can_risk(double seconds, double work, double lost)
{
    double run = bpar_seconds() - start + work;
    return seconds <= SPARE_SECONDS + RISKED_PART * run &&
           lost <= SPARE_SECONDS + LOST_PART * run + saved;
}

bool bpar_embargo_holds(double seconds)
{
    embargo = fmax(0, embargo - seconds);
    return embargo > 0;
}

static void close_books(double cost)
{
    double loss = cost - earned;
    embargo = fmax(0, loss) * embargo_factor;
    embargo_factor = loss > 0 ? fmin(embargo_factor * EMBARGO_GROWTH, 1 / ALLOWANCE) : 1;
    earned = 0;
}

static double homecoming_seconds(void)
{
    double bytes = 0;
    BPAR_EACH (allocation, &bpar_allocations)
        bytes += *allocation ? bpar_allocation_bytes_abroad(*allocation) : 0;
    const bpar_machine *machine = &bpar_settings.machine;
    return bytes > machine->memory / 2 ? INFINITY : 2 * bytes * machine->seconds_per_byte;
}

static void consider_going_home(void)
{
    bpar_queue_flush(NULL);
    patience = homecoming_seconds();
    if (overhead < patience)
        return;
    if (bpar_shared_count)
        close_books(overhead + patience);
    bpar_take_all(true);
    BPAR_EACH (allocation, &bpar_allocations)
        if (*allocation && !(*allocation)->table && bpar_allocation_is_small(*allocation))
            bpar_evict(*allocation);
    overhead = patience = 0;
}

void bpar_leave(void)
{
    if (overhead > patience + LEAST_PATIENCE_SECONDS && !bpar_settings.machine.always)
        consider_going_home();
    bpar_live = bpar_queue.chain.steps.count || bpar_shared_count || bpar_watch_count;
    bpar_tracks_small = bpar_small_count || bpar_watch_count;
    bpar_must_release = 1;
    errno = users_errno;
    bpar_gate_open = true;
}
