#include "sdm/experiment/workload.h"

#include "common/memory.h"
#include "sdm/model/parcel.h"
#include "sdm/model/random.h"

#include <math.h>
#include <string.h>

// Apart from the memory's own streams.
enum { STREAM_ADDRESSES = 100, STREAM_DAMAGE = 200, ROLES = OTHER_VALUE + 1 };

struct Workload {
    int length, ones, damage;
    uint64_t seed;
    double *shares; // of the positions up to each, if they are skewed
    GArray *starts[ROLES], *positions[ROLES];
};

static double *new_shares(int length, double skew)
{
    double *shares = g_new(double, length), sum = 0;
    for (int position = 0; position < length; position++)
        shares[position] = sum += pow(position + 1, -skew);
    for (int position = 0; position < length; position++)
        shares[position] /= sum;
    return shares;
}

Workload *workload_new(const bpar_sdm_parameters *parameters, double skew, int damage)
{
    Workload *workload = g_new(Workload, 1);
    *workload = (Workload){parameters->length, parameters->ones, damage, parameters->seed,
                           .shares = skew > 0 ? new_shares(parameters->length, skew) : NULL};
    for (int role = 0; role < ROLES; role++) {
        workload->starts[role] = ARRAY_NEW(long);
        workload->positions[role] = ARRAY_NEW(uint32_t);
    }
    return workload;
}

void workload_free(Workload *workload)
{
    for (int role = 0; role < ROLES; role++) {
        g_array_unref(workload->starts[role]);
        g_array_unref(workload->positions[role]);
    }
    g_free(workload->shares);
    g_free(workload);
}

static uint32_t draw_position(const Workload *workload, uint64_t key, uint64_t index)
{
    if (!workload->shares)
        return draw_below(key, index, workload->length);
    double share = (double)(draw(key, index) >> 11) * 0x1p-53;
    uint32_t low = 0, high = workload->length - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (workload->shares[middle] > share)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// Adds positions that are not there yet, until there are `wanted`.
static void add_ones(const Workload *workload, uint64_t key, uint32_t *positions, int ones,
                     int wanted)
{
    for (uint64_t index = 0; ones < wanted; index++) {
        uint32_t position = positions[ones] = draw_position(workload, key, index);
        bool is_new = true;
        for (int i = 0; i < ones; i++)
            is_new &= positions[i] != position;
        ones += is_new;
    }
}

static int draw_vector(const Workload *workload, uint64_t key, uint32_t *positions)
{
    int ones = workload->ones;
    if (workload->shares)
        add_ones(workload, key, positions, 0, ones);
    else if (ones > 0)
        draw_subset(key, ones, workload->length, positions);
    else
        for (int position = 0; position < workload->length; position++) {
            positions[ones] = position;
            ones += (int)(draw(key, position / 64) >> position % 64 & 1);
        }
    return ones;
}

static int damage_vector(const Workload *workload, Role role, uint64_t key, uint32_t *positions,
                         int ones)
{
    int lost = MIN(workload->damage, ones);
    int gained = role == CUE_MOVED ? MIN(lost, workload->length - ones) : 0;
    add_ones(workload, draw(key, 0), positions, ones, ones + gained);
    for (int i = 0; i < lost; i++)
        positions[draw_below(key, i + 1, ones - i)] = positions[ones - i - 1];
    memmove(positions + ones - lost, positions + ones, gained * sizeof *positions);
    return ones - lost + gained;
}

bpar_sdm_vectors workload_draw(Workload *workload, Role role, double first, double stride,
                               long count)
{
    long most_ones = workload->ones ? workload->ones + workload->damage : workload->length;
    long *starts = ARRAY_ITEMS(g_array_set_size(workload->starts[role], count + 1), long);
    uint32_t *positions =
        ARRAY_ITEMS(g_array_set_size(workload->positions[role], count * most_ones + 1), uint32_t);
    uint64_t key = draw(workload->seed, STREAM_ADDRESSES + (role < CUE_UNKNOWN ? 0 : role));
    uint64_t damage_key = draw(workload->seed, STREAM_DAMAGE);
    starts[0] = 0;
    for (long i = 0; i < count; i++) {
        uint64_t number = (uint64_t)(first + (double)i * stride);
        uint32_t *own = positions + starts[i];
        int ones = draw_vector(workload, draw(key, number), own);
        if (role == CUE_CLEARED || role == CUE_MOVED)
            ones = damage_vector(workload, role, draw(damage_key, number), own, ones);
        sdm_sort_positions(own, ones);
        starts[i + 1] = starts[i] + ones;
    }
    return (bpar_sdm_vectors){count, starts, positions};
}
