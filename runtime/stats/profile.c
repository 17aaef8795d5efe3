#include "stats/profile.h"

#include "base/integers.h"
#include "stats/timeline.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

typedef struct {
    bpar_activity activity;
    long waited;
    bpar_event event;
} frame;

const char *const bpar_activity_names[BPAR_ACTIVITIES] = {"serial", "planning", "computing",
                                                          "transfer", "waiting"};

bool bpar_profiling;
static BPAR_VECTOR(frame) frames;
static bpar_account_vector accounts; // by kernel, from BPAR_NO_KERNEL on
static int present_kernel;
static long zero_time, charged_until;

long bpar_clock_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

long bpar_profile_now(void)
{
    return bpar_max(0, bpar_clock_nanoseconds() - zero_time);
}

static bpar_account *account(void)
{
    while (accounts.count <= present_kernel - BPAR_NO_KERNEL)
        BPAR_PUSH(&accounts, (bpar_account){0});
    return &accounts.items[present_kernel - BPAR_NO_KERNEL];
}

static void charge(void)
{
    long now = bpar_profile_now();
    account()->nanoseconds[frames.count ? BPAR_LAST(&frames)->activity : BPAR_OUTSIDE] +=
        now - charged_until;
    charged_until = now;
}

void bpar_profile_start(long origin)
{
    zero_time = origin;
    charged_until = 0;
    present_kernel = BPAR_NO_KERNEL;
    bpar_profiling = true;
}

bpar_account_vector bpar_profile_stop(void)
{
    charge();
    bpar_profiling = false;
    BPAR_RELEASE(&frames);
    bpar_account_vector all = accounts;
    accounts = (bpar_account_vector){0};
    return all;
}

bool bpar_profile_push(bpar_activity activity, const char *name)
{
    charge();
    BPAR_RESERVE(&frames, frames.count + 1);
    frame *top = &frames.items[frames.count++];
    top->activity = activity;
    top->waited = 0;
    top->event.name = name;
    top->event.category = bpar_activity_names[activity];
    top->event.start = charged_until;
    top->event.notes[0] = '\0';
    return true;
}

void bpar_profile_pop(void)
{
    charge();
    frame *top = BPAR_LAST(&frames);
    top->event.end = charged_until;
    if (top->waited)
        bpar_profile_note("\"waited_ns\":%ld", top->waited);
    if (bpar_tracing && top->event.name)
        bpar_timeline_add(&top->event);
    frames.count--;
}

void bpar_profile_charge_to(int kernel, const char *place)
{
    if (kernel == present_kernel)
        return;
    charge();
    present_kernel = kernel;
    if (place)
        account()->place = place;
}

int bpar_profile_kernel(void)
{
    return present_kernel;
}

long bpar_profile_spent(int kernel)
{
    return accounts.items[kernel - BPAR_NO_KERNEL].nanoseconds[BPAR_OUTSIDE];
}

void bpar_profile_waited(long nanoseconds)
{
    frame *top = BPAR_LAST(&frames);
    top->waited += nanoseconds;
    account()->nanoseconds[top->activity] -= nanoseconds;
    account()->nanoseconds[BPAR_WAITING] += nanoseconds;
}

// A note that does not fit is left out.
void bpar_profile_note(const char *format, ...)
{
    if (!bpar_tracing)
        return;
    char *notes = BPAR_LAST(&frames)->event.notes, *end = notes + strlen(notes);
    long room = BPAR_NOTE_BYTES - (end + 1 - notes);
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(end + 1, room, format, arguments) < room)
        *end = ',';
    va_end(arguments);
}
