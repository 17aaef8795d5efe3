// Watches: a way to learn that some memory has not been written since it was last read.
#pragma once

#include "memory/ranges.h"

// Returns a ticket, which is never 0. A few watches are kept; a new one may end the oldest.
long bpar_watch(bpar_range range);
bool bpar_watch_holds(long ticket);
// Ends the watches that meet the range.
void bpar_watches_disturb(bpar_range range);
void bpar_watches_end(void);

// Serial code must acquire while this is not 0.
extern int bpar_watch_count;
