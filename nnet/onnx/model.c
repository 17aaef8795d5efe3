// The two ends of an ONNX model: what a sample is, and what is printed for it.
//
// A sample is one row wherever the model keeps rows apart, whatever batch size it declares. Where
// it mixes them, as a transposition does, a sample is the whole input in its declared shape.
#include "onnx/onnx.h"

#include "common/progress.h"
#include "onnx/graph.h"
#include "onnx/operators.h"

#include <string.h>

typedef enum { BY_ROW, AS_A_WHOLE } Sampling;

// ---- Inputs ----

static const Onnx__TensorShapeProto *declared_shape(const Onnx__ValueInfoProto *input)
{
    const Onnx__TypeProto *type = input->type;
    bool is_tensor = type && type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    return is_tensor ? type->tensor_type->shape : NULL;
}

// 0 for a size that is not fixed.
static long declared_size(const Onnx__TensorShapeProto *shape, size_t axis)
{
    const Onnx__TensorShapeProto__Dimension *size = shape->dim[axis];
    bool is_fixed = size->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
    return is_fixed ? MAX(size->dim_value, 0) : 0;
}

static bool has_fixed_shapes(const Onnx__GraphProto *proto)
{
    for (size_t i = 0; i < proto->n_input; i++) {
        const Onnx__TensorShapeProto *shape = declared_shape(proto->input[i]);
        if (shape && shape->n_dim > 0 && declared_size(shape, 0) == 0)
            return false;
    }
    return true;
}

static Value *input_value(OnnxGraph *graph, const Onnx__TensorShapeProto *declared,
                          Sampling sampling, int first_neuron, GError **error)
{
    if (!declared)
        return refuse(error, "it is not a tensor of a declared shape");
    bool has_batch = sampling == BY_ROW && declared->n_dim > 0 &&
                     (declared->n_dim > 1 || declared_size(declared, 0) == 0);
    Shape shape = {0};
    for (size_t axis = 0; axis < declared->n_dim; axis++) {
        long size = has_batch && axis == 0 ? 1 : declared_size(declared, axis);
        if (size == 0)
            return refuse(error, "the size of axis %zu is not fixed", axis);
        if (!shape_append(&shape, size, error))
            return NULL;
    }
    if (shape_elements(&shape) > MOST_LAYER_NEURONS - first_neuron)
        return refuse(error, "the inputs have more than %d values", MOST_LAYER_NEURONS);
    if (has_batch)
        graph->declared_batch = declared_size(declared, 0);
    return value_of_neurons(first_neuron, shape, has_batch ? 0 : NO_AXIS);
}

// Several inputs lie side by side in a row.
static bool define_inputs(OnnxGraph *graph, Sampling sampling, GError **error)
{
    int count = 0, rows = 1;
    for (size_t i = 0; i < graph->proto->n_input; i++) {
        const Onnx__ValueInfoProto *input = graph->proto->input[i];
        const char *name = or_empty(input->name);
        if (onnx_graph_is_constant(graph, name))
            continue;
        Value *value = input_value(graph, declared_shape(input), sampling, count, error);
        if (!value)
            return fail_within(error, "input \"%s\": ", name);
        rows = count == 0 && value->shape.axes > 1 ? (int)value->shape.size[0] : 1;
        count += (int)value_count(value);
        onnx_graph_define(graph, name, value);
    }
    graph->network = network_new(count);
    graph->network->input_rows = rows;
    return true;
}

// ---- Outputs ----

