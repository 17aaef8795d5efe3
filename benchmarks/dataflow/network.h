// The network and the samples of samples/dataflow/stream.dfl, for the peers. All count from 1.
#pragma once

#include "../../dataflow/language/arithmetic.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    long width, layers, samples;
    double *weights;
} Network;

static inline double *weight_of(const Network *network, long layer, long neuron, long input)
{
    const long width = network->width;
    return &network->weights[((layer - 2) * width + input - 1) * width + neuron - 1];
}

static inline double bias_of(long layer, long neuron)
{
    return dfl_fraction(layer * 65536 + neuron) / 8;
}

static inline double input_of(long sample, long input)
{
    return dfl_fraction(-(sample * 65536 + input));
}

// The arguments are WIDTH LAYERS SAMPLES.
static inline Network network_from(int argc, char **argv)
{
    if (argc != 4)
        abort();
    const long width = strtol(argv[1], NULL, 10), layers = strtol(argv[2], NULL, 10);
    Network network = {width, layers, strtol(argv[3], NULL, 10),
                       (double *)calloc(layers * width * width, sizeof(double))};
    for (long l = 2; l <= layers; l++)
        for (long j = 1; j <= width; j++)
            for (long i = 1; i <= width; i++)
                *weight_of(&network, l, j, i) =
                    (dfl_fraction((l * 65536 + j) * 65536 + i) - 0.5) * sqrt(24.0 / (double)width);
    return network;
}

static inline void print_outputs(const Network *network, long sample, const double *outputs)
{
    for (long j = 1; j <= network->width; j++)
        printf("%ld,%ld,%.17g\n", sample, j, outputs[j - 1]);
}
