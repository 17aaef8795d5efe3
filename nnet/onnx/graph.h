// Lowers the nodes of an ONNX graph, in order.
#pragma once

#include "onnx/stored.h"
#include "onnx/value.h"

typedef struct {
    const Onnx__GraphProto *proto;
    const char *path;
    long opset, declared_batch;
    GHashTable *bound;        // the user's Tensors, by name
    GHashTable *initializers; // TensorProtos, by name
    GHashTable *readers;      // how many reads of each name are still to come
    GHashTable *values;       // what is lowered, and still to be read
    GPtrArray *outputs;       // the names of those that are printed
    bool *is_needed;          // for each node
    Network *network;
} OnnxGraph;

// Chooses the outputs, finds the nodes that they need, and refuses unsupported operators among
// them. Clear the graph even if this fails.
bool onnx_graph_open(OnnxGraph *graph, GError **error);
void onnx_graph_clear(OnnxGraph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OnnxGraph, onnx_graph_clear)

bool onnx_graph_is_constant(const OnnxGraph *graph, const char *name);
// Takes over the value.
void onnx_graph_define(OnnxGraph *graph, const char *name, Value *value);
// Loads a constant when it is first asked for.
Value *onnx_graph_value(OnnxGraph *graph, const char *name, GError **error);

// The network and the values of the graph's inputs must have been made.
bool onnx_graph_lower_nodes(OnnxGraph *graph, GError **error);
