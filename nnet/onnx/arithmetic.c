// Operators that work cell by cell. Most fold into the layer before them.
#include "onnx/operators.h"

#include <string.h>

// ---- Broadcasting ----

// The operand's size along an axis of the result.
static long aligned_size(const Value *operand, int axes, int axis)
{
    int own = axis - (axes - operand->shape.axes);
    return own < 0 ? 1 : operand->shape.size[own];
}

static int aligned_batch_axis(const Value *operand, int axes)
{
    return operand->batch_axis == NO_AXIS ? NO_AXIS
                                          : operand->batch_axis + axes - operand->shape.axes;
}

// Along the batch, the other operand must be the same batch or one value for all of it.
static bool keeps_rows_apart(const Value *operand, const Value *other, int axes)
{
    int axis = aligned_batch_axis(operand, axes);
    if (axis == NO_AXIS)
        return true;
    if (other->batch_axis == NO_AXIS)
        return aligned_size(other, axes, axis) == 1;
    return aligned_batch_axis(other, axes) == axis &&
           aligned_size(other, axes, axis) == aligned_size(operand, axes, axis);
}

// Gives a value with the result's shape and no cells.
static Value *broadcast_shape(const Value *left, const Value *right, GError **error)
{
    Shape shape = {.axes = MAX(left->shape.axes, right->shape.axes)};
    if (!keeps_rows_apart(left, right, shape.axes) || !keeps_rows_apart(right, left, shape.axes))
        return refuse_mixing(error);
    for (int axis = 0; axis < shape.axes; axis++) {
        long a = aligned_size(left, shape.axes, axis), b = aligned_size(right, shape.axes, axis);
        if (a != b && a != 1 && b != 1) {
            g_autofree char *first = shape_text(&left->shape), *second = shape_text(&right->shape);
            return refuse(error, "the shapes %s and %s do not match", first, second);
        }
        shape.size[axis] = a == 1 ? b : a;
    }
    Value model = {.is_constant = left->is_constant && right->is_constant};
    model.batch_axis =
        MAX(aligned_batch_axis(left, shape.axes), aligned_batch_axis(right, shape.axes));
    return value_like(&model, shape, NULL);
}

static Value *broadcast(const Value *value, const Shape *shape)
{
    Value *result = value_like(value, *shape, cells_broadcast(value->cells, &value->shape, shape));
    result->open = value_count(result) == value_count(value) ? value->open : NULL;
    return result;
}

// ---- Arithmetic ----

static void fold(Arithmetic arithmetic, float *left, const float *right, long count)
{
    for (long i = 0; i < count; i++)
        left[i] = arithmetic == ADD        ? left[i] + right[i]
                  : arithmetic == SUBTRACT ? left[i] - right[i]
                  : arithmetic == MULTIPLY ? left[i] * right[i]
                                           : left[i] / right[i];
}

static void scale_neuron(Layer *layer, int index, float factor)
{
    Connections row = layer_connections(layer, index);
    float *weights = layer->weights + (row.weights - layer->weights);
    for (int k = 0; k < row.count; k++)
        weights[k] *= factor;
    layer->bias[index] *= factor;
}

static void adjust_layer(Layer *layer, Arithmetic arithmetic, const float *numbers,
                         bool numbers_come_first)
{
    for (int i = 0; i < layer->count; i++) {
        if (arithmetic == MULTIPLY || arithmetic == DIVIDE) {
            scale_neuron(layer, i, arithmetic == MULTIPLY ? numbers[i] : 1 / numbers[i]);
            continue;
        }
        layer->bias[i] += arithmetic == ADD ? numbers[i] : -numbers[i];
        if (arithmetic == SUBTRACT && numbers_come_first)
            scale_neuron(layer, i, -1);
    }
}

static Layer *combine_in_layer(Network *network, Arithmetic arithmetic, const Value *left,
                               const Value *right)
{
    if (!left->is_constant && !right->is_constant)
        return add_sum_layer(network, (int)value_count(left), left->neurons, right->neurons,
                             arithmetic == ADD ? 1 : -1);
    Layer *layer = value_open_layer(left->is_constant ? right : left, network);
    adjust_layer(layer, arithmetic, (left->is_constant ? left : right)->numbers, left->is_constant);
    return layer;
}

Value *combine(Network *network, Arithmetic arithmetic, const Value *left, const Value *right,
               GError **error)
{
    if (!right->is_constant &&
        (arithmetic == DIVIDE || (arithmetic == MULTIPLY && !left->is_constant)))
        return refuse(error, "neurons can be multiplied or divided only by constants");
    g_autoptr(Value) model = broadcast_shape(left, right, error);
    if (!model || !check_room(network, &model->shape, model->is_constant, error))
        return NULL;
    g_autoptr(Value) first = broadcast(left, &model->shape);
    g_autoptr(Value) second = broadcast(right, &model->shape);
    if (model->is_constant) {
        fold(arithmetic, first->numbers, second->numbers, value_count(first));
        return g_steal_pointer(&first);
    }
    Layer *layer = combine_in_layer(network, arithmetic, first, second);
    // A factor that is not finite shows in the bias too, even one of 0.
    return check_finite(layer->bias, layer->count, error) ? value_of_layer(layer, model) : NULL;
}

