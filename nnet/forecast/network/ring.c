#include "forecast/network/ring.h"

#include "common/memory.h"

#include <bpar/transfer.h>

struct RnnRing {
    const RnnPlan *plan;
    uint32_t *slots; // slot k carries the items of rank + k
    long *taken;     // for each rank, the words of its slot that have been read
};

RnnRing *rnn_ring_new(const RnnPlan *plan)
{
    RnnRing *ring = g_new(RnnRing, 1);
    *ring = (RnnRing){plan, g_new0(uint32_t, round_up(plan->chunks, plan->ranks) * RNN_CHUNK),
                      g_new(long, plan->ranks)};
    return ring;
}

void rnn_ring_free(RnnRing *ring)
{
    g_free(ring->slots);
    g_free(ring->taken);
    g_free(ring);
}

static void pack(RnnRing *ring, const uint32_t *items, int words, RnnRange chunks)
{
    RnnRange own = rnn_own_within(ring->plan, chunks);
    uint32_t *slot = ring->slots;
    for (int k = own.begin; k < own.end; k++)
        for (int word = 0; word < words; word++)
            *slot++ = items[ring->plan->own_chunks[k] * words + word];
}

// Each transfer doubles the slots that a rank has, so there are log2(ranks) of them.
static void circulate(RnnRing *ring, long slot_words)
{
    int ranks = ring->plan->ranks;
    for (int held = 1; held < ranks; held *= 2) {
        long bytes = MIN(held, ranks - held) * slot_words * (long)sizeof(uint32_t);
        bpar_cyclic_transfer(ranks - held, ring->slots, bytes, ring->slots + held * slot_words,
                             bytes);
    }
}

static void unpack(RnnRing *ring, uint32_t *items, int words, RnnRange chunks, long slot_words)
{
    const RnnPlan *plan = ring->plan;
    for (int slot = 0; slot < plan->ranks; slot++)
        ring->taken[(plan->rank + slot) % plan->ranks] = slot * slot_words;
    for (int chunk = chunks.begin; chunk < chunks.end; chunk++)
        for (int word = 0; word < words; word++)
            items[chunk * words + word] = ring->slots[ring->taken[plan->owners[chunk]]++];
}

void rnn_ring_share(RnnRing *ring, void *items, int words, RnnRange chunks)
{
    if (ring->plan->ranks == 1)
        return;
    long slot_words = divide_up(chunks.end - chunks.begin, ring->plan->ranks) * words;
    pack(ring, items, words, chunks);
    circulate(ring, slot_words);
    unpack(ring, items, words, chunks, slot_words);
}
