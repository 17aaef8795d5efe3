#include "engine/shard.h"

#include "common/memory.h"

#include <bpar/bpar.h>

#include <stddef.h>

Shard *shard_new(int stage_count)
{
    Shard *shard = g_new0(Shard, 1);
    shard->stage_count = stage_count;
    shard->stages = ZEROED_NEW(Stage, stage_count);
    shard->output_slots = ARRAY_NEW(int);
    for (Stage *stage = shard->stages; stage < shard->stages + stage_count; stage++) {
        stage->bundles = ARRAY_NEW(Bundle);
        stage->sources = ARRAY_NEW(int);
        stage->bias = ARRAY_NEW(float);
        stage->sends = ARRAY_NEW(Route);
        stage->receives = ARRAY_NEW(Route);
        stage->sent_slots = ARRAY_NEW(int);
    }
    return shard;
}

#define STAGE_ARRAYS(stage)                                                                        \
    {(stage)->bundles, (stage)->sources,  (stage)->bias,                                           \
     (stage)->sends,   (stage)->receives, (stage)->sent_slots}

void shard_free(Shard *shard)
{
    for (Stage *stage = shard->stages; stage < shard->stages + shard->stage_count; stage++) {
        GArray *arrays[] = STAGE_ARRAYS(stage);
        for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
            g_array_unref(arrays[i]);
        g_free(stage->weights);
    }
    g_array_unref(shard->output_slots);
    g_free(shard->stages);
    g_free(shard);
}

// ---- Moving ----

// One walk serves both ends: at the receiver, each size has arrived before it is used.
typedef void Mover(int peer, void *data, long bytes);

static void move_array(Mover *move, int peer, GArray *array)
{
    guint length = array->len;
    move(peer, &length, sizeof length);
    g_array_set_size(array, length);
    if (length > 0)
        move(peer, array->data, (long)length * g_array_get_element_size(array));
}

static void move_stage(Mover *move, int peer, Stage *stage)
{
    move(peer, stage, offsetof(Stage, weights));
    if (!stage->weights)
        stage->weights = ALIGNED_NEW(float, stage->weight_count);
    move(peer, stage->weights, stage->weight_count * (long)sizeof(float));
    GArray *arrays[] = STAGE_ARRAYS(stage);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        move_array(move, peer, arrays[i]);
}

static Shard *move_shard(Mover *move, int peer, Shard *shard)
{
    Shard head = shard ? *shard : (Shard){0};
    move(peer, &head, offsetof(Shard, stages));
    if (!shard)
        shard = shard_new(head.stage_count);
    shard->slot_count = head.slot_count;
    shard->readout = head.readout;
    for (int i = 0; i < shard->stage_count; i++)
        move_stage(move, peer, &shard->stages[i]);
    move_array(move, peer, shard->output_slots);
    return shard;
}

static void send_bytes(int peer, void *data, long bytes)
{
    bpar_send(peer, data, bytes);
}

void shard_send(Shard *shard, int peer)
{
    move_shard(send_bytes, peer, shard);
}

Shard *shard_receive(int peer)
{
    return move_shard(bpar_receive, peer, NULL);
}

Shard *shard_broadcast(Shard *shard)
{
    return move_shard(bpar_broadcast, 0, shard);
}
