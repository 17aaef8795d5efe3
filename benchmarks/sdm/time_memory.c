// Times a memory through the C API, on all ranks, and prints microseconds a vector as JSON.
//
//     time_memory DESIGN LENGTH ONES ROWS MASK_BITS RADIUS CELLS STORED READS
//
// DESIGN counts from 0. "write" is the mean over the whole filling, page faults included. Reads are
// of stored vectors with one 1 cleared, and no cue is used twice. A stream is one pass over as many
// bytes as Kanerva's addresses have.
#include "common/memory.h"
#include "sdm/experiment/workload.h"

#include <bpar/bpar.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 8192, ROUNDS = 4 };

typedef enum { WRITE, RAW_READ, READ } Operation;

typedef struct {
    bpar_sdm *memory;
    Workload *workload;
    long *active;
    float *raw;
    bpar_sdm_recall *recalls;
    uint32_t *positions;
    long next_cue, reads, found;
} Bench;

static double now(void)
{
    bpar_barrier();
    return (double)g_get_monotonic_time();
}

static void call(Bench *bench, Operation operation, const bpar_sdm_vectors *vectors)
{
    bpar_sdm_error error;
    bpar_sdm *memory = bench->memory;
    bool is_done =
        operation == WRITE
            ? bpar_sdm_write_batch(memory, vectors, NULL, NULL, bench->active, &error)
        : operation == RAW_READ
            ? bpar_sdm_read_raw_batch(memory, vectors, bench->raw, bench->active, &error)
            : bpar_sdm_read_batch(memory, vectors, bench->recalls, bench->positions, &error);
    if (!is_done)
        bpar_fatal("%s", error.message);
    for (long i = 0; operation == READ && i < vectors->count; i++, bench->reads++)
        bench->found += bench->recalls[i].is_found;
}

// `batch` vectors go into each call.
static double time_calls(Bench *bench, Operation operation, long first, long count, long batch)
{
    double time = 0;
    for (long done = 0; done < count; done += CHUNK) {
        bpar_sdm_vectors all =
            workload_draw(bench->workload, operation == WRITE ? CUE_EXACT : CUE_CLEARED,
                          (double)(first + done), 1, MIN(CHUNK, count - done));
        double start = now();
        for (long i = 0; i < all.count; i += batch)
            call(bench, operation,
                 &(bpar_sdm_vectors){MIN(batch, all.count - i), all.starts + i, all.positions});
        time += now() - start;
    }
    return time / (double)count;
}

static double best_read(Bench *bench, Operation operation, long count, long batch)
{
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++, bench->next_cue += count)
        best = fmin(best, time_calls(bench, operation, bench->next_cue, count, batch));
    return best;
}

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static uint64_t
add_words(const uint64_t *words, long count)
{
    enum { STREAMS = 4 }; // one alone leaves bandwidth unused
    uint64_t sum = 0;
    for (long i = 0, part = count / STREAMS; i < part; i++)
        for (int stream = 0; stream < STREAMS; stream++)
            sum += words[stream * part + i];
    return sum;
}

static void report(const char *name, double value)
{
    if (bpar_rank() == 0)
        printf("\"%s\": %.4f, ", name, value);
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// The bandwidth of a shared machine wanders, so the two take turns.
static void time_beside_stream(Bench *bench, long bytes, long turns)
{
    g_autofree uint64_t *words = memset(aligned_new(bytes), 1, bytes);
    g_autofree double *streams = ZEROED_NEW(double, 2 * turns);
    double *reads = streams + turns;
    for (long turn = 0; turn < turns; turn++) {
        double start = now();
        *(volatile uint64_t *)words = add_words(words, bytes / (long)sizeof *words);
        streams[turn] = now() - start;
        reads[turn] = time_calls(bench, READ, turn, 1, 1);
    }
    qsort(streams, turns, sizeof *streams, compare_times);
    qsort(reads, turns, sizeof *reads, compare_times);
    report("median stream", streams[turns / 2]);
    report("median single read", reads[turns / 2]);
}

static void measure(Bench *bench, long stored, long reads)
{
    const bpar_sdm_parameters *parameters = bpar_sdm_parameters_of(bench->memory);
    long singles = reads / 8;
    if (bpar_rank() == 0)
        putchar('{');
    report("write", time_calls(bench, WRITE, 0, stored - singles, CHUNK));
    report("single write", time_calls(bench, WRITE, stored - singles, singles, 1));
    report("raw read", best_read(bench, RAW_READ, reads, CHUNK));
    report("single raw read", best_read(bench, RAW_READ, singles, 1));
    if (parameters->design == BPAR_SDM_KANERVA)
        time_beside_stream(bench, parameters->cells * parameters->length / 8 / bpar_ranks(),
                           reads / 2);
    report("read", best_read(bench, READ, reads, CHUNK));
    report("single read", best_read(bench, READ, singles, 1));
    if (bpar_rank() == 0)
        printf("\"found\": %.5f}\n", (double)bench->found / (double)bench->reads);
}

int main(int count, char **words)
{
    enum { DESIGN = 1, LENGTH, ONES, ROWS, MASK_BITS, RADIUS, CELLS, STORED, READS, WORDS };
    bpar_init();
    long given[WORDS] = {0};
    for (int i = 1; count == WORDS && i < WORDS; i++)
        given[i] = g_ascii_strtoll(words[i], NULL, 10);
    if (given[READS] < 8 || given[STORED] < 9 * given[READS])
        bpar_fatal("usage: time_memory DESIGN LENGTH ONES ROWS MASK_BITS RADIUS CELLS STORED READS,"
                   " with 8 <= READS <= STORED / 9");
    bpar_sdm_parameters parameters = {
        given[DESIGN],         (int)given[LENGTH], (int)given[ONES],     (int)given[ROWS],
        (int)given[MASK_BITS], (int)given[RADIUS], .cells = given[CELLS]};
    bpar_sdm_error error;
    bpar_sdm *memory = bpar_sdm_new(&parameters, BPAR_SDM_ALL_RANKS, &error);
    if (!memory)
        bpar_fatal("%s", error.message);
    bpar_sdm_facts facts = bpar_sdm_facts_of(memory);
    g_autoptr(Workload) workload = workload_new(&parameters, 0, 1);
    g_autofree long *active = ZEROED_NEW(long, CHUNK);
    g_autofree float *raw = ZEROED_NEW(float, (size_t)CHUNK *facts.sums);
    g_autofree bpar_sdm_recall *recalls = ZEROED_NEW(bpar_sdm_recall, CHUNK);
    g_autofree uint32_t *positions = ZEROED_NEW(uint32_t, (size_t)CHUNK *facts.most_ones);
    measure(&(Bench){memory, workload, active, raw, recalls, .positions = positions}, given[STORED],
            given[READS]);
    bpar_sdm_close(memory);
    bpar_finalize();
    return 0;
}
