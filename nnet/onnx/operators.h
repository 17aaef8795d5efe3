// The ONNX operators that can be lowered.
#pragma once

#include "onnx/node.h"

typedef struct {
    const char *name;
    Lowering *lower;
    int required_inputs, variant;
} Operator;

// NULL if the node's operator is not supported.
const Operator *operator_find(const Onnx__NodeProto *proto);

// ---- arithmetic.c ----

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE } Arithmetic;
typedef enum { NEGATIVE, RECIPROCAL, SQUARE_ROOT } Unary;

// Broadcasts. Only sums and differences may have neurons on both sides.
Value *combine(Network *network, Arithmetic arithmetic, const Value *left, const Value *right,
               GError **error);
Lowering lower_arithmetic, lower_unary, lower_activation, lower_relu, lower_selu, lower_clip;
Lowering lower_batch_normalization, lower_scaler;

// ---- products.c ----

Lowering lower_matmul, lower_gemm;

// ---- softmax.c ----

Lowering lower_softmax;
// Turns a value's pending softmax, if it has one, into neurons.
void expand_readout(Network *network, Value *value);

// ---- shapes.c ----

Lowering lower_identity, lower_cast, lower_constant, lower_shape, lower_flatten, lower_reshape;
Lowering lower_squeeze, lower_unsqueeze, lower_transpose;

// ---- selections.c ----

Lowering lower_concat, lower_gather, lower_slice;
