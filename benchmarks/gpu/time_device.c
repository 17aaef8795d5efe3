// Times the network and the memories on a device, beside one core of the processor. Every kernel
// runs, so BPAR_DEVICE_PROFILE=1 gives the time of each, and then leaves out the processor.
//
//     time_device cuda|opencl [small]
//
// The targets are those for an H100, and are not shown at the small sizes.
#include "common/hash.h"
#include "common/memory.h"
#include "gpu/command.h"
#include "sdm/device/device.h"
#include "sdm/experiment/workload.h"
#include "sdm/memory/memory.h"

#include <bpar/job.h>
#include <bpar/rnn.h>

#include <stdio.h>

enum { ROUNDS = 3, LEARNED = 1000, FORECAST = 72, CALL_VECTORS = 8192, LONE_CALLS = 30 };
enum { CHANNELS = 4, INPUTS = CHANNELS + 2 };

static bool is_small, is_profiled;

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

// `times` are the processor's and the device's. A target of 0 is none.
static void report(const char *name, const char *unit, const double *times, double target)
{
    printf("%-42s %10.4g %10.4g %-2s %8.2fx", name, times[0], times[1], unit, times[0] / times[1]);
    if (target > 0 && !is_small)
        printf("  under %g: %s", target, times[1] < target ? "met" : "MISSED");
    putchar('\n');
    fflush(stdout);
}

// ---- The network ----

// The paper's cycle, from making the network to the forecast.
static double time_cycle(const bpar_rnn_design *design, const int16_t *past, const int16_t *future)
{
    g_autoptr(GError) error = NULL;
    g_autofree int16_t *guesses = g_new(int16_t, (size_t)design->series *FORECAST *CHANNELS);
    double start = now();
    g_autoptr(bpar_rnn) rnn = bpar_rnn_new(design, &error);
    if (!rnn || !bpar_rnn_learn(rnn, &(bpar_rnn_ticks){LEARNED, past, NULL, NULL}, &error) ||
        !bpar_rnn_forecast(rnn, &(bpar_rnn_ticks){FORECAST, future, guesses, NULL}, &error))
        bpar_fatal("%s", error->message);
    return now() - start;
}

static int16_t *codes_new(const bpar_rnn_design *design, long ticks, bool are_known)
{
    long count = design->series * ticks * INPUTS;
    int16_t *codes = g_new(int16_t, count);
    for (long k = 0; k < count; k++) {
        long input = k % INPUTS, noise = input < CHANNELS ? (long)(hash_add(k, 0) % 5) : 0;
        codes[k] = (int16_t)(input < CHANNELS && !are_known
                                 ? BPAR_RNN_UNKNOWN
                                 : (k / INPUTS + noise) % design->inputs[input].codes);
    }
    return codes;
}

static void time_network(bpar_device device, int fields, int series, bool keeps_all, double target)
{
    static const bpar_rnn_input inputs[INPUTS] = {{10, 3}, {10, 3}, {10, 3},
                                                  {10, 3}, {48, 1}, {24, 1}};
    bpar_rnn_design design = bpar_rnn_defaults(CHANNELS, INPUTS - CHANNELS, inputs);
    design.fields = fields;
    design.columns = MIN(fields, 5);
    design.series = series;
    design.forget_every = 336;
    design.keeps_all_synapses = keeps_all;
    g_autofree int16_t *past = codes_new(&design, LEARNED, true);
    g_autofree int16_t *future = codes_new(&design, FORECAST, false);
    double times[2] = {INFINITY, INFINITY};
    for (int turn = is_profiled; turn < (is_profiled ? 2 : 2 * ROUNDS); turn++) {
        design.device = turn % 2 ? device : BPAR_CPU;
        times[turn % 2] = fmin(times[turn % 2], time_cycle(&design, past, future));
    }
    g_autofree char *name = g_strdup_printf("cycle, %d series of %d neurons%s", series,
                                            fields * design.field_width * design.field_height,
                                            keeps_all ? ", all" : "");
    report(name, "s", times, target);
}

// ---- The memories ----

typedef enum { WRITE, RAW_READ, READ, LONE_READ, COSAMP_READ, OPERATIONS } Operation;

static bpar_sdm *memory_on(bpar_device device, const bpar_sdm_parameters *parameters)
{
    bpar_sdm_error error;
    bpar_sdm *memory = bpar_sdm_new(parameters, 0, &error);
    if (!memory || !bpar_sdm_use_device(memory, device, &error))
        bpar_fatal("%s", error.message);
    return memory;
}

static double time_call(bpar_sdm *memory, Operation operation, bpar_sdm_vectors vectors)
{
    static bpar_sdm_recall recalls[CALL_VECTORS];
    static long active[CALL_VECTORS];
    g_autofree void *results = ZEROED_NEW(float, vectors.count *bpar_sdm_facts_of(memory).sums);
    bpar_sdm_options options = {operation == COSAMP_READ ? BPAR_SDM_COSAMP : 0, false, true};
    bpar_sdm_error error;
    double start = now();
    if (!bpar_sdm_set_options(memory, &options, &error) ||
        !(operation == WRITE ? bpar_sdm_write_batch(memory, &vectors, NULL, NULL, active, &error)
          : operation == RAW_READ
              ? bpar_sdm_read_raw_batch(memory, &vectors, results, NULL, &error)
              : bpar_sdm_read_batch(memory, &vectors, recalls, results, &error)))
        bpar_fatal("%s", error.message);
    return now() - start;
}

