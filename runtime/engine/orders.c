#include "engine/orders.h"

#include <bpar/collective.h>
#include <bpar/counters.h>

#include "engine/kernels.h"
#include "engine/moves.h"
#include "memory/stock.h"
#include "transport/transport.h"

#include <fenv.h>
#include <string.h>

enum { MOST_WAITING_BYTES = 64 << 10 };

typedef enum { DEFINE, BLANK, DROP, CLAIM, MODE, FETCH, SETTLE, WORK, WAIT, STOP } order_kind;

// Its operands follow.
typedef struct {
    order_kind kind;
    int subject; // an allocation's identity
    long bytes;
} order;

typedef struct {
    bpar_layout layout;
    bpar_box box;
} settling;

static bpar_bytes outbox;
static bool workers_busy;

// ---- On every rank ----

static bpar_coherence *state_of(const order *self)
{
    return bpar_coherence_edit(&bpar_replica_of(self->subject)->state);
}

static void blank(bpar_coherence *state, const bpar_range *range)
{
    bpar_box_vector boxes = {0};
    bpar_shape_range(&state->shape, range->low, range->high, &boxes);
    BPAR_EACH (box, &boxes)
        bpar_coherence_blank(state, box);
    BPAR_RELEASE(&boxes);
}

static void transfer(const order *self, const void *operands)
{
    BPAR_DURING(BPAR_PLANNING, self->kind == SETTLE ? "settle" : "fetch");
    bpar_moves moves = {0};
    bpar_coherence *state = state_of(self);
    const bpar_box *boxes = operands;
    const settling *wanted = operands;
    bpar_coherence_prune(state);
    if (self->kind == SETTLE)
        bpar_plan_settling(state, &wanted->layout, &wanted->box, &moves);
    else
        for (long i = 0; i < self->bytes / (long)sizeof *boxes; i++)
            bpar_coherence_need(state, 0, &boxes[i], 0, &moves);
    if (moves.count)
        bpar_make_moves(BPAR_EXCHANGE, moves.items, moves.count, &self->subject);
    BPAR_RELEASE(&moves);
}

// A worker is left with the same region as the host: that of the last launch.
static void work_for_host(const order *self)
{
    BPAR_DURING(BPAR_PLANNING, "chain");
    bpar_work decoded = bpar_decode_work((const char *)(self + 1));
    const bpar_chain *chain = &decoded.chain;
    if (bpar_profiling)
        bpar_charge_to(bpar_heaviest_pattern(chain)->kernel);
    bpar_execute(&decoded, false, NULL);
    bpar_charge_to(bpar_step_pattern(chain, chain->steps.count - 1)->kernel);
}

static void carry_out(const order *self)
{
    const void *operands = self + 1;
    if (self->kind == DEFINE)
        bpar_replica_define(self->subject, operands);
    else if (self->kind == BLANK)
        blank(state_of(self), operands);
    else if (self->kind == DROP)
        bpar_replica_drop(self->subject);
    else if (self->kind == CLAIM)
        bpar_coherence_write(state_of(self), 0, operands);
    else if (self->kind == MODE)
        fesetmode(operands);
    else if (self->kind == FETCH || self->kind == SETTLE)
        transfer(self, operands);
    else if (self->kind == WORK)
        work_for_host(self);
    else if (self->kind == WAIT)
        bpar_barrier();
}

static bool tend_stock(void)
{
    return bpar_stock_tend(&bpar_worker_stock);
}

void bpar_obey_orders(void)
{
    for (;;) {
        long bytes;
        const char *next = bpar_command_receive(&bytes, tend_stock), *end = next + bytes;
        while (next < end) {
            const order *self = (const order *)next;
            if (self->kind == STOP)
                return;
            carry_out(self);
            next += sizeof *self + self->bytes;
        }
    }
}

// ---- On the host ----

static long begin_order(order_kind kind, int subject)
{
    return bpar_bytes_append(&outbox, &(order){kind, subject, 0}, sizeof(order));
}

// The result lasts until the next order begins.
static const order *end_order(long start)
{
    order *self = (order *)(outbox.items + start);
    self->bytes = outbox.count - start - (long)sizeof *self;
    return self;
}

void bpar_orders_post(void)
{
    if (outbox.count)
        bpar_command_send(outbox.items, outbox.count);
    outbox.count = 0;
}

static void give(order_kind kind, int subject, const void *operands, long bytes)
{
    long start = begin_order(kind, subject);
    bpar_bytes_append(&outbox, operands, bytes);
    const order *self = end_order(start);
    if (kind >= FETCH || outbox.count > MOST_WAITING_BYTES)
        bpar_orders_post();
    carry_out(self);
}

void bpar_order_define(int identity, const bpar_outline *outline)
{
    give(DEFINE, identity, outline, sizeof *outline);
}

void bpar_order_blank(int identity, bpar_range range)
{
    give(BLANK, identity, &range, sizeof range);
}

void bpar_order_drop(int identity)
{
    give(DROP, identity, NULL, 0);
}

void bpar_order_claim(int identity, const bpar_box *box)
{
    give(CLAIM, identity, box, sizeof *box);
}

void bpar_order_fetch(int identity, const bpar_box_vector *boxes)
{
    give(FETCH, identity, boxes->items, boxes->count * (long)sizeof(bpar_box));
}

void bpar_order_settle(int identity, const bpar_layout *layout, const bpar_box *box)
{
    give(SETTLE, identity, &(settling){*layout, *box}, sizeof(settling));
}

// The direction of rounding, and whether subnormal numbers count as zero.
static void share_floating_mode(void)
{
    static unsigned char shared[sizeof(femode_t)];
    union {
        unsigned char bytes[sizeof(femode_t)];
        femode_t mode;
    } now = {{0}};
    fegetmode(&now.mode);
    if (memcmp(shared, now.bytes, sizeof shared) != 0)
        give(MODE, 0, memcpy(shared, now.bytes, sizeof shared), sizeof shared);
}

bpar_effort bpar_order_work(const bpar_chain *chain, const bpar_schedule *schedule,
                            const bpar_inputs *inputs, void *result)
{
    share_floating_mode();
    long start = begin_order(WORK, 0);
    bpar_encode_work(&outbox, chain, schedule, inputs);
    const order *self = end_order(start);
    bpar_orders_post();
    workers_busy = true;
    bpar_work work = bpar_decode_work((const char *)(self + 1));
    return bpar_execute(&work, false, result);
}

void bpar_order_wait(void)
{
    if (workers_busy)
        give(WAIT, 0, NULL, 0);
    workers_busy = false;
}

void bpar_order_stop(void)
{
    give(STOP, 0, NULL, 0);
}
