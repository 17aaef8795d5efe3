// The way into the runtime and out again, which every call from the user's program takes.
#pragma once

#include <stdbool.h>

// Whether this is the host's main thread, in the user's serial code. It is false inside kernels,
// which may call translated functions.
extern __thread bool bpar_gate_open;

// As <bpar/serial.h> declares it.
extern int bpar_tracks_small;

// Opens the gate for the first time.
void bpar_gate_start(void);
// Closes the gate. Returns false, and does nothing, if it was not open.
bool bpar_enter(void);
// Opens it, restores errno, and sets bpar_live.
void bpar_leave(void);

// Between those two: notes the seconds that the runtime has cost, or that a launch is worth. When
// the cost has grown to that of bringing everything home, bpar_leave does so, and serial code runs
// at full speed again.
void bpar_note_overhead(double seconds);
void bpar_note_work(double seconds);
// Notes the seconds that workers have saved the host.
void bpar_note_saving(double seconds);
// Whether the run can bear to spend `seconds` on a chance of a gain, before a nest that takes
// `work`, when `lost` have gone that way already.
bool bpar_can_risk(double seconds, double work, double lost);
// Data that was sent out at a loss stays home for a while. Tells whether a chain that would take
// `seconds` there must stay too, and counts it as time served.
bool bpar_embargo_holds(double seconds);