static bool add_output(Network *network, Value *value, bool is_alone, GError **error)
{
    long count = value_count(value);
    if (value->batch_axis > 0)
        return refuse_mixing(error) != NULL;
    if (!check_room(network, &value->shape, false, error))
        return false;
    if (count > MOST_LAYER_NEURONS - network->output_count)
        return fail(error, "the outputs have more than %d values", MOST_LAYER_NEURONS);
    if (!is_alone)
        expand_readout(network, value);
    network->readout = value->readout;
    if (is_alone && value->batch_axis == NO_AXIS && value->shape.axes > 1)
        network->output_rows = (int)value->shape.size[0];
    g_autoptr(Value) made =
        value->is_constant ? value_of_layer(value_open_layer(value, network), value) : NULL;
    network->outputs = g_renew(int, network->outputs, network->output_count + count);
    memcpy(network->outputs + network->output_count, (made ? made : value)->neurons,
           count * sizeof(int));
    network->output_count += (int)count;
    return true;
}

static bool define_outputs(OnnxGraph *graph, GError **error)
{
    for (guint i = 0; i < graph->outputs->len; i++) {
        const char *name = graph->outputs->pdata[i];
        Value *value = onnx_graph_value(graph, name, error);
        if (!value || !add_output(graph->network, value, graph->outputs->len == 1, error))
            return fail_within(error, "output \"%s\": ", name);
    }
    return true;
}

// ---- The model ----

static long standard_opset(const Onnx__ModelProto *model)
{
    for (size_t i = 0; i < model->n_opset_import; i++) {
        const char *domain = or_empty(model->opset_import[i]->domain);
        if (!*domain || g_str_equal(domain, "ai.onnx"))
            return model->opset_import[i]->version;
    }
    return 0;
}

static bool check_bindings(const Onnx__GraphProto *proto, GHashTable *bound, GError **error)
{
    g_autoptr(GList) names = g_hash_table_get_keys(bound);
    for (const GList *name = names; name; name = name->next) {
        bool is_input = false;
        for (size_t i = 0; i < proto->n_input; i++)
            is_input |= g_strcmp0(proto->input[i]->name, name->data) == 0;
        if (!is_input)
            return fail(error, "--tensor names \"%s\", which is no input of the model",
                        (const char *)name->data);
    }
    return true;
}

// Exporters sometimes leave a constant as an input, and the row that is asked for then surprises.
static void note_several_inputs(const OnnxGraph *graph)
{
    g_autoptr(GString) names = g_string_new("");
    int count = 0;
    for (size_t i = 0; i < graph->proto->n_input; i++) {
        const char *name = or_empty(graph->proto->input[i]->name);
        if (!onnx_graph_is_constant(graph, name))
            g_string_append_printf(names, "%s\"%s\"", count++ ? ", " : "", name);
    }
    if (count > 1)
        note("%s: a row holds the inputs %s side by side; --tensor fixes one", graph->path,
             names->str);
}

static Network *lower(const Onnx__ModelProto *model, const char *path, GHashTable *bound,
                      Sampling sampling, GError **error)
{
    g_auto(OnnxGraph) graph = {
        .proto = model->graph, .path = path, .opset = standard_opset(model), .bound = bound};
    if (!onnx_graph_open(&graph, error) || !check_bindings(model->graph, bound, error) ||
        !define_inputs(&graph, sampling, error) || !onnx_graph_lower_nodes(&graph, error) ||
        !define_outputs(&graph, error))
        return NULL;
    note_several_inputs(&graph);
    return g_steal_pointer(&graph.network);
}

Network *onnx_read_model(const char *path, GBytes *bytes, GHashTable *bound, GError **error)
{
    g_autoptr(Onnx__ModelProto) model = stored_unpack(&onnx__model_proto__descriptor, bytes);
    if (!model || !model->graph || model->n_opset_import == 0) {
        fail(error, "%s: the file is truncated, or is not an ONNX model", path);
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    Network *network = lower(model, path, bound, BY_ROW, &cause);
    if (g_error_matches(cause, MIXES_ROWS_ERROR, 0) && has_fixed_shapes(model->graph)) {
        g_clear_error(&cause);
        network = lower(model, path, bound, AS_A_WHOLE, &cause);
    }
    if (cause)
        fail(error, "%s: %s", path, cause->message);
    return network;
}
