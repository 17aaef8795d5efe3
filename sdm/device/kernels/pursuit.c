// CoSaMP. sdm/decode/cosamp.c explains each step, under the same name.
#include "sdm/device/kernels/decoding.h"

typedef struct {
    int length, padded_length, rows, padded_rows, ones, widest;
    GLOBAL const int8_t *by_row;
    GLOBAL const int8_t *by_column;
    GLOBAL float *estimate;
    GLOBAL float *residual;
    GLOBAL float *proxy;
    GLOBAL float *coefficients;
    GLOBAL float *fitted;
    GLOBAL float *kept; // the coefficients of the pruned support
    GLOBAL float *gram;
    GLOBAL uint32_t *support;
    GLOBAL uint32_t *order;
} Pursuit;

static inline void find_largest(GLOBAL const float *values, int count, int wanted,
                                GLOBAL uint32_t *indices)
{
    for (int i = 0; wanted > 0 && i < count; i++) {
        float value = values[i];
        int place = MIN(i, wanted);
        for (; place > 0 && values[indices[place - 1]] < value; place--)
            if (place < wanted)
                indices[place] = indices[place - 1];
        if (place < wanted)
            indices[place] = i;
    }
}

static inline GLOBAL const int8_t *support_column(const Pursuit *pursuit, int index)
{
    return pursuit->by_column + pursuit->support[index] * pursuit->padded_rows;
}

static inline void widen_support(const Pursuit *pursuit, int old_size, int size)
{
    FOR_ALL(position, pursuit->length)
    {
        float proxy = 0;
        for (int row = 0; row < pursuit->rows; row++)
            proxy += pursuit->residual[row] *
                     (float)pursuit->by_row[row * pursuit->padded_length + position];
        pursuit->proxy[position] = proxy;
        pursuit->coefficients[position] = 0;
    }
    synchronise();
    if (leads()) {
        for (int i = 0; i < old_size; i++)
            pursuit->proxy[pursuit->support[i]] = -INFINITY;
        find_largest(pursuit->proxy, pursuit->length, size - old_size, pursuit->support + old_size);
    }
    synchronise();
}

// An entry of the upper triangle of the normal equations, whose last column is the right-hand side.
static inline float normal_entry(const Pursuit *pursuit, int size, int i, int j)
{
    GLOBAL const int8_t *own = support_column(pursuit, i);
    if (j == size) {
        float side = 0;
        for (int row = 0; row < pursuit->rows; row++)
            side += (float)own[row] * pursuit->estimate[FIRST_SUM + row];
        return side;
    }
    GLOBAL const uint32_t *other = (GLOBAL const uint32_t *)support_column(pursuit, j);
    int product = 0;
    for (int quad = 0; quad < pursuit->padded_rows / 4; quad++)
        for (int k = 0; k < 4; k++)
            product += byte_of(((GLOBAL const uint32_t *)own)[quad], k) * byte_of(other[quad], k);
    return (float)product + (i == j ? RIDGE : 0);
}

// A lane keeps to its columns of the equations.
static inline void eliminate(const Pursuit *pursuit, int size)
{
    int stride = size + 1;
    FOR_ALL(j, stride)
    for (int i = 0; i <= MIN(j, size - 1); i++)
        pursuit->gram[i * stride + j] = normal_entry(pursuit, size, i, j);
    synchronise();
    int k = 0;
    do {
        GLOBAL const float *pivot = pursuit->gram + k * stride;
        FOR_ALL(j, stride)
        for (int i = k + 1; i <= MIN(j, size - 1); i++)
            pursuit->gram[i * stride + j] -= pivot[i] / fmaxf(pivot[k], RIDGE) * pivot[j];
        synchronise();
    } while (++k < size);
}

static inline void substitute(const Pursuit *pursuit, int size)
{
    for (int i = size - 1; i >= 0; i--) {
        GLOBAL const float *equation = pursuit->gram + i * (size + 1);
        float rest = equation[size];
        for (int j = i + 1; j < size; j++)
            rest -= equation[j] * pursuit->fitted[j];
        pursuit->fitted[i] = rest / fmaxf(equation[i], RIDGE);
    }
}

