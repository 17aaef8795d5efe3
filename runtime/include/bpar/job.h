// Starting and stopping the runtime. Call it from one thread only.
#pragma once

// Collective. Starts MPI unless the program has, and leaves the environment and errno as they
// were. The runtime talks on a communicator of its own.
void bpar_init(void);
// Collective. Writes the BPAR_STATS and BPAR_TRACE files, and finalises MPI if bpar_init started
// it.
void bpar_finalize(void);

// Not collective.
int bpar_rank(void);
int bpar_ranks(void);

// Not collective. Prints "bpar: error: " and the cause on standard error, and ends every rank with
// status 1. The runtime reports misuse and lack of memory the same way.
void bpar_fatal(const char *format, ...) __attribute__((noreturn, cold, format(printf, 1, 2)));
