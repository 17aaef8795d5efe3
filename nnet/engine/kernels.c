// Compiled once for each instruction set.
//
// With many lanes, vectors run across samples and weights are broadcast. With one, vectors run
// across a bundle's neurons. In both, a wide group of neurons skips the sources that are zero.
//
// A BLAS packs the weights again in every call, and cannot fuse the activation. So the two tuned
// sets multiply dense layers themselves, and the portable set, which does not know the machine,
// leaves them to the BLAS.
#include "engine/kernels.h"

#include "common/memory.h"
#include "engine/vector.h"

#include <cblas.h>

// A register tile is REGISTER_NEURONS by REGISTER_VECTORS sums.
enum {
    REGISTER_NEURONS = 6,
    BLAS_NEURONS = 1024,
    PANEL_VECTORS = 8,
    PANEL = PANEL_VECTORS * WIDTH
};
#ifdef __AVX512F__
enum { REGISTER_VECTORS = 4, USES_BLAS = false };
#define KERNELS avx512_kernels
#define KERNELS_NAME "avx512"
#elif defined(__AVX2__)
enum { REGISTER_VECTORS = 2, USES_BLAS = false };
#define KERNELS avx2_kernels
#define KERNELS_NAME "avx2"
#else
enum { REGISTER_VECTORS = 2, USES_BLAS = true };
#define KERNELS portable_kernels
#define KERNELS_NAME "portable"
#endif

enum { PREFETCH_FLOATS = 512, PREFETCH_ROWS = 4, LINE_FLOATS = 16 };
enum { LEAST_SKIPPING_SIBLINGS = 16 }; // fewer do not repay the search for zeros

// The places, among a bundle's sources, of those that are not zero. Its siblings share them.
typedef struct {
    int count;
    int places[MOST_BUNDLE_FAN_IN + PREFETCH_ROWS];
} Signals;

// Skipping only a few sources costs more than it saves.
static bool pays_to_skip(int zeros, const Bundle *bundle)
{
    return zeros > bundle->fan_in / 16;
}

// A bundle, with its places looked up.
typedef struct {
    const Stage *stage;
    const Bundle *bundle;
    const int *sources;
    const float *weights, *bias, *tile;
    float *sums;
    long lanes;
} Task;

INLINE Task task_of(const Stage *stage, const Bundle *bundle, const Tile *tile)
{
    long lanes = tile->lanes;
    return (Task){.stage = stage,
                  .bundle = bundle,
                  .sources = ARRAY_ITEMS(stage->sources, int) + bundle->sources,
                  .weights = stage->weights + bundle->weights,
                  .bias = ARRAY_ITEMS(stage->bias, float) + bundle->first,
                  .tile = tile->slots,
                  .sums = tile->slots + (stage->first_slot + bundle->first) * lanes,
                  .lanes = lanes};
}

// What follows a sum, read once so that stores to the tile do not make it be read again.
typedef struct {
    float low, high;
    bool pauses, skips_zero_sums;
} Ending;

INLINE Ending ending_of(const Task *task)
{
    const Stage *stage = task->stage;
    return (Ending){stage->activation.low, stage->activation.high, task->bundle->pauses,
                    stage->skips_zero_sums};
}

INLINE Vector finish(Ending ending, Vector sum, Vector bias)
{
    if (ending.pauses)
        return sum;
    if (ending.skips_zero_sums)
        bias = choose(sum != 0, bias, splat(0));
    return clip(sum + bias, ending.low, ending.high);
}

// ---- Many lanes ----

// With no signals, these take every source.
INLINE void multiply_strip(const Task *task, const Signals *signals, long lane, int neurons,
                           int vectors)
{
    Vector sums[REGISTER_NEURONS][PANEL_VECTORS];
    const float *tile = task->tile + lane;
    float *out = task->sums + lane;
    long lanes = task->lanes;
    UNROLLED
    for (int i = 0; i < neurons; i++) {
        UNROLLED
        for (long v = 0; v < vectors; v++)
            sums[i][v] = task->bundle->resumes ? load(out + i * lanes + v * WIDTH) : splat(0);
    }
    for (long next = 0, count = signals ? signals->count : task->bundle->fan_in; next < count;
         next++) {
        long k = signals ? signals->places[next] : next;
        const float *values = tile + task->sources[k] * lanes,
                    *weights = task->weights + k * neurons;
        if (neurons > 1)
            __builtin_prefetch(weights + PREFETCH_FLOATS);
        UNROLLED
        for (int i = 0; i < neurons; i++) {
            UNROLLED
            for (long v = 0; v < vectors; v++)
                sums[i][v] += weights[i] * load(values + v * WIDTH);
        }
    }
    Ending ending = ending_of(task);
    UNROLLED
    for (int i = 0; i < neurons; i++) {
        UNROLLED
        for (long v = 0; v < vectors; v++)
            store(out + i * lanes + v * WIDTH, finish(ending, sums[i][v], splat(task->bias[i])));
    }
}

