// A batch is dealt out: each rank is the *home* of a slice of its vectors, in rank order. Lists of
// numbers then pass between the homes and the ranks that have the cells. All of this is collective
// but for the first three functions.
#pragma once

#include "sdm/memory/group.h"
#include "sdm/model/lists.h"

#include <bpar/transfer.h>

typedef struct {
    int first, count;
} Slice;

typedef struct {
    Group group;
    Slice own;
    int count;               // of the whole batch
    Slice *homes, *out, *in; // for each rank; the last two are a transfer's
    GArray *lengths;         // of the lists that are sent
    bpar_exchange *exchange;
} Dealer;

void sdm_dealer_init(Dealer *dealer, const Group *group);
void sdm_dealer_clear(Dealer *dealer);
// Makes slices of equal size.
void sdm_dealer_divide(Dealer *dealer, int count);
// Makes each rank's slice as long as it says.
void sdm_dealer_recount(Dealer *dealer, int own);

// Brings each slice of rank 0's lists to its home.
void sdm_dealer_scatter(Dealer *dealer, const Batch *whole, Lists *own);
// Gives every rank a list for each vector of the batch, from its home. `sent` has this rank's slice
// once for all ranks, or else once for each in turn.
void sdm_dealer_ask(Dealer *dealer, const Batch *sent, Lists *whole);
// The reverse: a home gets its slice of each rank's lists in turn.
void sdm_dealer_reply(Dealer *dealer, const Batch *whole, Lists *received);
// Each home's items start at `items`. Rank 0 gets the other homes' after its own.
void sdm_dealer_gather(Dealer *dealer, void *items, size_t item_bytes);
