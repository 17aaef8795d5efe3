// The fabric of real ranks, one core to a rank. A rank takes a batch of tokens, from the host or
// from a peer, and follows it to the end before it takes another. Newest tokens go first, which
// keeps few in flight, and those in the cache.
#include "base/sharing.h"
#include "machine/machine.h"

#include <bpar/bpar.h>

// So many tokens are fed before the feeder does its own share, or taken before it sees to its mail.
enum { FEED_BATCH = 256, TOKENS_BETWEEN_MAIL = 1024 };
// A rank with more tokens ready than this takes no more from its peers, which holds them back.
enum { CROWDED = 4096 };
// Tokens are taken in groups. Once the store outgrows the cache, a group's lookups start together.
enum { GROUP = 32, PREFETCH_DEPTHS = 3 };
// For so many infinite tokens in the store, one more token is taken before sums are sent.
enum { INFINITE_PER_PATIENCE = 16 };

typedef struct {
    const Token *tokens;
    long count; // an empty batch says that no more are at hand
} Batch;

typedef struct {
    BuranMachine machine;
    int rank;
    bpar_mailbox *mailbox; // NULL on a single rank
    Store store;
    Token *ready;
    size_t ready_count, ready_capacity;
    Token inbox[FEED_BATCH];
    long inbox_count, fed, taken;
    long patience; // tokens of batches to take before partial sums are sent
    bool stop_sent;
} Ranks;

static void post(BuranMachine *machine, int core, const Token *token)
{
    Ranks *ranks = (Ranks *)machine;
    if (core != ranks->rank) {
        bpar_mailbox_post(ranks->mailbox, core, token);
        return;
    }
    if (G_UNLIKELY(ranks->ready_count == ranks->ready_capacity)) {
        ranks->ready_capacity = 2 * ranks->ready_capacity + 256;
        ranks->ready = g_renew(Token, ranks->ready, ranks->ready_capacity);
    }
    ranks->ready[ranks->ready_count++] = *token;
}

static inline void take(Ranks *ranks, const Token *token)
{
    BuranMachine *machine = &ranks->machine;
    if (G_LIKELY(token->node < TOKEN_RESULT))
        buran_arrive(machine, &ranks->store, token, machine->program->nodes[token->node]);
    else if (token->node == TOKEN_RESULT)
        buran_keep_result(machine, token);
    else
        buran_abandon(machine);
}

static void take_group(Ranks *ranks, const Token *tokens, long count)
{
    for (int depth = 0; ranks->store.outgrew_cache && depth < PREFETCH_DEPTHS; depth++)
        for (long i = 0; i < count; i++)
            if (tokens[i].node < TOKEN_RESULT)
                buran_store_prefetch(&ranks->store, &tokens[i], depth);
    for (long i = 0; i < count; i++)
        take(ranks, &tokens[i]);
}

static void take_batch(Ranks *ranks, const Batch *batch)
{
    for (long i = 0; i < batch->count; i += GROUP)
        take_group(ranks, batch->tokens + i, MIN(GROUP, batch->count - i));
}

static bool poll_mail(Ranks *ranks, Batch *batch)
{
    if (!ranks->mailbox)
        return false;
    bpar_mailbox_flush(ranks->mailbox);
    return (batch->tokens = bpar_mailbox_poll(ranks->mailbox, &batch->count)) != NULL;
}

static void see_to_mail(Ranks *ranks)
{
    Batch batch;
    if (ranks->ready_count > CROWDED)
        bpar_mailbox_flush(ranks->mailbox);
    else if (poll_mail(ranks, &batch))
        take_batch(ranks, &batch);
}

static void take_ready(Ranks *ranks)
{
    while (ranks->ready_count) {
        Token group[GROUP];
        long count = MIN(GROUP, (long)ranks->ready_count);
        for (long i = 0; i < count; i++)
            group[i] = ranks->ready[--ranks->ready_count];
        take_group(ranks, group, count);
        if (ranks->mailbox && (ranks->taken += count) >= TOKENS_BETWEEN_MAIL) {
            ranks->taken = 0;
            see_to_mail(ranks);
        }
    }
}

