// Operators that make constants, or give the same cells another shape.
#include "onnx/operators.h"

#include "common/memory.h"

Value *lower_identity(const Node *node, G_GNUC_UNUSED GError **error)
{
    const Value *input = node->inputs[0];
    return value_reshaped(input, input->shape, input->batch_axis);
}

Value *lower_cast(const Node *node, GError **error)
{
    long type = node_integer(node, "to", 0);
    if (stored_type_is_float(type))
        return lower_identity(node, error);
    if (!node->inputs[0]->is_constant)
        return refuse(error, "neurons can be cast only to floating-point types");
    Value *result = lower_identity(node, error);
    for (long i = 0; i < value_count(result); i++)
        result->numbers[i] = type == ONNX__TENSOR_PROTO__DATA_TYPE__BOOL
                                 ? (float)(result->numbers[i] != 0)
                                 : truncf(result->numbers[i]);
    return result;
}

Value *lower_constant(const Node *node, GError **error)
{
    static const char *const lists[] = {"value_float", "value_floats", "value_int", "value_ints"};
    const Onnx__AttributeProto *stored = node_attribute(node, "value");
    Tensor tensor;
    if (stored && stored->t)
        return stored_decode(stored->t, node->path, &tensor, error)
                   ? value_constant(tensor.shape, tensor.values)
                   : NULL;
    Value *list = NULL;
    for (size_t i = 0; !list && i < G_N_ELEMENTS(lists); i++)
        node_list(node, lists[i], -1, &list, NULL);
    return list ? list : refuse(error, "only dense numbers are supported");
}

static long clamp_axis(long axis, int axes)
{
    return CLAMP(axis < 0 ? axis + axes : axis, 0, axes);
}

Value *lower_shape(const Node *node, GError **error)
{
    const Value *input = node->inputs[0];
    long first = clamp_axis(node_integer(node, "start", 0), input->shape.axes);
    long end = clamp_axis(node_integer(node, "end", MOST_AXES), input->shape.axes);
    if (input->batch_axis != NO_AXIS && input->shape.size[input->batch_axis] != 1)
        return refuse_mixing(error);
    float *sizes = ALIGNED_NEW(float, MOST_AXES);
    for (long axis = first; axis < end; axis++)
        sizes[axis - first] = axis == input->batch_axis ? NAN : (float)input->shape.size[axis];
    return value_constant((Shape){1, {MAX(end - first, 0)}}, sizes);
}

Value *lower_flatten(const Node *node, GError **error)
{
    const Value *input = node->inputs[0];
    int axes = input->shape.axes, axis = axes;
    long given = node_integer(node, "axis", 1);
    if (given != axes && !resolve_axis((double)given, axes, &axis, error))
        return NULL;
    if (input->batch_axis > 0 || (input->batch_axis == 0 && axis == 0))
        return refuse_mixing(error);
    Shape shape = {2, {shape_span(&input->shape, 0, axis), shape_span(&input->shape, axis, axes)}};
    return value_reshaped(input, shape, input->batch_axis);
}

// ---- Reshape ----

// Whether a first size follows the batch: it is inferred, copied, or the batch's own.
static bool follows_batch(const Node *node, float size)
{
    return size == -1 || size == 0 || isnan(size) || size == (float)node->declared_batch;
}

static bool read_target_shape(const Node *node, const Value *sizes, Shape *shape, GError **error)
{
    const Value *input = node->inputs[0];
    int inferred = NO_AXIS;
    for (int axis = 0; axis < value_count(sizes); axis++) {
        float size = sizes->numbers[axis];
        if (size == -1 && inferred == NO_AXIS)
            inferred = axis;
        if (size == 0 && axis < input->shape.axes)
            size = (float)input->shape.size[axis];
        else if (axis == inferred || axis == input->batch_axis)
            size = 1;
        if (!shape_append(shape, (long)CLAMP(size, -1, 0x1p41f), error))
            return false;
    }
    if (inferred != NO_AXIS)
        shape->size[inferred] = value_count(input) / MAX(shape_elements(shape), 1);
    return true;
}

