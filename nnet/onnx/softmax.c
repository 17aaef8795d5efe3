// A softmax at the end of a model is taken once its outputs are gathered. Any other becomes
// ordinary neurons, so that it is mapped and run like the rest:
//
//     log softmax(x)[i] = x[i] - total        total = log(exp x[0] + exp x[1] + ..)
//
// The total is a tree of log(exp a + exp b) = a + softplus(b - a), which cannot overflow.
#include "onnx/operators.h"

static void list_neurons(const Layer *layer, int *neurons)
{
    for (int i = 0; i < layer->count; i++)
        neurons[i] = layer->first + i;
}

// Replaces the first `count` of `totals` by their sums with the next `count`.
static void merge_totals(Network *network, int *totals, int count)
{
    int *others = totals + count;
    Layer *excess = add_sum_layer(network, count, others, totals, -1);
    excess->activation = activation_of(ACTIVATION_SOFTPLUS);
    list_neurons(excess, others);
    list_neurons(add_sum_layer(network, count, totals, others, 1), totals);
}

// For each cell, the neuron that holds its group's total.
static int *totals_of(Network *network, const int *neurons, int groups, int width)
{
    Shape shape = {2, {groups, width}};
    g_autofree int *totals = cells_transpose(neurons, &shape, (int[]){1, 0});
    for (int left = width; left > 1; left -= left / 2)
        merge_totals(network, totals + (long)(left % 2) * groups, left / 2 * groups);
    return cells_broadcast(totals, &(Shape){2, {groups, 1}}, &shape);
}

void expand_readout(Network *network, Value *value)
{
    Readout readout = value->readout;
    if (readout.kind == READOUT_PLAIN)
        return;
    int count = (int)value_count(value);
    g_autofree int *totals =
        totals_of(network, value->neurons, count / readout.width, readout.width);
    Layer *layer = add_sum_layer(network, count, value->neurons, totals, -1);
    if (readout.kind == READOUT_SOFTMAX)
        layer->activation = activation_of(ACTIVATION_EXP);
    list_neurons(layer, value->neurons);
    value->readout = (Readout){0};
}

Value *lower_softmax(const Node *node, GError **error)
{
    const Value *input = node->inputs[0];
    int axis, last = input->shape.axes - 1;
    // Before opset 13, the groups span every axis from the chosen one on.
    bool spans_rest = node->opset < 13;
    if (input->is_constant)
        return refuse(error, "it is not supported on constants");
    if (!resolve_axis((double)node_integer(node, "axis", spans_rest ? MIN(1, last) : -1), last + 1,
                      &axis, error))
        return NULL;
    if (input->batch_axis == axis || (spans_rest && input->batch_axis > axis))
        return refuse_mixing(error);
    int swapped = spans_rest ? last : axis;
    g_autoptr(Value) grouped = value_with_axes_swapped(input, swapped, last);
    long width = shape_span(&grouped->shape, spans_rest ? axis : last, last + 1);
    grouped->readout = (Readout){node->variant, (int)width};
    if (swapped == last)
        return g_steal_pointer(&grouped);
    expand_readout(node->network, grouped);
    return value_with_axes_swapped(grouped, swapped, last);
}
