#include "onnx/node.h"

#include "common/memory.h"

const Onnx__AttributeProto *node_attribute(const Node *node, const char *name)
{
    for (size_t i = 0; i < node->proto->n_attribute; i++)
        if (g_strcmp0(node->proto->attribute[i]->name, name) == 0)
            return node->proto->attribute[i];
    return NULL;
}

long node_integer(const Node *node, const char *name, long otherwise)
{
    const Onnx__AttributeProto *attribute = node_attribute(node, name);
    return attribute ? attribute->i : otherwise;
}

float node_float(const Node *node, const char *name, float otherwise)
{
    const Onnx__AttributeProto *attribute = node_attribute(node, name);
    return attribute ? attribute->f : otherwise;
}

static Value *attribute_value(const Onnx__AttributeProto *attribute)
{
    if (attribute->type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOAT)
        return value_scalar(attribute->f);
    if (attribute->type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INT)
        return value_scalar((float)attribute->i);
    long count = (long)MAX(attribute->n_floats, attribute->n_ints);
    float *numbers = ALIGNED_NEW(float, count);
    for (long i = 0; i < count; i++)
        numbers[i] = i < (long)attribute->n_ints ? (float)attribute->ints[i] : attribute->floats[i];
    return value_constant((Shape){1, {count}}, numbers);
}

bool node_list(const Node *node, const char *name, int index, Value **list, GError **error)
{
    const Onnx__AttributeProto *attribute = node_attribute(node, name);
    const Value *input = index < 0 ? NULL : node_input(node, index);
    if (input && !input->is_constant)
        return fail(error, "\"%s\" must be a constant", name);
    if (input)
        *list = value_reshaped(input, input->shape, NO_AXIS);
    else
        *list = attribute ? attribute_value(attribute) : NULL;
    return true;
}

bool resolve_axis(double given, int axes, int *axis, GError **error)
{
    if (!(given >= -axes && given < axes))
        return fail(error, "there is no axis %g among %d", given, axes);
    *axis = (int)(given < 0 ? given + axes : given);
    return true;
}

bool check_room(const Network *network, const Shape *shape, bool is_constant, GError **error)
{
    double count = 1;
    for (int axis = 0; axis < shape->axes; axis++)
        count *= (double)shape->size[axis];
    if (is_constant)
        return count <= G_MAXINT || fail(error, "a constant has more than %d values", G_MAXINT);
    if (count < 1 || count > MOST_LAYER_NEURONS)
        return fail(error, "a layer must have 1 to %d neurons, not %.0f", MOST_LAYER_NEURONS,
                    count);
    return network->neuron_count <= MOST_NEURONS ||
           fail(error, "the network has more than %d neurons", MOST_NEURONS);
}

bool check_finite(const float *numbers, long count, GError **error)
{
    long bad = find_non_finite(numbers, count);
    return bad < 0 || fail(error, "a weight or bias is %g", numbers[bad]);
}