// Microseconds a vector, over all calls but the first. Reads have one 1 cleared.
static double time_calls(bpar_sdm *memory, Operation operation, long calls, long vectors)
{
    g_autoptr(Workload) workload = workload_new(bpar_sdm_parameters_of(memory), 0, 1);
    double seconds = 0;
    for (long call = 0; call <= calls; call++) {
        Role role = operation == WRITE ? CUE_EXACT : CUE_CLEARED;
        double first = (double)(call * vectors);
        double taken =
            time_call(memory, operation, workload_draw(workload, role, first, 1, vectors));
        seconds += call > 0 ? taken : 0;
    }
    return seconds * 1e6 / (double)(calls * vectors);
}

static void time_memory(bpar_device device, const char *design, bpar_sdm_parameters parameters,
                        long writing_calls, long vectors)
{
    static const char *const names[] = {"write", "raw read", "decoded read", "lone read",
                                        "read by CoSaMP"};
    static const double targets[OPERATIONS] = {[WRITE] = 0.2, [READ] = 2};
    bool is_compressed = parameters.design == BPAR_SDM_CS;
    int operations = is_compressed ? OPERATIONS : COSAMP_READ;
    double times[OPERATIONS][2] = {0};
    for (int side = is_profiled; side < 2; side++) {
        bpar_sdm *memory = memory_on(side ? device : BPAR_CPU, &parameters);
        for (int i = 0; i < operations; i++)
            if (i != LONE_READ)
                times[i][side] =
                    time_calls(memory, i, i == WRITE ? writing_calls : ROUNDS, vectors);
            else if (!is_profiled)
                times[i][side] = time_calls(memory, i, LONE_CALLS, 1);
        bpar_sdm_close(memory);
    }
    for (int i = 0; i < operations; i++) {
        g_autofree char *name =
            g_strdup_printf("%s, %ld cells: %s", design, parameters.cells, names[i]);
        report(name, "us", times[i], is_compressed ? targets[i] : 0);
    }
}

// ---- The scan against the memory's bandwidth ----

// Bytes a second, read and written, of a copy within the device.
static double measure_bandwidth(bpar_device device, size_t bytes)
{
    GpuBuffer from = {0}, to = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(Gpu) gpu = gpu_new(device, sdm_device_program(), &error);
    double best = INFINITY;
    for (int round = 0; gpu && !error && round < 3 * ROUNDS; round++) {
        gpu_put_zeros(gpu, &from, bytes);
        gpu_reserve(gpu, &to, bytes);
        gpu_wait(gpu, NULL);
        double start = now();
        gpu_copy(gpu, &to, &from, bytes);
        gpu_wait(gpu, &error);
        best = fmin(best, now() - start);
    }
    if (error)
        bpar_fatal("%s", error->message);
    return 2 * (double)bytes / best;
}

// One query, from the host's call to its return. It must read the planes at its ones.
static void time_scan(bpar_device device, long cells)
{
    enum { LENGTH = 1000, ONES = LENGTH / 2 };
    uint32_t positions[ONES];
    for (int i = 0; i < ONES; i++)
        positions[i] = 2 * i + hash_add(i, 0) % 2;
    Batch query = {1, (const uint32_t[]){0, ONES}, positions};
    bpar_sdm *memory =
        memory_on(device, &(bpar_sdm_parameters){BPAR_SDM_KANERVA, LENGTH, .cells = cells});
    g_autoptr(GError) error = NULL;
    double best = INFINITY, bytes = (double)cells * ONES / 8;
    for (int round = 0; round < 3 * ROUNDS; round++) {
        double start = now();
        if (!memory->backend->activate(memory->backend, &query, &error))
            bpar_fatal("%s", error->message);
        best = fmin(best, now() - start);
    }
    bpar_sdm_close(memory);
    double bandwidth = measure_bandwidth(device, 2 * (size_t)bytes),
           share = bytes / best / bandwidth;
    printf("scan of %ld cells: %.4g GB/s, %.0f%% of a copy's %.4g GB/s%s\n", cells,
           bytes / best / 1e9, 100 * share, bandwidth / 1e9,
           is_small       ? ""
           : share >= 0.7 ? "  70%: met"
                          : "  70%: MISSED");
}

int main(int count, char **words)
{
    bpar_device device;
    g_autoptr(GError) error = NULL;
    if (!device_parse(words[1], &device, &error))
        return error_report(error);
    if (device == BPAR_CPU)
        bpar_fatal("usage: time_device cuda|opencl [small]");
    is_small = count > 2;
    is_profiled = g_strcmp0(g_getenv("BPAR_DEVICE_PROFILE"), "1") == 0;
    long shrink = is_small ? 128 : 1;
    printf("%-42s %10s %10s    %9s\n", "", "one core", words[1], "speed-up");
    time_network(device, is_small ? 2 : 15, 1, true, 0.1);
    time_network(device, 8, 1, false, 0);
    time_network(device, 8, (int)(512 / shrink), false, 0);
    bpar_sdm_parameters compressed = {BPAR_SDM_CS, 600, 16, 128, .cells = 60000000 / shrink};
    bpar_sdm_parameters kanerva = {BPAR_SDM_KANERVA, 1000, .cells = 1000000 / shrink};
    bpar_sdm_parameters jaeckel = {BPAR_SDM_JAECKEL, 1000, .cells = 1000000 / shrink};
    time_memory(device, "CS-SDM", compressed, is_small ? 16 : 244, is_small ? 128 : CALL_VECTORS);
    time_memory(device, "Kanerva", kanerva, ROUNDS, is_small ? 32 : 256);
    time_memory(device, "Jaeckel", jaeckel, ROUNDS, is_small ? 32 : 256);
    time_scan(device, 16000000 / shrink);
    return 0;
}