// Partial sums are sent when nothing else is ready. While batches keep coming they wait longer, the
// more tokens were left waiting last time: those show that the sums were far from complete. They
// also wait where many infinite tokens are stored, so that several samples pass those together.
static void follow(BuranMachine *machine, const void *context)
{
    Ranks *ranks = (Ranks *)machine;
    const Batch *batch = context;
    take_batch(ranks, batch);
    take_ready(ranks);
    if (batch->count && (ranks->patience -= batch->count) > 0)
        return;
    while (buran_combiner_flush(&machine->combiner))
        take_ready(ranks);
    long infinite = ranks->store.infinite;
    ranks->patience = ranks->store.count - infinite + infinite / INFINITE_PER_PATIENCE;
}

// After a failure, ranks throw tokens away until none is in flight, and then compare notes.
static void serve(Ranks *ranks, const Batch *batch)
{
    BuranMachine *machine = &ranks->machine;
    if (!machine->failed)
        buran_guard(machine, follow, batch);
    if (!machine->error || ranks->stop_sent)
        return;
    for (int peer = 0; peer < machine->cores; peer++)
        if (peer != ranks->rank)
            bpar_mailbox_post(ranks->mailbox, peer, &(Token){.node = TOKEN_STOP});
    ranks->stop_sent = true;
}

static void serve_inbox(Ranks *ranks)
{
    // Peers start on their share of the feed while this rank does its own.
    if (ranks->mailbox)
        bpar_mailbox_flush(ranks->mailbox);
    if (ranks->inbox_count)
        serve(ranks, &(Batch){ranks->inbox, ranks->inbox_count});
    ranks->inbox_count = 0;
}

static void feed(BuranMachine *machine, int core, const Token *token)
{
    Ranks *ranks = (Ranks *)machine;
    if (core == ranks->rank)
        ranks->inbox[ranks->inbox_count++] = *token;
    else
        bpar_mailbox_post(ranks->mailbox, core, token);
    if (++ranks->fed % FEED_BATCH)
        return;
    serve_inbox(ranks);
    for (Batch batch; poll_mail(ranks, &batch);)
        serve(ranks, &batch);
}

static void settle(BuranMachine *machine)
{
    Ranks *ranks = (Ranks *)machine;
    serve_inbox(ranks);
    for (Batch batch;; serve(ranks, &batch)) {
        if (poll_mail(ranks, &batch))
            continue;
        serve(ranks, &(Batch){0});
        if (!ranks->mailbox || !(batch.tokens = bpar_mailbox_wait(ranks->mailbox, &batch.count)))
            return;
    }
}

static int64_t agree(BuranMachine *machine, int64_t value)
{
    int64_t least[] = {value, machine->error == NULL};
    bpar_all_reduce(least, G_N_ELEMENTS(least), BPAR_INT64, BPAR_MIN);
    if (!least[1])
        buran_agree(&machine->error);
    return least[0];
}

static void find_leftovers(BuranMachine *machine, Leftovers *leftovers)
{
    buran_leftovers_collect(leftovers, &((Ranks *)machine)->store);
    bpar_all_combine(leftovers, sizeof *leftovers, buran_leftovers_merge, NULL);
}

static void clear(BuranMachine *machine)
{
    Ranks *ranks = (Ranks *)machine;
    g_clear_pointer(&ranks->mailbox, bpar_mailbox_free);
    buran_store_clear(&ranks->store);
    g_free(ranks->ready);
}

// Rank 0 may have read a file of tokens, whose masks narrow the default distributions.
static void share_distributions(const Program *tree)
{
    for (guint i = 0; i < tree->nodes->len; i++) {
        Node *node = g_ptr_array_index(tree->nodes, i);
        bpar_broadcast(0, &node->distribution.used, sizeof node->distribution.used);
    }
}

BuranMachine *buran_machine_new(const BuranProgram *program, long window)
{
    static const Fabric fabric = {
        post, feed, settle, agree, find_leftovers, clear, .combines_addends = true};
    Ranks *ranks = g_new0(Ranks, 1);
    share_distributions(program->tree);
    buran_machine_init(&ranks->machine, &fabric, program, bpar_ranks(), window);
    buran_store_init(&ranks->store, program->tree);
    ranks->rank = bpar_rank();
    if (bpar_ranks() > 1)
        ranks->mailbox = bpar_mailbox_new(sizeof(Token));
    return &ranks->machine;
}
