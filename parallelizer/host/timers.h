// Puts BPAR_TIMED around a function's outermost loops, around the outermost ones that launch
// nothing, and around each site's original.
#pragma once

#include "host/program.h"

typedef struct {
    const Stmt *stmt;
    bool is_by_calls; // see <bpar/timer.h>
} TimedLoop;

// TimedLoop, in a list that lives as long as the unit.
GPtrArray *timed_loops(const Program *program);
// A timer lies inside whatever else is put around its loop, so its end is made before those edits,
// and its start after them.
void close_timers(const GPtrArray *loops, Edits *edits);
void open_timers(const GPtrArray *loops, Edits *edits);
