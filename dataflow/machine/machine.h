// What real ranks and the tick model have in common: checks, routing, admission and results. They
// differ in their *fabric*, which carries tokens to cores and decides when each core works.
#pragma once

#include "code/program.h"
#include "host/data.h"
#include "host/sorter.h"
#include "machine/agenda.h"
#include "machine/combiner.h"
#include "machine/leftovers.h"
#include "machine/routing.h"
#include "match/matcher.h"

#include <setjmp.h>

typedef struct {
    // Takes a token from a node, or from the host. Only `feed` may run nodes before it returns.
    void (*post)(BuranMachine *machine, int core, const Token *token);
    void (*feed)(BuranMachine *machine, int core, const Token *token);
    // The rest are collective. Runs until no token is in flight, or the run has failed.
    void (*settle)(BuranMachine *machine);
    // Returns the least of the ranks' values, and gives every rank the error of any.
    int64_t (*agree)(BuranMachine *machine, int64_t value);
    void (*find_leftovers)(BuranMachine *machine, Leftovers *leftovers);
    // Of the fabric's own parts.
    void (*clear)(BuranMachine *machine);
    bool combines_addends;
} Fabric;

typedef struct Site Site;

// A fabric's state starts with this, which starts with the port.
struct BuranMachine {
    BuranPort port;
    const Fabric *fabric;
    const BuranProgram *program;
    const Program *tree;
    int cores;
    Site *sites;
    Route *routes;     // for each node
    uint8_t *copied;   // for each node, a bit for each input that has had a token for every core
    Combiner combiner; // stays empty unless the fabric combines addends

    // Tokens of a priority above the horizon are held, outside the matchers, until all is quiet.
    int64_t window, horizon;
    Agenda held;

    DataTable *const *data; // while the host section runs
    GPtrArray *arrays;      // that it allocated
    Sorter *results;        // NULL until there is one
    GError *error;
    bool failed;     // here or elsewhere
    bool all_failed; // and every rank knows
    jmp_buf *escape;
};

// For a fabric, which allocates the machine zeroed, with g_malloc.
void buran_machine_init(BuranMachine *machine, const Fabric *fabric, const BuranProgram *program,
                        int cores, long window);

void buran_port_init(BuranMachine *machine);

// Nodes run only inside `work`, which ends at once if one of them fails.
void buran_guard(BuranMachine *machine, void (*work)(BuranMachine *, const void *),
                 const void *context);
G_NORETURN void buran_abandon(BuranMachine *machine);

// A token has reached the core that has this store. `code` is to run its packets.
void buran_arrive(BuranMachine *machine, Store *store, const Token *token, BuranNodeCode *code);
void buran_keep_result(BuranMachine *machine, const Token *token);

// Sends a node's token, which has been checked.
void buran_post(BuranMachine *machine, const Token *token);
// As buran_send, for a token that has been checked.
bool buran_feed(BuranMachine *machine, const Token *token);
// Waits until all ranks have done what can be done with the tokens fed so far.
void buran_catch_up(BuranMachine *machine);
// Runs the program's host sections on this rank. `data` has a table for each of its data files.
bool buran_run_host(BuranMachine *machine, DataTable *const *data);
