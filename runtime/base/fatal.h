// Errors that end the whole job.
#pragma once

// Prints "bpar: error: " and the cause on standard error, and ends every rank with status 1.
void bpar_fatal(const char *format, ...) __attribute__((noreturn, cold, format(printf, 1, 2)));

// Says how this process names itself in errors, and how it ends its peers. The transport sets
// both, which keeps MPI out of all that can fail. `end_job` may be NULL.
void bpar_on_fatal(int rank, void (*end_job)(void));

#define BPAR_REQUIRE(condition, ...) ((condition) ? (void)0 : bpar_fatal(__VA_ARGS__))
