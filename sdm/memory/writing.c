// Rank 0 checks a whole batch, then broadcasts it in parcels. Every rank adds to its own cells.
#include "sdm/memory/writing.h"

#include "common/memory.h"
#include "sdm/memory/storage.h"

#include <string.h>

enum { PARCEL_VECTORS = 8192, PARCEL_POSITIONS = 1 << 20 };

// Times the most ones of a value, or the cells of a reading, this still fits in 63 bits.
static const uint64_t MOST_WEIGHT = (uint64_t)1 << 40;

typedef struct {
    const bpar_sdm_vectors *addresses, *values;
    const uint32_t *weights;
} Writes;

static bool check_weights(Memory *memory, const Writes *writes, GError **error)
{
    uint64_t total = memory->history.weight;
    for (long i = 0; i < writes->addresses->count; i++) {
        uint32_t weight = writes->weights ? writes->weights[i] : 1;
        if (weight == 0 || (total += weight) > MOST_WEIGHT) {
            memory->culprit = i;
            return fail(error, "%s",
                        weight ? "a memory's weights may add up to 2^40 at most"
                               : "a weight must be 1 or more");
        }
    }
    return true;
}

static bool check_writes(Memory *memory, const Writes *writes, GError **error)
{
    const Geometry *geometry = &memory->model.geometry;
    Limits address = {"addresses", geometry->fewest_address_ones, geometry->most_address_ones};
    Limits value = {"values", geometry->is_compressed, geometry->most_ones};
    if (!memory->is_writable)
        return fail(error, "the memory was opened without BPAR_SDM_WRITABLE");
    if (!writes->values)
        address = (Limits){"vectors", address.fewest_ones, MIN(address.most_ones, value.most_ones)};
    if (!sdm_check_vectors(memory, writes->addresses, address, error))
        return false;
    memory->is_culprit_a_value =
        writes->values && !sdm_check_vectors(memory, writes->values, value, error);
    if (memory->is_culprit_a_value)
        return false;
    if (writes->values && writes->values->count != writes->addresses->count)
        return fail(error, "there are %ld values for %ld addresses", writes->values->count,
                    writes->addresses->count);
    return check_weights(memory, writes, error);
}

static int parcel_count(const Writes *writes, long first)
{
    const long *addresses = writes->addresses->starts + first;
    const long *values = writes->values ? writes->values->starts + first : addresses;
    long count = MIN(PARCEL_VECTORS, writes->addresses->count - first);
    while (count > 1 && addresses[count] - *addresses + values[count] - *values > PARCEL_POSITIONS)
        count /= 2;
    return (int)count;
}

static void remember(History *history, const Parcel *parcel)
{
    for (int i = 0; i < parcel->addresses.count; i++) {
        List address = batch_list(&parcel->addresses, i), value = batch_list(&parcel->values, i);
        uint32_t ones = value.count;
        history->foreign_writes += address.count != value.count ||
                                   (address.items != value.items &&
                                    memcmp(address.items, value.items, ones * sizeof ones) != 0);
        history->weight += parcel->weights ? parcel->weights[i] : 1;
        history->fewest_ones = history->writes++ ? MIN(history->fewest_ones, ones) : ones;
        history->most_ones = MAX(history->most_ones, ones);
    }
}

// The CPU's back end, which alone is routed, cannot fail to write.
static void apply_routed(Memory *memory, const Parcel *parcel, uint32_t *active)
{
    Backend *backend = memory->backend;
    Dealer *dealer = &memory->dealer;
    for (int first = 0; first < parcel->addresses.count; first += dealer->count) {
        sdm_dealer_divide(dealer, MIN(sdm_memory_step(memory), parcel->addresses.count - first));
        Batch own = batch_slice(&parcel->addresses, first + dealer->own.first, dealer->own.count);
        Batch cells = sdm_memory_request(memory, &own);
        Batch values = batch_slice(&parcel->values, first, dealer->count);
        sdm_cpu_select(backend, &cells);
        backend->write(backend, &values, parcel->weights ? parcel->weights + first : NULL,
                       active + first, NULL);
    }
}

// Leaves the numbers of active cells in rank 0's memory->counts.
static bool write_parcel(Memory *memory, GError **error)
{
    sdm_group_share_array(&memory->group, memory->parcel);
    Parcel parcel = sdm_parcel_view(ARRAY_ITEMS(memory->parcel, uint32_t));
    int count = parcel.addresses.count;
    uint32_t *counts = ARRAY_ITEMS(g_array_set_size(memory->counts, count), uint32_t);
    if (is_routed(memory))
        apply_routed(memory, &parcel, counts);
    else if (!sdm_group_agree(&memory->group, sdm_memory_apply(memory, &parcel, counts, error),
                              error))
        return false;
    sdm_group_add_up(&memory->group, counts, count);
    remember(&memory->history, &parcel);
    sdm_storage_record(memory, count);
    return true;
}

static void report_counts(Memory *memory, long first, long *active)
{
    const uint32_t *counts = ARRAY_ITEMS(memory->counts, uint32_t);
    for (long i = 0; i < memory->counts->len; i++)
        if (active)
            active[first + i] = counts[i];
        else if (counts[i] == 0 && memory->culprit < 0)
            memory->culprit = first + i;
}

bool sdm_write(Memory *memory, const bpar_sdm_vectors *addresses, const bpar_sdm_vectors *values,
               const uint32_t *weights, long *active, GError **error)
{
    const Group *group = &memory->group;
    Writes writes = {addresses, values, weights};
    bool leads = is_root(memory);
    if (!sdm_group_agree(group, !leads || check_writes(memory, &writes, error), error))
        return false;
    long count = leads ? addresses->count : 0;
    sdm_group_share(group, &count, sizeof count);
    for (long first = 0; first < count; first += memory->counts->len) {
        if (leads)
            sdm_parcel_pack(memory->parcel, addresses, values, weights, first,
                            parcel_count(&writes, first));
        if (!write_parcel(memory, error))
            return false;
        if (leads)
            report_counts(memory, first, active);
    }
    bool are_placed = memory->culprit < 0 ||
                      fail(error, "the address activates no cell, so its value is not stored");
    return sdm_group_agree(group, are_placed, error);
}