INLINE void multiply_lanes(const Task *task, const Signals *signals, int used, int neurons)
{
    int widest = neurons == 1 ? MIN(MOST_LANES / WIDTH, PANEL_VECTORS) : REGISTER_VECTORS, lane = 0;
    for (; lane + widest * WIDTH <= used; lane += widest * WIDTH)
        multiply_strip(task, signals, lane, neurons, widest);
    for (; widest > 2 && lane + 2 * WIDTH <= used; lane += 2 * WIDTH)
        multiply_strip(task, signals, lane, neurons, 2);
    if (lane < used)
        multiply_strip(task, signals, lane, neurons, 1);
}

static void multiply_by_blas(const Task *task, int used, float *scratch)
{
    const Bundle *bundle = task->bundle;
    for (long k = 0; k < bundle->fan_in; k++)
        memcpy(scratch + k * used, task->tile + task->sources[k] * task->lanes,
               used * sizeof(float));
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, bundle->neurons, used, bundle->fan_in, 1,
                task->weights, bundle->stride, scratch, used, bundle->resumes ? 1 : 0, task->sums,
                (int)task->lanes);
    Ending ending = ending_of(task);
    for (int i = 0; i < bundle->neurons; i++)
        for (float *sums = task->sums + i * task->lanes, *end = sums + used; sums < end;
             sums += WIDTH)
            store(sums, finish(ending, load(sums), splat(task->bias[i])));
}

// Lists the sources that are not zero in every lane, and tells whether to skip the others.
static bool find_signals_in_lanes(const Task *task, int used, Signals *signals)
{
    int count = 0;
    for (int k = 0; k < task->bundle->fan_in; k++) {
        const float *values = task->tile + task->sources[k] * task->lanes;
        Bits any = {0};
        signals->places[count] = k;
        for (int lane = 0; lane < used && values[0] == 0; lane += WIDTH)
            any |= (Bits)load(values + lane);
        count += values[0] != 0 || has_any_bit(any & INT32_MAX);
    }
    signals->count = count;
    return pays_to_skip(task->bundle->fan_in - count, task->bundle);
}

INLINE void multiply_siblings(const Stage *stage, const Bundle *first, const Tile *tile, int used,
                              const Signals *signals)
{
    for (const Bundle *bundle = first; bundle < first + first->siblings; bundle++) {
        Task task = task_of(stage, bundle, tile);
        if (USES_BLAS && bundle->neurons > REGISTER_NEURONS)
            multiply_by_blas(&task, used, tile->scratch);
        UNROLLED
        for (int neurons = 1; neurons <= REGISTER_NEURONS; neurons++)
            if (bundle->neurons == neurons)
                multiply_lanes(&task, signals, used, neurons);
    }
}

static void run_many_lanes(const Stage *stage, const Tile *tile)
{
    const Bundle *first = ARRAY_ITEMS(stage->bundles, Bundle);
    int used = (int)round_up(tile->used, WIDTH);
    Signals signals;
    for (const Bundle *end = first + stage->bundles->len; first < end; first += first->siblings) {
        Task task = task_of(stage, first, tile);
        if (!USES_BLAS && first->siblings >= LEAST_SKIPPING_SIBLINGS &&
            find_signals_in_lanes(&task, used, &signals))
            multiply_siblings(stage, first, tile, used, &signals);
        else
            multiply_siblings(stage, first, tile, used, NULL);
    }
}

// ---- One lane ----

// The sources' values in order: where they lie, if they follow each other there, or else in `room`.
static const float *gather_values(const Task *task, float *room)
{
    const int *sources = task->sources;
    int fan_in = task->bundle->fan_in, strays = 0;
    for (int k = 0; k < fan_in; k++)
        strays |= sources[k] - sources[0] - k;
    if (fan_in > 0 && !strays)
        return task->tile + sources[0];
    for (int k = 0; k < fan_in; k++)
        room[k] = task->tile[sources[k]];
    return room;
}

