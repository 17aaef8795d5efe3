// This rank's part of the BPAR_TRACE file: events in the Chrome trace format.
#pragma once

#include "stats/json.h"

#include <stdbool.h>

enum { BPAR_NOTE_BYTES = 320 };

typedef struct {
    const char *name, *category;
    long start, end;             // nanoseconds
    char notes[BPAR_NOTE_BYTES]; // JSON members, each after a comma
} bpar_event;

// Whether events are wanted. It turns false when the timeline is full.
extern bool bpar_tracing;
extern const char bpar_timeline_head[];

void bpar_timeline_open(int rank, int ranks);
void bpar_timeline_add(const bpar_event *event);
// Returns the events, with commas between them, for the caller to free.
bpar_text bpar_timeline_close(void);
