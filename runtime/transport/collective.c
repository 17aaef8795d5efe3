#include <bpar/collective.h>

#include "base/allocate.h"
#include "base/fatal.h"
#include "base/integers.h"
#include "stats/counters.h"
#include "transport/lateness.h"
#include "transport/world.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { EVERY_RANK = -1 };

static void count_part(bool sends, long bytes)
{
    if (sends && bpar_world.ranks > 1)
        bpar_count_message(bytes);
}

void bpar_barrier(void)
{
    bpar_check_rank(__func__, 0);
    BPAR_DURING(BPAR_WAITING, "barrier");
    MPI_Barrier(bpar_world.communicator);
}

void bpar_broadcast(int root, void *data, long bytes)
{
    bpar_check_rank(__func__, root);
    bpar_check_size(__func__, bytes);
    for (long done = 0; done < bytes; done += bpar_world.message_limit) {
        int count = (int)bpar_min(bytes - done, bpar_world.message_limit);
        BPAR_DURING(BPAR_TRANSFERRING, "broadcast");
        long start = bpar_call_start();
        MPI_Bcast((char *)data + done, count, MPI_BYTE, root, bpar_world.communicator);
        bpar_note_collective_lateness(start, count);
        count_part(bpar_world.rank == root, count);
    }
}

static bool fit_one_message(long bytes_each)
{
    return bytes_each <= bpar_world.message_limit / bpar_world.ranks;
}

static void gather_in_turn(int root, const void *own, long bytes, char *all)
{
    if (bpar_world.rank != root) {
        bpar_send_tagged(root, BPAR_TAG_COMBINE, own, bytes);
        return;
    }
    memcpy(all + root * bytes, own, bytes);
    for (int peer = 0; peer < bpar_world.ranks; peer++)
        if (peer != root)
            bpar_receive_tagged(peer, BPAR_TAG_COMBINE, all + peer * bytes, bytes);
}

void bpar_gather(int root, const void *own, long bytes, void *all)
{
    bpar_check_rank(__func__, root);
    bpar_check_size(__func__, bytes);
    if (!fit_one_message(bytes)) {
        gather_in_turn(root, own, bytes, all);
        return;
    }
    BPAR_DURING(BPAR_TRANSFERRING, "gather");
    long start = bpar_call_start();
    MPI_Gather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, root, bpar_world.communicator);
    bpar_note_collective_lateness(start, bytes * bpar_world.ranks);
    count_part(bpar_world.rank != root, bytes);
}

void bpar_all_gather(const void *own, long bytes, void *all)
{
    bpar_check_size(__func__, bytes);
    if (!fit_one_message(bytes)) {
        memcpy((char *)all + bpar_world.rank * bytes, own, bytes);
        for (int root = 0; root < bpar_world.ranks; root++)
            bpar_broadcast(root, (char *)all + root * bytes, bytes);
        return;
    }
    BPAR_DURING(BPAR_TRANSFERRING, "all-gather");
    long start = bpar_call_start();
    MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, bpar_world.communicator);
    bpar_note_collective_lateness(start, bytes * bpar_world.ranks);
    count_part(true, bytes);
}

static MPI_Op mpi_operator(bpar_operator operation)
{
    const MPI_Op operators[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR, MPI_BXOR};
    return operators[operation];
}

static bool compares(bpar_operator operation)
{
    return operation == BPAR_MIN || operation == BPAR_MAX;
}

// Arithmetic is unsigned, where overflow is defined. Comparisons are signed: see flip_top_bits.
static MPI_Datatype mpi_type(bpar_type type, bpar_operator operation)
{
    if (type == BPAR_INT32 || type == BPAR_UINT32)
        return compares(operation) ? MPI_INT32_T : MPI_UINT32_T;
    if (type == BPAR_INT64 || type == BPAR_UINT64)
        return compares(operation) ? MPI_INT64_T : MPI_UINT64_T;
    return type == BPAR_FLOAT ? MPI_FLOAT : MPI_DOUBLE;
}

// Turns unsigned order into signed order, and back. MPICH 4.0 compares unsigned values as signed.
static void flip_top_bits(void *values, long count, bpar_type type)
{
    for (long i = 0; type == BPAR_UINT32 && i < count; i++)
        ((uint32_t *)values)[i] ^= UINT32_C(1) << 31;
    for (long i = 0; type == BPAR_UINT64 && i < count; i++)
        ((uint64_t *)values)[i] ^= UINT64_C(1) << 63;
}

static void reduce_part(int root, void *values, int count, MPI_Datatype type, MPI_Op operation)
{
    if (root == EVERY_RANK)
        MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, bpar_world.communicator);
    else if (root == bpar_world.rank)
        MPI_Reduce(MPI_IN_PLACE, values, count, type, operation, root, bpar_world.communicator);
    else
        MPI_Reduce(values, NULL, count, type, operation, root, bpar_world.communicator);
}

static void reduce(int root, char *values, long count, bpar_type type, bpar_operator operation)
{
    BPAR_REQUIRE(type <= BPAR_DOUBLE && operation <= BPAR_XOR, "unknown reduction");
    BPAR_REQUIRE(type < BPAR_FLOAT || operation < BPAR_AND, "a bitwise reduction needs integers");
    MPI_Datatype element = mpi_type(type, operation);
    int size;
    MPI_Type_size(element, &size);
    long limit = bpar_world.message_limit / size, flipped = compares(operation) ? count : 0;
    flip_top_bits(values, flipped, type);
    for (long done = 0; done < count; done += limit) {
        long part = bpar_min(count - done, limit);
        BPAR_DURING(BPAR_TRANSFERRING, "reduce");
        long start = bpar_call_start();
        reduce_part(root, values + done * size, (int)part, element, mpi_operator(operation));
        bpar_note_collective_lateness(start, part * size);
        count_part(root != bpar_world.rank, part * size);
    }
    flip_top_bits(values, flipped, type);
}

void bpar_reduce(int root, void *values, long count, bpar_type type, bpar_operator operation)
{
    bpar_check_rank(__func__, root);
    bpar_check_size(__func__, count);
    reduce(root, values, count, type, operation);
}

void bpar_all_reduce(void *values, long count, bpar_type type, bpar_operator operation)
{
    bpar_check_size(__func__, count);
    reduce(EVERY_RANK, values, count, type, operation);
}

void bpar_all_combine(void *value, long bytes, bpar_combiner *combine, void *context)
{
    bpar_check_size(__func__, bytes);
    int rank = bpar_world.rank;
    void *later = bpar_allocate(1, bytes);
    // A binomial tree keeps each subtree's ranks consecutive.
    for (int bit = 1; !(rank & bit) && bit < bpar_world.ranks - rank; bit *= 2) {
        bpar_receive_tagged(rank + bit, BPAR_TAG_COMBINE, later, bytes);
        combine(value, later, context);
    }
    free(later);
    if (rank > 0)
        bpar_send_tagged(rank & (rank - 1), BPAR_TAG_COMBINE, value, bytes);
    bpar_broadcast(0, value, bytes);
}
