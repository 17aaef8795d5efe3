// One node of a graph, as its operator sees it.
#pragma once

#include "onnx/stored.h"
#include "onnx/value.h"

typedef struct {
    const Onnx__NodeProto *proto;
    Value **inputs; // NULL where an optional one is left out
    int input_count;
    int variant; // from the table of operators
    Network *network;
    const char *path;
    long opset;
    long declared_batch; // what the model says that the batch's size is, or 0
} Node;

// Gives the node's first output, or NULL and an error.
typedef Value *Lowering(const Node *node, GError **error);

// The domain of the error that a model cannot be run a row at a time.
#define MIXES_ROWS_ERROR g_quark_from_static_string("onnx_mixes_rows_error")

// For `return refuse(...)` from a Lowering.
#define refuse(error, ...) (fail(error, __VA_ARGS__), (Value *)NULL)
#define refuse_mixing(error)                                                                       \
    (fail_as(error, MIXES_ROWS_ERROR, 0, "it mixes the rows of a batch whose size is not fixed"),  \
     (Value *)NULL)

static inline Value *node_input(const Node *node, int index)
{
    return index < node->input_count ? node->inputs[index] : NULL;
}

const Onnx__AttributeProto *node_attribute(const Node *node, const char *name);
long node_integer(const Node *node, const char *name, long otherwise);
float node_float(const Node *node, const char *name, float otherwise);

// Numbers that are an attribute in some versions of ONNX and input `index` in others; an index of
// -1 is no input. `*list` is NULL if both are absent. Refuses an input that is not constant.
bool node_list(const Node *node, const char *name, int index, Value **list, GError **error);

// Checks an axis of a tensor with `axes` of them, and counts a negative one from the end.
bool resolve_axis(double given, int axes, int *axis, GError **error);
// Refuses a result that is too large to make.
bool check_room(const Network *network, const Shape *shape, bool is_constant, GError **error);
bool check_finite(const float *numbers, long count, GError **error);
