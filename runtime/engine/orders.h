// Orders: everything that the host tells the workers. Every rank, the host too, carries each out
// by the same code, which keeps their states in step.
//
// An order that needs no transfer waits in the outbox, and leaves with the next that does.
#pragma once

#include "engine/execute.h"
#include "engine/replica.h"
#include "schedule/layout.h"

// These are the host's, and wait.
void bpar_order_define(int identity, const bpar_outline *outline);
void bpar_order_blank(int identity, bpar_range range);
void bpar_order_drop(int identity);
// Makes the host the only holder of a box, without bringing it up to date.
void bpar_order_claim(int identity, const bpar_box *box);

// These are the host's, and leave at once.
void bpar_order_fetch(int identity, const bpar_box_vector *boxes);
void bpar_order_settle(int identity, const bpar_layout *layout, const bpar_box *box);
bpar_effort bpar_order_work(const bpar_chain *chain, const bpar_schedule *schedule,
                            const bpar_inputs *inputs, void *result);
// Returns when every worker has carried out all orders.
void bpar_order_wait(void);
void bpar_order_stop(void);
// Sends what waits.
void bpar_orders_post(void);

// A worker's life. Returns when it is told to stop.
void bpar_obey_orders(void);