// False, with no list, if the zeros are too few to skip.
static bool find_signals(const float *values, const Bundle *bundle, Signals *signals)
{
    int zeros = 0;
    for (int k = 0; k < bundle->fan_in; k++)
        zeros += values[k] == 0;
    if (!pays_to_skip(zeros, bundle))
        return false;
    long count = 0;
    for (int k = 0, fan_in = bundle->fan_in; k < fan_in; k++) {
        uint32_t bits; // tested as an integer, which is quicker
        memcpy(&bits, values + k, sizeof bits);
        signals->places[count] = k;
        count += bits << 1 != 0;
    }
    memset(signals->places + count, 0, PREFETCH_ROWS * sizeof(int));
    signals->count = (int)count;
    return true;
}

INLINE void multiply_panel(const Task *task, const float *values, const Signals *signals,
                           float *out, long vectors)
{
    Vector sums[PANEL_VECTORS];
    UNROLLED
    for (long v = 0; v < vectors; v++)
        sums[v] = load(out + v * WIDTH);
    for (long next = 0, count = signals ? signals->count : task->bundle->fan_in; next < count;
         next++) {
        long k = signals ? signals->places[next] : next;
        UNROLLED
        for (long v = 0; v < vectors; v++) {
            if (signals && v * WIDTH % LINE_FLOATS == 0)
                __builtin_prefetch(task->weights +
                                   (signals->places[next + PREFETCH_ROWS] * vectors + v) * WIDTH);
            sums[v] += values[k] * load(task->weights + (k * vectors + v) * WIDTH);
        }
    }
    UNROLLED
    for (long v = 0; v < vectors; v++)
        store(out + v * WIDTH, sums[v]);
}

INLINE void run_panel(const Task *task, const float *values, const Signals *signals)
{
    float sums[PANEL] = {0};
    if (task->bundle->resumes)
        memcpy(sums, task->sums, task->bundle->neurons * sizeof(float));
    UNROLLED
    for (long vectors = 1; vectors <= PANEL_VECTORS; vectors++)
        if (task->bundle->stride == vectors * WIDTH)
            multiply_panel(task, values, signals, sums, vectors);
    memcpy(task->sums, sums, task->bundle->neurons * sizeof(float));
}

static void run_panels(const Stage *stage, const Bundle *first, const Tile *tile)
{
    Signals signals;
    Task task = task_of(stage, first, tile);
    const float *values = gather_values(&task, tile->scratch);
    bool skips = find_signals(values, first, &signals);
    for (int i = 0; i < first->siblings; i++) {
        task = task_of(stage, first + (tile->goes_backwards ? first->siblings - 1 - i : i), tile);
        if (skips)
            run_panel(&task, values, &signals);
        else
            run_panel(&task, values, NULL);
    }
}

