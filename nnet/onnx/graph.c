#include "onnx/graph.h"

#include "common/memory.h"
#include "common/progress.h"
#include "onnx/operators.h"

// ---- What is needed ----

static int reader_count(const OnnxGraph *graph, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(graph->readers, name));
}

static void add_readers(OnnxGraph *graph, const char *name, int more)
{
    g_hash_table_insert(graph->readers, (char *)name,
                        GINT_TO_POINTER(reader_count(graph, name) + more));
}

// A classifier's labels are integers or strings, and follow from its scores.
static bool is_label(const Onnx__ValueInfoProto *output)
{
    const Onnx__TypeProto *type = output->type;
    return type && type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE &&
           type->tensor_type->elem_type != 0 && !stored_type_is_float(type->tensor_type->elem_type);
}

static bool choose_outputs(OnnxGraph *graph, GError **error)
{
    for (size_t i = 0; i < graph->proto->n_output; i++)
        if (!is_label(graph->proto->output[i]))
            g_ptr_array_add(graph->outputs, (char *)or_empty(graph->proto->output[i]->name));
    for (guint i = 0; i < graph->outputs->len; i++)
        add_readers(graph, graph->outputs->pdata[i], 1);
    // With labels alone, the operator that makes them is the thing to name.
    if (graph->outputs->len == 0 && graph->proto->n_output > 0)
        add_readers(graph, or_empty(graph->proto->output[0]->name), 1);
    return graph->proto->n_output > 0 || fail(error, "the model has no outputs");
}

static void mark_needed_nodes(OnnxGraph *graph)
{
    for (size_t index = graph->proto->n_node; index-- > 0;) {
        const Onnx__NodeProto *node = graph->proto->node[index];
        for (size_t i = 0; i < node->n_output; i++)
            graph->is_needed[index] |= *node->output[i] && reader_count(graph, node->output[i]) > 0;
        for (size_t i = 0; graph->is_needed[index] && i < node->n_input; i++)
            add_readers(graph, node->input[i], 1);
    }
}

static char *describe_node(const OnnxGraph *graph, size_t index)
{
    const char *name = or_empty(graph->proto->node[index]->name);
    return *name ? g_strdup_printf("node \"%s\"", name) : g_strdup_printf("node %zu", index + 1);
}

// Names every unsupported operator at once, with its first node.
static bool check_operators(const OnnxGraph *graph, GError **error)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) list = g_string_new("");
    for (size_t index = 0; index < graph->proto->n_node; index++) {
        const Onnx__NodeProto *node = graph->proto->node[index];
        const char *domain = or_empty(node->domain), *type = or_empty(node->op_type);
        if (!graph->is_needed[index] || operator_find(node) ||
            !g_hash_table_add(named, (char *)type))
            continue;
        g_autofree char *place = describe_node(graph, index);
        g_string_append_printf(list, "%s%s%s%s (%s)", list->len ? ", " : "", domain,
                               *domain ? "." : "", type, place);
    }
    return list->len == 0 || fail(error, "unsupported operator%s %s",
                                  g_hash_table_size(named) > 1 ? "s" : "", list->str);
}

bool onnx_graph_open(OnnxGraph *graph, GError **error)
{
    graph->initializers = g_hash_table_new(g_str_hash, g_str_equal);
    graph->readers = g_hash_table_new(g_str_hash, g_str_equal);
    graph->values =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)value_free);
    graph->outputs = g_ptr_array_new();
    graph->is_needed = ZEROED_NEW(bool, graph->proto->n_node);
    for (size_t i = 0; i < graph->proto->n_initializer; i++) {
        Onnx__TensorProto *tensor = graph->proto->initializer[i];
        g_hash_table_insert(graph->initializers, (char *)or_empty(tensor->name), tensor);
    }
    if (graph->proto->n_sparse_initializer > 0)
        return fail(error, "sparse initializers are not supported; store the weights with zeros");
    if (!choose_outputs(graph, error))
        return false;
    mark_needed_nodes(graph);
    return check_operators(graph, error) &&
           (graph->outputs->len > 0 || fail(error, "the model has no floating-point output"));
}

