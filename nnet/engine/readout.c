#include "engine/readout.h"

static void subtract_greatest(float *values, int count)
{
    float greatest = values[0];
    for (int i = 1; i < count; i++)
        greatest = MAX(values[i], greatest);
    for (int i = 0; i < count; i++)
        values[i] -= greatest;
}

static double sum_of(const float *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

void readout_apply(Readout readout, const Kernels *kernels, float *values, long count)
{
    if (readout.kind == READOUT_PLAIN)
        return;
    bool takes_log = readout.kind == READOUT_LOG_SOFTMAX;
    for (long first = 0; first < count; first += readout.width)
        subtract_greatest(values + first, readout.width);
    g_autofree float *copy = takes_log ? g_memdup2(values, count * sizeof(float)) : NULL;
    float *powers = takes_log ? copy : values;
    Activation exponential = activation_of(ACTIVATION_EXP);
    kernels->activate(&exponential, powers, count);
    for (long first = 0; first < count; first += readout.width) {
        double sum = sum_of(powers + first, readout.width);
        double factor = takes_log ? 1 : 1 / sum, shift = takes_log ? log(sum) : 0;
        for (long i = first; i < first + readout.width; i++)
            values[i] = (float)(values[i] * factor - shift);
    }
}
