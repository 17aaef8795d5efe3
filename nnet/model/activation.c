#include "model/activation.h"

double activation_apply(const Activation *activation, double x)
{
    switch (activation->kind) {
    case ACTIVATION_CLIP:
        x = x < activation->low ? activation->low : x;
        return x > activation->high ? activation->high : x;
    case ACTIVATION_LEAKY_RELU:
        return x < 0 ? activation->alpha * x : x;
    case ACTIVATION_ELU:
        return x < 0 ? activation->alpha * expm1(x) : x;
    case ACTIVATION_SIGMOID:
        return 1 / (1 + exp(-x));
    case ACTIVATION_TANH:
        return tanh(x);
    case ACTIVATION_EXP:
        return exp(x);
    case ACTIVATION_SOFTPLUS:
        return fmax(x, 0) + log1p(exp(-fabs(x)));
    case ACTIVATION_GELU:
        return x / 2 * erfc(-x * M_SQRT1_2);
    case ACTIVATION_GELU_BY_TANH:
        return x / 2 * (1 + tanh(M_2_SQRTPI * M_SQRT1_2 * (x + 0.044715 * x * x * x)));
    }
    return x;
}