void onnx_graph_clear(OnnxGraph *graph)
{
    g_hash_table_unref(graph->initializers);
    g_hash_table_unref(graph->readers);
    g_hash_table_unref(graph->values);
    g_ptr_array_unref(graph->outputs);
    g_free(graph->is_needed);
    g_clear_pointer(&graph->network, network_free);
}

// ---- Values ----

bool onnx_graph_is_constant(const OnnxGraph *graph, const char *name)
{
    return g_hash_table_contains(graph->bound, name) ||
           g_hash_table_contains(graph->initializers, name);
}

void onnx_graph_define(OnnxGraph *graph, const char *name, Value *value)
{
    if (reader_count(graph, name) != 1)
        value->open = NULL;
    g_hash_table_insert(graph->values, (char *)name, value);
}

static Value *load_constant(const OnnxGraph *graph, const char *name, GError **error)
{
    const Tensor *bound = g_hash_table_lookup(graph->bound, name);
    const Onnx__TensorProto *stored = g_hash_table_lookup(graph->initializers, name);
    if (bound) {
        Value borrowed = {.shape = bound->shape, .is_constant = true, .numbers = bound->values};
        return value_reshaped(&borrowed, bound->shape, NO_AXIS);
    }
    if (!stored)
        return refuse(error, "\"%s\" is not an input, a constant or an earlier node's first output",
                      name);
    Tensor tensor;
    return stored_decode(stored, graph->path, &tensor, error)
               ? value_constant(tensor.shape, tensor.values)
               : NULL;
}

Value *onnx_graph_value(OnnxGraph *graph, const char *name, GError **error)
{
    Value *value = g_hash_table_lookup(graph->values, name);
    if (!value && (value = load_constant(graph, name, error)))
        onnx_graph_define(graph, name, value);
    return value;
}

// ---- Nodes ----

static bool gather_inputs(OnnxGraph *graph, const Operator *known, Node *node, GError **error)
{
    bool keeps_readout = known->lower == lower_identity || known->lower == lower_cast;
    for (int i = 0; i < MAX(node->input_count, known->required_inputs); i++) {
        const char *name = i < node->input_count ? node->proto->input[i] : "";
        if (!*name && i < known->required_inputs)
            return fail(error, "input %d is missing", i + 1);
        if (*name && !(node->inputs[i] = onnx_graph_value(graph, name, error)))
            return false;
        if (*name && !keeps_readout)
            expand_readout(graph->network, node->inputs[i]);
    }
    return true;
}

// Frees each value at its last read, so that weights are not held twice.
static void release_inputs(OnnxGraph *graph, const Onnx__NodeProto *proto)
{
    for (size_t i = 0; i < proto->n_input; i++) {
        add_readers(graph, proto->input[i], -1);
        if (reader_count(graph, proto->input[i]) == 0)
            g_hash_table_remove(graph->values, proto->input[i]);
    }
}

static bool lower_node(OnnxGraph *graph, const Onnx__NodeProto *proto, GError **error)
{
    const Operator *known = operator_find(proto);
    g_autofree Value **inputs = ZEROED_NEW(Value *, proto->n_input + 1);
    Node node = {.proto = proto,
                 .inputs = inputs,
                 .input_count = (int)proto->n_input,
                 .variant = known->variant,
                 .network = graph->network,
                 .path = graph->path,
                 .opset = graph->opset,
                 .declared_batch = graph->declared_batch};
    Value *result = gather_inputs(graph, known, &node, error) ? known->lower(&node, error) : NULL;
    if (!result)
        return false;
    release_inputs(graph, proto);
    onnx_graph_define(graph, proto->output[0], result);
    return check_room(graph->network, &result->shape, result->is_constant, error);
}

bool onnx_graph_lower_nodes(OnnxGraph *graph, GError **error)
{
    for (size_t index = 0; index < graph->proto->n_node; index++) {
        const Onnx__NodeProto *proto = graph->proto->node[index];
        if (graph->is_needed[index] && !lower_node(graph, proto, error)) {
            g_autofree char *place = describe_node(graph, index);
            return fail_within(error, "%s (%s): ", proto->op_type, place);
        }
        progress_show("reading the model", (long)index, (long)graph->proto->n_node);
    }
    return true;
}