static void run_single(const Task *task)
{
    float sums[4] = {task->bundle->resumes ? *task->sums : 0};
    int k = 0;
    for (; k + 4 <= task->bundle->fan_in; k += 4) {
        UNROLLED
        for (int i = 0; i < 4; i++)
            sums[i] += task->weights[k + i] * task->tile[task->sources[k + i]];
    }
    for (; k < task->bundle->fan_in; k++)
        sums[0] += task->weights[k] * task->tile[task->sources[k]];
    *task->sums = (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void run_one_lane(const Stage *stage, const Tile *tile)
{
    const Bundle *bundles = ARRAY_ITEMS(stage->bundles, Bundle);
    for (guint index = 0; index < stage->bundles->len;) {
        Task task = task_of(stage, bundles + index, tile);
        bool is_single = task.bundle->stride == 1;
        if (is_single)
            run_single(&task);
        else
            run_panels(stage, task.bundle, tile);
        index += is_single ? 1 : task.bundle->siblings;
    }
    const float *bias = ARRAY_ITEMS(stage->bias, float);
    float *sums = tile->slots + stage->first_slot, low = stage->activation.low,
          high = stage->activation.high;
    for (int i = 0; i < stage->neuron_count; i++) {
        float sum = sums[i] + (stage->skips_zero_sums && sums[i] == 0 ? 0 : bias[i]);
        sum = sum < low ? low : sum;
        sums[i] = sum > high ? high : sum;
    }
}

// ---- Activations ----

INLINE Vector activate_vector(const Activation *activation, Vector x)
{
    switch (activation->kind) {
    case ACTIVATION_LEAKY_RELU:
        return choose(x < 0, activation->alpha * x, x);
    case ACTIVATION_ELU:
        return choose(x < 0, activation->alpha * vector_expm1(x), x);
    case ACTIVATION_SIGMOID:
        return 1 / (1 + vector_exp(-x));
    case ACTIVATION_TANH:
        x = vector_expm1(2 * x);
        return x / (x + 2);
    case ACTIVATION_EXP:
        return vector_exp(x);
    default:
        for (int i = 0; i < WIDTH; i++)
            x[i] = (float)activation_apply(activation, x[i]);
        return x;
    }
}

static void activate(const Activation *activation, float *values, long count)
{
    const Activation copy = *activation;
    for (; count >= WIDTH; values += WIDTH, count -= WIDTH)
        store(values, activate_vector(&copy, load(values)));
    if (count == 0)
        return;
    float rest[WIDTH] = {0};
    memcpy(rest, values, count * sizeof(float));
    store(rest, activate_vector(&copy, load(rest)));
    memcpy(values, rest, count * sizeof(float));
}

static void run_stage(const Stage *stage, const Tile *tile)
{
    long lanes = tile->lanes;
    (lanes == 1 ? run_one_lane : run_many_lanes)(stage, tile);
    if (stage->activation.kind != ACTIVATION_CLIP)
        activate(&stage->activation, tile->slots + stage->first_slot * lanes,
                 stage->neuron_count * lanes);
}

// ---- Samples that are all zero ----

// Stops as soon as every lane has shown a value.
static uint64_t nonzero_lanes(const float *slots, long count, int lanes, int used)
{
    enum { SLOTS_AT_A_TIME = 32 };
    uint64_t found = 0, all = UINT64_MAX >> (64 - used);
    for (long slot = 0; lanes == 1 && slot < count && !found; slot++)
        found = slots[slot] != 0;
    for (long first = 0; lanes > 1 && first < count && found != all; first += SLOTS_AT_A_TIME)
        for (int lane = 0; lane < used; lane += WIDTH) {
            Bits any = {0};
            for (long slot = first; slot < MIN(first + SLOTS_AT_A_TIME, count); slot++)
                any |= (Bits)load(slots + slot * lanes + lane);
            for (int i = 0; i < WIDTH; i++)
                found |= (uint64_t)((any[i] & INT32_MAX) != 0) << (lane + i) & all;
        }
    return found;
}

// ---- Transposition ----

INLINE void transpose_block(float *to, long to_stride, const float *const *from, long column)
{
    Vector square[WIDTH];
    UNROLLED
    for (int i = 0; i < WIDTH; i++) {
        __builtin_prefetch(from[i] + column + PREFETCH_ROWS * LINE_FLOATS);
        square[i] = load(from[i] + column);
    }
    transpose_square(square);
    UNROLLED
    for (int i = 0; i < WIDTH; i++)
        store(to + (column + i) * to_stride, square[i]);
}

static void transpose(float *to, long to_stride, const float *from, long from_stride,
                      const int *rows, int row_count, int columns)
{
    for (int first = 0; first < row_count; first += WIDTH) {
        const float *starts[WIDTH];
        int count = MIN(row_count - first, WIDTH), done = 0;
        for (int i = 0; i < count; i++)
            starts[i] = from + (rows ? rows[first + i] : first + i) * from_stride;
        for (; count == WIDTH && done + WIDTH <= columns; done += WIDTH)
            transpose_block(to + first, to_stride, starts, done);
        for (long column = done; column < columns; column++)
            for (int i = 0; i < count; i++)
                to[column * to_stride + first + i] = starts[i][column];
    }
}

const Kernels KERNELS = {
    .name = KERNELS_NAME,
    .many_lanes = {.most_neurons = USES_BLAS ? BLAS_NEURONS : REGISTER_NEURONS,
                   .least_neurons = 1,
                   .stride_unit = 1},
    .one_lane = {.most_neurons = PANEL, .least_neurons = 3, .stride_unit = WIDTH},
    .run_stage = run_stage,
    .nonzero_lanes = nonzero_lanes,
    .activate = activate,
    .transpose = transpose,
};