// Returns whether the old support all stayed.
static inline bool prune_support(const Pursuit *pursuit, int old_size, int size)
{
    bool is_same = old_size == pursuit->ones;
    find_largest(pursuit->fitted, size, pursuit->ones, pursuit->order);
    for (int i = 0; i < pursuit->ones; i++) {
        uint32_t index = pursuit->order[i], position = pursuit->support[index];
        is_same &= (int)index < old_size;
        pursuit->kept[i] = pursuit->coefficients[position] = pursuit->fitted[index];
        pursuit->order[i] = position;
    }
    for (int i = 0; i < pursuit->ones; i++)
        pursuit->support[i] = pursuit->order[i];
    return is_same;
}

static inline void update_residual(const Pursuit *pursuit, int size)
{
    FOR_ALL(row, pursuit->rows)
    {
        float rest = pursuit->estimate[FIRST_SUM + row];
        for (int i = 0; i < size; i++)
            rest -= pursuit->kept[i] * (float)support_column(pursuit, i)[row];
        pursuit->residual[row] = rest;
    }
    synchronise();
}

// Leaves the ones in the support, and returns how many they are.
static inline int pick_ones(const Pursuit *pursuit, int fewest)
{
    int ones = pursuit->ones;
    float threshold = amplitude_of(pursuit->estimate) / 2;
    find_largest(pursuit->coefficients, pursuit->length, ones, pursuit->support);
    while (ones > fewest && pursuit->coefficients[pursuit->support[ones - 1]] <= threshold)
        ones--;
    return ones;
}

static inline void lay_out_pursuit(Pursuit *pursuit, const DecoderShape *shape, GLOBAL float *rest)
{
    pursuit->length = shape->memory.length;
    pursuit->padded_length = shape->memory.padded_length;
    pursuit->rows = shape->memory.sums;
    pursuit->padded_rows = shape->memory.counters - FIRST_SUM;
    pursuit->ones = shape->most_written;
    int widest = pursuit->widest = widest_support(pursuit->ones, pursuit->rows, pursuit->length);
    pursuit->estimate = take_words(&rest, shape->memory.counters);
    pursuit->residual = take_words(&rest, pursuit->rows);
    pursuit->proxy = take_words(&rest, pursuit->length);
    pursuit->coefficients = take_words(&rest, pursuit->length);
    pursuit->fitted = take_words(&rest, widest);
    pursuit->kept = take_words(&rest, widest);
    pursuit->support = (GLOBAL uint32_t *)take_words(&rest, widest);
    pursuit->order = (GLOBAL uint32_t *)take_words(&rest, widest);
    pursuit->gram = take_words(&rest, widest * (widest + 1));
}

KERNEL(NARROW_LANES) sdm_pursue(DECODER_PARAMETERS)
{
    GROUP_VARIABLE int is_going, ones;
    GLOBAL const int64_t *reading = own_reading(&shape, readings);
    Pursuit pursuit;
    pursuit.by_row = by_row;
    pursuit.by_column = by_column;
    lay_out_pursuit(&pursuit, &shape, workspaces + (int64_t)this_group() * shape.workspace);
    estimate_total(reading, shape.memory.counters, TOTAL_MEAN, pursuit.estimate);
    bool is_written = reading[TALLY_WRITTEN] > 0 && pursuit.ones > 0;
    synchronise();
    update_residual(&pursuit, 0);
    int turn = 0;
    do {
        int old_size = turn > 0 ? pursuit.ones : 0;
        int size = MIN(old_size + 2 * pursuit.ones, pursuit.widest);
        widen_support(&pursuit, old_size, size);
        eliminate(&pursuit, size);
        if (leads()) {
            substitute(&pursuit, size);
            is_going = !prune_support(&pursuit, old_size, size) && is_written &&
                       pursuit.ones < pursuit.length;
        }
        synchronise();
        update_residual(&pursuit, pursuit.ones);
    } while (++turn < PURSUIT_ROUNDS && is_going);
    if (leads())
        ones = is_written ? pick_ones(&pursuit, shape.fewest_written) : 0;
    synchronise();
    Ones picked = {pursuit.support, ones};
    give_answer(&shape, picked, guesses, positions);
    (void)cues;
}
