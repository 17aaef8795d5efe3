// The perceptron as OpenMP tasks, one for each product, as the machine has a packet for each. Tasks
// have no keys, so each is told where its weight and its sum are. One sample runs at a time.
#include "network.h"

typedef struct {
    double total;
    long awaited;
} Neuron;

static Network network;
static Neuron *neurons;
static double *outputs;

static Neuron *neuron_at(long layer, long number)
{
    return &neurons[(layer - 2) * network.width + number - 1];
}

static void spread(long layer, long input, double signal);

static void add(long layer, long number, double product)
{
    Neuron *neuron = neuron_at(layer, number);
    long awaited;
#pragma omp atomic
    neuron->total += product;
#pragma omp atomic capture acq_rel
    awaited = --neuron->awaited;
    if (awaited)
        return;
    if (layer == network.layers)
        outputs[number - 1] = fmax(neuron->total, 0);
    else
        spread(layer + 1, number, fmax(neuron->total, 0));
}

static void spread(long layer, long input, double signal)
{
    for (long j = 1; j <= network.width; j++) {
#pragma omp task
        add(layer, j, *weight_of(&network, layer, j, input) * signal);
    }
}

static void run_sample(long sample)
{
    for (long l = 2; l <= network.layers; l++)
        for (long j = 1; j <= network.width; j++)
            *neuron_at(l, j) = (Neuron){bias_of(l, j), network.width};
#pragma omp taskgroup
    for (long i = 1; i <= network.width; i++)
        spread(2, i, input_of(sample, i));
    print_outputs(&network, sample, outputs);
}

int main(int argc, char **argv)
{
    network = network_from(argc, argv);
    neurons = calloc(network.layers * network.width, sizeof *neurons);
    outputs = calloc(network.width, sizeof *outputs);
#pragma omp parallel
#pragma omp single
    for (long sample = 1; sample <= network.samples; sample++)
        run_sample(sample);
    return 0;
}
