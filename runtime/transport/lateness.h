// Tells waiting from transfer, within a call that blocks.
//
// While profiling, the two ends of a long message tell each other when they came to it, and the
// time until the later one came is waiting. A short message takes next to no time, so all of its
// call is. The calls that carry the data are the same as without a profile.
#pragma once

#include "stats/profile.h"

typedef struct {
    int peer;
    long bytes; // 0 if there is no message
} bpar_leg;

static const bpar_leg BPAR_NO_LEG = {0};

// These do nothing unless profiling.

// Precedes the posting of messages, and returns the time.
long bpar_tell_arrival(bpar_leg out, bpar_leg in);
// The time, for a call that posts nothing.
long bpar_call_start(void);
// Follows a call that began at `start`, and completed those messages. It is the only such call in
// the present block of the profile, whose event it describes.
void bpar_note_lateness(long start, bpar_leg out, bpar_leg in);
// The same after a collective, for which every rank gives the same `bytes`.
void bpar_note_collective_lateness(long start, long bytes);
