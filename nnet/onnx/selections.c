// Operators that join tensors or pick parts of them. Exporters use these mostly to compute shapes.
#include "onnx/operators.h"

#include "common/memory.h"

#include <string.h>

// Copies `count` consecutive positions along an axis, for all positions of the other axes.
static void copy_along(Value *to, long to_first, const Value *from, long from_first, long count,
                       int axis)
{
    long inner = shape_span(&to->shape, axis + 1, to->shape.axes);
    for (long outer = 0; outer < shape_span(&to->shape, 0, axis); outer++)
        memcpy(to->neurons + (outer * to->shape.size[axis] + to_first) * inner,
               from->neurons + (outer * from->shape.size[axis] + from_first) * inner,
               count * inner * sizeof(int));
}

// Like `model`, with another size along an axis, and cells still to be filled.
static Value *resized(const Node *node, const Value *model, int axis, long size, GError **error)
{
    Shape shape = model->shape;
    shape.size[axis] = size;
    if (axis == model->batch_axis)
        return refuse_mixing(error);
    if (!check_room(node->network, &shape, model->is_constant, error))
        return NULL;
    return value_like(model, shape, ALIGNED_NEW(int, shape_elements(&shape)));
}

static bool can_be_joined(const Value *first, const Value *other, int axis)
{
    if (!other || other->shape.axes != first->shape.axes)
        return false;
    for (int k = 0; k < first->shape.axes; k++)
        if (k != axis && other->shape.size[k] != first->shape.size[k])
            return false;
    return other->is_constant == first->is_constant && other->batch_axis == first->batch_axis;
}

Value *lower_concat(const Node *node, GError **error)
{
    const Value *first = node->inputs[0];
    int axis;
    if (!resolve_axis((double)node_integer(node, "axis", 1), first->shape.axes, &axis, error))
        return NULL;
    long size = 0;
    for (int i = 0; i < node->input_count; size += node->inputs[i++]->shape.size[axis])
        if (!can_be_joined(first, node->inputs[i], axis))
            return refuse(error, "its inputs differ in shape, or only some are constant");
    Value *result = resized(node, first, axis, size, error);
    size = 0;
    for (int i = 0; result && i < node->input_count; size += node->inputs[i++]->shape.size[axis])
        copy_along(result, size, node->inputs[i], 0, node->inputs[i]->shape.size[axis], axis);
    return result;
}

static void remove_axis(Value *value, int axis)
{
    value->shape.axes--;
    for (int k = axis; k < value->shape.axes; k++)
        value->shape.size[k] = value->shape.size[k + 1];
    value->batch_axis -= value->batch_axis > axis;
}

Value *lower_gather(const Node *node, GError **error)
{
    const Value *input = node->inputs[0], *indices = node->inputs[1];
    int axis;
    if (!indices->is_constant || indices->shape.axes > 1)
        return refuse(error, "its indices must be a constant list");
    if (!resolve_axis((double)node_integer(node, "axis", 0), input->shape.axes, &axis, error))
        return NULL;
    g_autoptr(Value) result = resized(node, input, axis, value_count(indices), error);
    long size = input->shape.size[axis];
    for (long i = 0; result && i < value_count(indices); i++) {
        double index = indices->numbers[i];
        if (!(index >= (double)-size && index < (double)size))
            return refuse(error, "there is no index %g among %ld", index, size);
        copy_along(result, i, input, ((long)index + size) % size, 1, axis);
    }
    if (result && indices->shape.axes == 0)
        remove_axis(result, axis);
    return g_steal_pointer(&result);
}

static long clamp_position(double position, long size)
{
    return (long)fmin(fmax(position < 0 ? position + (double)size : position, 0), (double)size);
}

static Value *slice_axis(const Node *node, const Value *input, double given_axis, double start,
                         double end, GError **error)
{
    int axis;
    if (!resolve_axis(given_axis, input->shape.axes, &axis, error))
        return NULL;
    if (axis == input->batch_axis && start == 0 && end >= G_MAXINT)
        return value_reshaped(input, input->shape, input->batch_axis);
    long first = clamp_position(start, input->shape.size[axis]);
    long count = MAX(clamp_position(end, input->shape.size[axis]) - first, 0);
    Value *result = resized(node, input, axis, count, error);
    if (result)
        copy_along(result, 0, input, first, count, axis);
    return result;
}

Value *lower_slice(const Node *node, GError **error)
{
    g_autoptr(Value) starts = NULL, ends = NULL, axes = NULL, steps = NULL;
    if (!node_list(node, "starts", 1, &starts, error) ||
        !node_list(node, "ends", 2, &ends, error) || !node_list(node, "axes", 3, &axes, error) ||
        !node_list(node, "steps", 4, &steps, error))
        return NULL;
    long count = starts ? value_count(starts) : -1;
    if (!starts || !ends || value_count(ends) != count || (axes && value_count(axes) != count))
        return refuse(error, "its starts, ends and axes differ in number");
    for (long i = 0; steps && i < value_count(steps); i++)
        if (steps->numbers[i] != 1)
            return refuse(error, "only steps of 1 are supported");
    Value *result = lower_identity(node, error);
    for (long i = 0; result && i < count; i++) {
        g_autoptr(Value) before = result;
        result = slice_axis(node, before, axes ? axes->numbers[i] : (double)i, starts->numbers[i],
                            ends->numbers[i], error);
    }
    return result;
}
