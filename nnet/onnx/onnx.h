// ONNX models, lowered to neurons.
//
// The graph is run once on tensors whose cells are numbers or neurons. Operators on numbers are
// folded, those that only rearrange cells cost nothing, and the rest add layers or adjust the
// layer just added.
#pragma once

#include "common/tensor.h"
#include "model/network.h"

// `bound` gives a Tensor by name for those inputs of the graph that are constants.
Network *onnx_read_model(const char *path, GBytes *bytes, GHashTable *bound, GError **error);
// A file that holds one TensorProto.
bool onnx_read_tensor(const char *path, GBytes *bytes, Tensor *tensor, GError **error);