Value *lower_arithmetic(const Node *node, GError **error)
{
    const Value *left = node->inputs[0], *right = node->inputs[1];
    long last_axes = left->shape.axes - right->shape.axes;
    if (node_integer(node, "axis", last_axes) != last_axes)
        return refuse(error,
                      "broadcasting along a chosen axis, as before opset 7, is not supported");
    return combine(node->network, node->variant, left, right, error);
}

Value *lower_unary(const Node *node, GError **error)
{
    const Value *input = node->inputs[0];
    g_autoptr(Value) unit = value_scalar(node->variant == NEGATIVE ? -1 : 1);
    if (node->variant != SQUARE_ROOT)
        return combine(node->network, node->variant == NEGATIVE ? MULTIPLY : DIVIDE, unit, input,
                       error);
    if (!input->is_constant)
        return refuse(error, "it is supported only on constants");
    Value *result = value_reshaped(input, input->shape, NO_AXIS);
    for (long i = 0; i < value_count(result); i++)
        result->numbers[i] = sqrtf(result->numbers[i]);
    return result;
}

// ---- Normalisation ----

// (input - mean) * factor + shift, where a NULL term is left out.
static Value *normalise(const Node *node, const Value *mean, const Value *factor,
                        const Value *shift, GError **error)
{
    const Value *input = node->inputs[0], *terms[] = {mean, factor, shift};
    const Arithmetic steps[] = {SUBTRACT, MULTIPLY, ADD};
    Value *result = value_reshaped(input, input->shape, input->batch_axis);
    for (size_t i = 0; result && i < G_N_ELEMENTS(terms); i++)
        if (terms[i]) {
            g_autoptr(Value) before = result;
            result = combine(node->network, steps[i], before, terms[i], error);
        }
    return result;
}

Value *lower_scaler(const Node *node, GError **error)
{
    g_autoptr(Value) offset = NULL, scale = NULL;
    if (!node_list(node, "offset", -1, &offset, error) ||
        !node_list(node, "scale", -1, &scale, error))
        return NULL;
    return normalise(node, offset, scale, NULL, error);
}

Value *lower_batch_normalization(const Node *node, GError **error)
{
    const Shape *shape = &node->inputs[0]->shape;
    if (shape->axes < 2 || node_integer(node, "training_mode", 0))
        return refuse(error, "it needs a batch of rows, and a model exported for inference");
    Shape channels = {.axes = shape->axes - 1};
    for (int axis = 0; axis < channels.axes; axis++)
        channels.size[axis] = axis == 0 ? shape->size[1] : 1;
    for (int i = 1; i < 5; i++)
        if (!node->inputs[i]->is_constant || value_count(node->inputs[i]) != shape->size[1])
            return refuse(error, "its statistics must be %ld constants each", shape->size[1]);
    g_autoptr(Value) factor = value_reshaped(node->inputs[1], channels, NO_AXIS);
    g_autoptr(Value) shift = value_reshaped(node->inputs[2], channels, NO_AXIS);
    g_autoptr(Value) mean = value_reshaped(node->inputs[3], channels, NO_AXIS);
    float epsilon = node_float(node, "epsilon", 1e-5f);
    for (long i = 0; i < shape->size[1]; i++)
        factor->numbers[i] /= sqrtf(node->inputs[4]->numbers[i] + epsilon);
    return normalise(node, mean, factor, shift, error);
}

// ---- Activations ----

static Value *activate(const Node *node, Activation activation)
{
    const Value *input = node->inputs[0];
    if (input->is_constant) {
        Value *result = value_reshaped(input, input->shape, NO_AXIS);
        for (long i = 0; i < value_count(result); i++)
            result->numbers[i] = (float)activation_apply(&activation, result->numbers[i]);
        return result;
    }
    Layer *layer = value_open_layer(input, node->network);
    layer->activation = activation;
    return value_of_neurons(layer->first, input->shape, input->batch_axis);
}

Value *lower_activation(const Node *node, G_GNUC_UNUSED GError **error)
{
    Activation activation = activation_of(node->variant);
    const Onnx__AttributeProto *approximate = node_attribute(node, "approximate");
    if (approximate && approximate->s.len == 4 && memcmp(approximate->s.data, "tanh", 4) == 0)
        activation.kind = ACTIVATION_GELU_BY_TANH;
    activation.alpha = node_float(node, "alpha", activation.kind == ACTIVATION_ELU ? 1 : 0.01f);
    return activate(node, activation);
}

Value *lower_relu(const Node *node, G_GNUC_UNUSED GError **error)
{
    return activate(node, activation_clip(0, INFINITY));
}

Value *lower_selu(const Node *node, GError **error)
{
    Activation elu = activation_of(ACTIVATION_ELU);
    elu.alpha = node_float(node, "alpha", 1.67326319f);
    g_autoptr(Value) unscaled = activate(node, elu);
    g_autoptr(Value) gamma = value_scalar(node_float(node, "gamma", 1.05070102f));
    return combine(node->network, MULTIPLY, unscaled, gamma, error);
}

Value *lower_clip(const Node *node, GError **error)
{
    g_autoptr(Value) low = NULL, high = NULL;
    if (!node_list(node, "min", 1, &low, error) || !node_list(node, "max", 2, &high, error))
        return NULL;
    if ((low && value_count(low) != 1) || (high && value_count(high) != 1))
        return refuse(error, "its bounds must be single numbers");
    return activate(node, activation_clip(low ? low->numbers[0] : -INFINITY,
                                          high ? high->numbers[0] : INFINITY));
}
