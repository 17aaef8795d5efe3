// The transport's calls that only the runtime makes. The others are public, in <bpar/transfer.h>
// and <bpar/collective.h>.
#pragma once

#include <bpar/transfer.h>

#include <stdbool.h>

// Collective. See bpar_init and bpar_finalize, which call these.
void bpar_transport_start(void);
void bpar_transport_stop(void);
bool bpar_transport_running(void);
// Whether anything in the process has started MPI.
bool bpar_transport_is_taken(void);

// Lowers the size at which messages are split, so that tests can reach it. At least 8, and the
// same on every rank.
void bpar_transport_limit_messages(long bytes);

// A steady clock, which is the simulated one under a simulator.
double bpar_seconds(void);

// Rank 0 sends a command to all other ranks, down a binomial tree. It does not wait for them to
// take a short one.
void bpar_command_send(const void *command, long bytes);
// Waits for the next command, asleep if it is long in coming, and passes it down the tree. The
// result is aligned as by malloc, and is the caller's to read and write until the next call.
// Unless it is NULL, `chore` takes the place of each nap for which it returns true.
void *bpar_command_receive(long *bytes, bool (*chore)(void));

typedef struct {
    double latency, seconds_per_byte;
} bpar_link;

// Within a node the figures vary little, and measuring them beside busy ranks would mislead.
static const bpar_link BPAR_SHARED_MEMORY = {1e-6, 1.2e-10};

// Collective. What a message from rank 0 to the last rank costs; only rank 0's answer counts.
bpar_link bpar_transport_link(void);
// Collective. Returns rank 0's value on the ranks of its node, and 0 on the others.
long bpar_transport_tell_node(long value);
// Lets MPI advance the transfers that are in flight.
void bpar_transport_progress(void);

// As bpar_exchange_run, but ready for all that comes, and with many sends in flight at a time.
void bpar_exchange_stream(bpar_exchange *exchange);
