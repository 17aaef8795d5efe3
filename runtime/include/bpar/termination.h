// Finds the moment when a computation driven by messages has ended: every rank is idle, and no
// message is in flight. It sees only counts, so the messages may travel by any means.
#pragma once

#include <stdbool.h>

typedef struct bpar_termination bpar_termination;

// Both are collective. Free it only after a test has returned true, or before the first.
bpar_termination *bpar_termination_new(void);
void bpar_termination_free(bpar_termination *termination);

// Call it over and over while this rank is idle, that is, will send nothing until it receives.
// The counts are this rank's totals so far. It never waits. It returns true once on every rank,
// and then starts to look for the end of the next phase.
bool bpar_termination_test(bpar_termination *termination, long sent, long received);
