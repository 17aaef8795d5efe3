// What an ONNX tensor stands for while its graph is lowered.
#pragma once

#include "common/tensor.h"
#include "model/network.h"

enum { NO_AXIS = -1 };

typedef struct {
    Shape shape;    // of one sample's part of the tensor
    int batch_axis; // along which the samples follow each other, or NO_AXIS
    bool is_constant;
    union {
        void *cells;
        float *numbers; // a constant's; NaN stands for the size of the batch
        int *neurons;
    };
    // Set if the cells are just this layer's sums, which nothing else reads, so that an operator
    // may change the layer and need not add one.
    Layer *open;
    Readout readout; // a softmax still to be taken, which costs no neurons if it comes last
} Value;

void value_free(Value *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Value, value_free)

// These three take over the cells.
Value *value_constant(Shape shape, float *numbers);
Value *value_scalar(float number);
Value *value_like(const Value *model, Shape shape, void *cells);

// The neurons from `first` on.
Value *value_of_neurons(int first, Shape shape, int batch_axis);
// The layer's neurons, in the shape of `model`, and open.
Value *value_of_layer(Layer *layer, const Value *model);
// The same cells in the same order.
Value *value_reshaped(const Value *value, Shape shape, int batch_axis);
Value *value_transposed(const Value *value, const int *order);
Value *value_with_axes_swapped(const Value *value, int first, int second);

static inline long value_count(const Value *value)
{
    return shape_elements(&value->shape);
}

// Adds a layer whose neuron i is first[i] + sign * second[i]. `second` may be NULL.
Layer *add_sum_layer(Network *network, int count, const int *first, const int *second, float sign);
// A layer that computes the value, and that the caller may change: its open one, or a new one.
Layer *value_open_layer(const Value *value, Network *network);
