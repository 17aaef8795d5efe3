#include "onnx/operators.h"

static const Operator standard[] = {
    {"Add", lower_arithmetic, 2, ADD},
    {"BatchNormalization", lower_batch_normalization, 5, 0},
    {"Cast", lower_cast, 1, 0},
    {"Clip", lower_clip, 1, 0},
    {"Concat", lower_concat, 1, 0},
    {"Constant", lower_constant, 0, 0},
    {"Div", lower_arithmetic, 2, DIVIDE},
    {"Dropout", lower_identity, 1, 0},
    {"Elu", lower_activation, 1, ACTIVATION_ELU},
    {"Exp", lower_activation, 1, ACTIVATION_EXP},
    {"Flatten", lower_flatten, 1, 0},
    {"Gather", lower_gather, 2, 0},
    {"Gelu", lower_activation, 1, ACTIVATION_GELU},
    {"Gemm", lower_gemm, 2, 0},
    {"Identity", lower_identity, 1, 0},
    {"LeakyRelu", lower_activation, 1, ACTIVATION_LEAKY_RELU},
    {"LogSoftmax", lower_softmax, 1, READOUT_LOG_SOFTMAX},
    {"MatMul", lower_matmul, 2, 0},
    {"Mul", lower_arithmetic, 2, MULTIPLY},
    {"Neg", lower_unary, 1, NEGATIVE},
    {"Reciprocal", lower_unary, 1, RECIPROCAL},
    {"Relu", lower_relu, 1, 0},
    {"Reshape", lower_reshape, 1, 0},
    {"Selu", lower_selu, 1, 0},
    {"Shape", lower_shape, 1, 0},
    {"Sigmoid", lower_activation, 1, ACTIVATION_SIGMOID},
    {"Slice", lower_slice, 1, 0},
    {"Softmax", lower_softmax, 1, READOUT_SOFTMAX},
    {"Softplus", lower_activation, 1, ACTIVATION_SOFTPLUS},
    {"Sqrt", lower_unary, 1, SQUARE_ROOT},
    {"Squeeze", lower_squeeze, 1, 0},
    {"Sub", lower_arithmetic, 2, SUBTRACT},
    {"Tanh", lower_activation, 1, ACTIVATION_TANH},
    {"Transpose", lower_transpose, 1, 0},
    {"Unsqueeze", lower_unsqueeze, 1, 0},
    {0},
};

// What scikit-learn's exporter puts before and after a perceptron.
static const Operator machine_learning[] = {
    {"Scaler", lower_scaler, 1, 0},
    {"ZipMap", lower_identity, 1, 0},
    {0},
};

const Operator *operator_find(const Onnx__NodeProto *proto)
{
    const char *domain = or_empty(proto->domain);
    bool is_standard = !*domain || g_str_equal(domain, "ai.onnx");
    if (!is_standard && !g_str_equal(domain, "ai.onnx.ml"))
        return NULL;
    for (const Operator *known = is_standard ? standard : machine_learning; known->name; known++)
        if (g_strcmp0(known->name, proto->op_type) == 0)
            return known;
    return NULL;
}
