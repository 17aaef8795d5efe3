// The Buran dataflow machine as a library: compile a DFL program, feed it tokens, and collect those
// that it sends to the host. Call bpar_init first. See docs/dataflow.md.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define BURAN_MOST_FIELDS 16
#define BURAN_INFINITE INT64_MAX

typedef struct BuranProgram BuranProgram;
typedef struct BuranMachine BuranMachine;

// Where tokens go: an input of a node, or its sum.
typedef struct {
    int node, entry;
} BuranTarget;

typedef struct {
    BuranTarget target;
    int64_t fields[BURAN_MOST_FIELDS];
    unsigned masked; // bit k masks fields[k]
    // 1 for an ordinary token, and 0 sends nothing. A finalizer's is its number of addends.
    int64_t multiplicity;
    union { // whichever the input is
        double real;
        int64_t integer;
    };
} BuranToken;

// A token that was sent to the host.
typedef struct {
    int field_count;
    int64_t fields[BURAN_MOST_FIELDS];
    bool is_real;
    union {
        double real;
        int64_t integer;
    };
} BuranResult;

// Collective, with the same arguments on every rank; all get the same error. `name` stands for the
// text in errors. `settings` is NULL, or "NAME=VALUE" for some parameters and then NULL.
BuranProgram *buran_compile(const char *name, const char *text, const char *const *settings,
                            GError **error);
void buran_program_free(BuranProgram *program);

// The target is written as in a send: "Multiply.signal", "<fsum> Activate.total" for an addend, or
// "<fsum> Activate" for a finalizer.
bool buran_find_target(const BuranProgram *program, const char *text, BuranTarget *target,
                       GError **error);

// Both are collective. Each rank is one core of the machine. `window` is how many values of the
// program's priority field are admitted together, or 0 for the default.
BuranMachine *buran_machine_new(const BuranProgram *program, long window);
void buran_machine_free(BuranMachine *machine);

// Any rank may feed tokens. The machine works meanwhile, and may wait for the other ranks to feed
// or run, so make no collective call between this and buran_run. False means that the run has
// failed: go on to buran_run, which says why.
bool buran_send(BuranMachine *machine, const BuranToken *token);

// Collective; all get the same error. Runs until no token is in flight. Stored tokens stay, so
// more can be fed, once the results have been taken.
bool buran_run(BuranMachine *machine, GError **error);

// After buran_run, gives rank 0 each result in turn, sorted by context. Other ranks have none.
bool buran_next_result(BuranMachine *machine, BuranResult *result);

// Collective. NULL, or a report on the stored tokens of finite multiplicity, for g_free.
char *buran_unmatched(BuranMachine *machine);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuranProgram, buran_program_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuranMachine, buran_machine_free)
