#include "onnx/value.h"

#include "common/memory.h"

#include <string.h>

void value_free(Value *value)
{
    if (value)
        g_free(value->cells);
    g_free(value);
}

Value *value_constant(Shape shape, float *numbers)
{
    return value_like(&(Value){.batch_axis = NO_AXIS, .is_constant = true}, shape, numbers);
}

Value *value_scalar(float number)
{
    return value_constant((Shape){0}, g_memdup2(&number, sizeof number));
}

Value *value_like(const Value *model, Shape shape, void *cells)
{
    Value *value = g_new(Value, 1);
    *value = (Value){.shape = shape,
                     .batch_axis = model->batch_axis,
                     .is_constant = model->is_constant,
                     .cells = cells};
    return value;
}

Value *value_of_neurons(int first, Shape shape, int batch_axis)
{
    long count = shape_elements(&shape);
    int *neurons = ALIGNED_NEW(int, count);
    for (int i = 0; i < count; i++)
        neurons[i] = first + i;
    return value_like(&(Value){.batch_axis = batch_axis}, shape, neurons);
}

Value *value_of_layer(Layer *layer, const Value *model)
{
    Value *value = value_of_neurons(layer->first, model->shape, model->batch_axis);
    value->open = layer;
    return value;
}

Value *value_reshaped(const Value *value, Shape shape, int batch_axis)
{
    size_t bytes = value_count(value) * sizeof(float);
    Value *result = value_like(value, shape, memcpy(aligned_new(bytes), value->cells, bytes));
    result->batch_axis = batch_axis;
    result->open = value->open;
    result->readout = value->readout;
    return result;
}

Value *value_transposed(const Value *value, const int *order)
{
    Value *result =
        value_like(value, value->shape, cells_transpose(value->cells, &value->shape, order));
    for (int axis = 0; axis < value->shape.axes; axis++) {
        result->shape.size[axis] = value->shape.size[order[axis]];
        if (order[axis] == value->batch_axis)
            result->batch_axis = axis;
    }
    return result;
}

Value *value_with_axes_swapped(const Value *value, int first, int second)
{
    int order[MOST_AXES];
    for (int axis = 0; axis < MOST_AXES; axis++)
        order[axis] = axis == first ? second : axis == second ? first : axis;
    return value_transposed(value, order);
}

Layer *add_sum_layer(Network *network, int count, const int *first, const int *second, float sign)
{
    Layer *layer = network_add_layer(network, count);
    long next = 0;
    layer_make_sparse(layer, 2L * count);
    for (int i = 0; i < count; i++) {
        layer->sources[next] = first[i];
        layer->weights[next++] = 1;
        if (second) {
            layer->sources[next] = second[i];
            layer->weights[next++] = sign;
        }
        layer->starts[i + 1] = next;
    }
    return layer;
}

Layer *value_open_layer(const Value *value, Network *network)
{
    int count = (int)value_count(value);
    if (value->open)
        return value->open;
    if (!value->is_constant)
        return add_sum_layer(network, count, value->neurons, NULL, 0);
    Layer *layer = network_add_layer(network, count);
    layer_make_sparse(layer, 0);
    memcpy(layer->bias, value->numbers, count * sizeof(float));
    return layer;
}
