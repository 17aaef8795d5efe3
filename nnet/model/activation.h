// What a neuron does with its weighted sum.
#pragma once

#include <math.h>
#include <stdbool.h>

typedef enum {
    ACTIVATION_CLIP, // also the identity and ReLU
    ACTIVATION_LEAKY_RELU,
    ACTIVATION_ELU,
    ACTIVATION_SIGMOID,
    ACTIVATION_TANH,
    ACTIVATION_EXP,
    ACTIVATION_SOFTPLUS,
    ACTIVATION_GELU,
    ACTIVATION_GELU_BY_TANH,
} ActivationKind;

typedef struct {
    ActivationKind kind;
    float low, high; // infinite, but for a clip
    float alpha;     // scales the negative side of a leaky ReLU or an ELU
} Activation;

static inline Activation activation_of(ActivationKind kind)
{
    return (Activation){.kind = kind, .low = -INFINITY, .high = INFINITY};
}

static inline Activation activation_clip(float low, float high)
{
    return (Activation){.kind = ACTIVATION_CLIP, .low = low, .high = high};
}

// The definition, which the vector kernels follow within rounding.
double activation_apply(const Activation *activation, double x);