Value *lower_reshape(const Node *node, GError **error)
{
    const Value *input = node->inputs[0];
    g_autoptr(Value) sizes = NULL;
    if (!node_list(node, "shape", 1, &sizes, error))
        return NULL;
    if (!sizes)
        return refuse(error, "it has no shape");
    long count = value_count(sizes), skipped = input->batch_axis == 0;
    if (input->batch_axis > 0 ||
        (skipped && !(count > 0 && follows_batch(node, sizes->numbers[0]))) ||
        find_non_finite(sizes->numbers + skipped, count - skipped) >= 0)
        return refuse_mixing(error);
    Shape shape = {0};
    if (!read_target_shape(node, sizes, &shape, error))
        return NULL;
    if (shape_elements(&shape) == value_count(input))
        return value_reshaped(input, shape, input->batch_axis);
    g_autofree char *text = shape_text(&shape);
    fail_as(error, skipped ? MIXES_ROWS_ERROR : COMMAND_ERROR, COMMAND_ERROR_REFUSED,
            "%ld values do not fill the shape %s", value_count(input), text);
    return NULL;
}

// ---- Axes ----

static bool mark_axes(const Value *list, int axes, bool *is_marked, GError **error)
{
    for (long i = 0; i < value_count(list); i++) {
        int axis;
        if (!resolve_axis(list->numbers[i], axes, &axis, error))
            return false;
        if (is_marked[axis])
            return fail(error, "axis %d is named twice", axis);
        is_marked[axis] = true;
    }
    return true;
}

Value *lower_squeeze(const Node *node, GError **error)
{
    const Value *input = node->inputs[0];
    g_autoptr(Value) list = NULL;
    bool is_removed[MOST_AXES] = {0};
    if (!node_list(node, "axes", 1, &list, error) ||
        (list && !mark_axes(list, input->shape.axes, is_removed, error)))
        return NULL;
    Shape shape = {0};
    int batch_axis = NO_AXIS;
    for (int axis = 0; axis < input->shape.axes; axis++) {
        long size = input->shape.size[axis];
        if (is_removed[axis] && axis == input->batch_axis)
            return refuse_mixing(error);
        if (is_removed[axis] && size != 1)
            return refuse(error, "axis %d has size %ld, not 1", axis, size);
        if (axis == input->batch_axis)
            batch_axis = shape.axes;
        if (axis == input->batch_axis || (list ? !is_removed[axis] : size != 1))
            shape.size[shape.axes++] = size;
    }
    return value_reshaped(input, shape, batch_axis);
}

Value *lower_unsqueeze(const Node *node, GError **error)
{
    const Value *input = node->inputs[0];
    g_autoptr(Value) list = NULL;
    if (!node_list(node, "axes", 1, &list, error))
        return NULL;
    if (!list || value_count(list) > MOST_AXES - input->shape.axes)
        return refuse(error, "it must name its axes, and make at most %d", MOST_AXES);
    Shape shape = {.axes = input->shape.axes + (int)value_count(list)};
    bool is_added[MOST_AXES] = {0};
    if (!mark_axes(list, shape.axes, is_added, error))
        return NULL;
    int batch_axis = NO_AXIS;
    for (int axis = 0, old = 0; axis < shape.axes; old += !is_added[axis++]) {
        shape.size[axis] = is_added[axis] ? 1 : input->shape.size[old];
        if (!is_added[axis] && old == input->batch_axis)
            batch_axis = axis;
    }
    return value_reshaped(input, shape, batch_axis);
}

Value *lower_transpose(const Node *node, GError **error)
{
    int axes = node->inputs[0]->shape.axes, order[MOST_AXES] = {0};
    g_autoptr(Value) list = NULL;
    bool is_named[MOST_AXES] = {0};
    if (!node_list(node, "perm", -1, &list, error) ||
        (list && !mark_axes(list, axes, is_named, error)))
        return NULL;
    if (list && value_count(list) != axes)
        return refuse(error, "it must name all %d axes", axes);
    for (int axis = 0; axis < axes; axis++)
        order[axis] = list ? ((int)list->numbers[axis] + axes) % axes : axes - 1 - axis;
    return value_transposed(node->inputs[0], order);
}
