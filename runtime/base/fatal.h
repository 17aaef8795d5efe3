// Errors that end the whole job.
#pragma once

#include <bpar/job.h> // bpar_fatal

// Says how this process names itself in errors, and how it ends its peers. The transport sets
// both, which keeps MPI out of all that can fail. `end_job` may be NULL.
void bpar_on_fatal(int rank, void (*end_job)(void));

#define BPAR_REQUIRE(condition, ...) ((condition) ? (void)0 : bpar_fatal(__VA_ARGS__))
