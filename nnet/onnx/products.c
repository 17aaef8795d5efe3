// Matrix products, of which one factor is the weights.
#include "onnx/operators.h"

#include "common/memory.h"

#include <string.h>

// A factor, which counts with its last two axes swapped if it is transposed.
typedef struct {
    const Value *value;
    bool is_transposed;
} Factor;

static Value *factor_value(Factor factor)
{
    const Value *value = factor.value;
    if (factor.is_transposed && value->shape.axes >= 2)
        return value_with_axes_swapped(value, value->shape.axes - 2, value->shape.axes - 1);
    return value_reshaped(value, value->shape, value->batch_axis);
}

// Each of several rows of `signals` has a copy of the weights, [width][depth].
static void connect_rows(Layer *layer, const int *signals, const float *weights, long width,
                         long depth)
{
    layer_make_sparse(layer, layer->count * depth);
    for (long i = 0; i < layer->count; i++) {
        memcpy(layer->sources + i * depth, signals + i / width * depth, depth * sizeof(int));
        memcpy(layer->weights + i * depth, weights + i % width * depth, depth * sizeof(float));
        layer->starts[i + 1] = (i + 1) * depth;
    }
}

// Sums along the last axis of both. May take the cells of either.
static Value *add_product_layer(Network *network, Value *signals, Value *weights, GError **error)
{
    Value model = {.shape = signals->shape, .batch_axis = signals->batch_axis};
    int last = signals->shape.axes - 1;
    long depth = signals->shape.size[last], width = value_count(weights) / depth;
    model.shape.size[last] = width;
    model.shape.axes -= weights->shape.axes == 1;
    if (!check_room(network, &model.shape, false, error) ||
        !check_finite(weights->numbers, value_count(weights), error))
        return NULL;
    if (value_count(&model) * depth > G_MAXINT)
        return refuse(error, "a layer has more than %d connections", G_MAXINT);
    Layer *layer = network_add_layer(network, (int)value_count(&model));
    if (layer->count > width) {
        connect_rows(layer, signals->neurons, weights->numbers, width, depth);
    } else {
        layer->fan_in = (int)depth;
        layer->sources = g_steal_pointer(&signals->neurons);
        layer->weights = g_steal_pointer(&weights->numbers);
        layer_drop_zeros(layer);
    }
    return value_of_layer(layer, &model);
}

// signals x weights, where the signals may be constant too.
static Value *apply_weights(Network *network, Factor signal_factor, Factor weight_factor,
                            GError **error)
{
    g_autoptr(Value) signals = factor_value(signal_factor);
    g_autoptr(Value) weights =
        factor_value((Factor){weight_factor.value, !weight_factor.is_transposed});
    if (signals->shape.axes < 1 || weights->shape.axes < 1 || weights->shape.axes > 2)
        return refuse(error, "the weights must be a matrix or a vector, and the input no scalar");
    if (signals->batch_axis == signals->shape.axes - 1)
        return refuse_mixing(error);
    long given = signals->shape.size[signals->shape.axes - 1];
    long taken = weights->shape.size[weights->shape.axes - 1];
    if (given != taken) {
        g_autofree char *shape = shape_text(&weight_factor.value->shape);
        return refuse(error, "weights of shape %s take %ld values, and are given %ld", shape, taken,
                      given);
    }
    if (!check_room(network, &signals->shape, false, error))
        return NULL;
    if (signals->is_constant) {
        g_autoptr(Value) numbers = signals;
        signals = value_of_layer(value_open_layer(numbers, network), numbers);
    }
    return add_product_layer(network, signals, weights, error);
}

static Value *multiply(const Node *node, Factor left, Factor right, GError **error)
{
    if (right.value->is_constant)
        return apply_weights(node->network, left, right, error);
    if (!left.value->is_constant)
        return refuse(error,
                      "neither factor is constant; if \"%s\" holds weights, give them with "
                      "--tensor %s=FILE",
                      node->proto->input[1], node->proto->input[1]);
    // W x is the transpose of x' W'.
    g_autoptr(Value) product =
        apply_weights(node->network, (Factor){right.value, !right.is_transposed},
                      (Factor){left.value, !left.is_transposed}, error);
    bool are_matrices = left.value->shape.axes == 2 && right.value->shape.axes >= 2;
    return product ? factor_value((Factor){product, are_matrices}) : NULL;
}

Value *lower_matmul(const Node *node, GError **error)
{
    return multiply(node, (Factor){node->inputs[0], false}, (Factor){node->inputs[1], false},
                    error);
}

static Value *scaled(Network *network, const Value *value, float factor, GError **error)
{
    g_autoptr(Value) number = value_scalar(factor);
    return factor == 1 ? value_reshaped(value, value->shape, value->batch_axis)
                       : combine(network, MULTIPLY, value, number, error);
}

Value *lower_gemm(const Node *node, GError **error)
{
    Factor left = {node->inputs[0], node_integer(node, "transA", 0) != 0};
    Factor right = {node->inputs[1], node_integer(node, "transB", 0) != 0};
    if (left.value->shape.axes != 2 || right.value->shape.axes != 2)
        return refuse(error, "its factors must have 2 axes, and have %d and %d",
                      left.value->shape.axes, right.value->shape.axes);
    g_autoptr(Value) product = multiply(node, left, right, error);
    g_autoptr(Value) first =
        product ? scaled(node->network, product, node_float(node, "alpha", 1), error) : NULL;
    if (!first || !node_input(node, 2))
        return g_steal_pointer(&first);
    g_autoptr(Value) second =
        scaled(node->network, node->inputs[2], node_float(node, "beta", 1), error);
    return second ? combine(node->network, ADD, first, second, error) : NULL;
}
