#include "sdm/model/parcel.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum { HEAD_WORDS = 2 };

static int compare_positions(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void sdm_sort_positions(uint32_t *positions, long count)
{
    enum { FEW = 64 };
    bool ascends = true;
    for (long i = 1; i < count; i++)
        ascends &= positions[i - 1] < positions[i];
    if (!ascends && count > FEW)
        qsort(positions, count, sizeof *positions, compare_positions);
    for (long i = 1; !ascends && count <= FEW && i < count; i++) {
        uint32_t position = positions[i];
        long place = i;
        for (; place > 0 && positions[place - 1] > position; place--)
            positions[place] = positions[place - 1];
        positions[place] = position;
    }
}

static void pack_batch(GArray *words, const bpar_sdm_vectors *vectors, long first, int count)
{
    const long *starts = vectors->starts + first;
    guint old = words->len, ones = (guint)(starts[count] - starts[0]);
    g_array_set_size(words, old + count + 1 + ones);
    uint32_t *own_starts = ARRAY_ITEMS(words, uint32_t) + old, *positions = own_starts + count + 1;
    for (int i = 0; i <= count; i++)
        own_starts[i] = (uint32_t)(starts[i] - starts[0]);
    if (ones > 0)
        memcpy(positions, vectors->positions + starts[0], ones * sizeof *positions);
    for (int i = 0; i < count; i++)
        sdm_sort_positions(positions + own_starts[i], starts[i + 1] - starts[i]);
}

void sdm_parcel_pack(GArray *words, const bpar_sdm_vectors *addresses,
                     const bpar_sdm_vectors *values, const uint32_t *weights, long first, int count)
{
    uint32_t head[HEAD_WORDS] = {count,
                                 (values ? PARCEL_VALUES : 0) | (weights ? PARCEL_WEIGHTS : 0)};
    g_array_append_vals(g_array_set_size(words, 0), head, HEAD_WORDS);
    pack_batch(words, addresses, first, count);
    if (values)
        pack_batch(words, values, first, count);
    if (weights)
        g_array_append_vals(words, weights + first, count);
}

static Batch view_batch(const uint32_t **words, int count)
{
    Batch batch = {count, *words, *words + count + 1};
    *words = batch.items + batch.starts[count];
    return batch;
}

Parcel sdm_parcel_view(const uint32_t *words)
{
    const uint32_t *rest = words + HEAD_WORDS;
    Parcel parcel = {.addresses = view_batch(&rest, (int)words[0])};
    parcel.values = words[1] & PARCEL_VALUES ? view_batch(&rest, (int)words[0]) : parcel.addresses;
    parcel.weights = words[1] & PARCEL_WEIGHTS ? rest : NULL;
    return parcel;
}

static bool skip_sound_batch(const uint32_t **words, const uint32_t *end, uint32_t count,
                             uint32_t most_ones, uint32_t length)
{
    const uint32_t *starts = *words;
    if (end - starts <= count || starts[0] != 0 || end - starts - count - 1 < starts[count])
        return false;
    const uint32_t *positions = view_batch(words, (int)count).items;
    for (uint32_t i = 0; i < count; i++) {
        if (starts[i + 1] > starts[count] || starts[i + 1] - starts[i] > most_ones)
            return false;
        for (uint32_t k = starts[i]; k < starts[i + 1]; k++)
            if (positions[k] >= length || (k > starts[i] && positions[k] <= positions[k - 1]))
                return false;
    }
    return true;
}

bool sdm_parcel_is_sound(const Geometry *geometry, const uint32_t *words, size_t size)
{
    if (size < HEAD_WORDS || words[0] > INT32_MAX)
        return false;
    const uint32_t *rest = words + HEAD_WORDS, *end = words + size;
    bool has_values = words[1] & PARCEL_VALUES;
    int most = MIN(geometry->most_address_ones, has_values ? INT_MAX : geometry->most_ones);
    return skip_sound_batch(&rest, end, words[0], most, geometry->length) &&
           (!has_values ||
            skip_sound_batch(&rest, end, words[0], geometry->most_ones, geometry->length)) &&
           end - rest == (words[1] & PARCEL_WEIGHTS ? words[0] : 0);
}
