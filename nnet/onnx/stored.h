// Tensors as ONNX stores them.
#pragma once

#include "common/tensor.h"

#include <onnx.pb-c.h>

// NULL if the bytes are no such message. Free it with stored_free.
void *stored_unpack(const ProtobufCMessageDescriptor *descriptor, GBytes *bytes);
void stored_free(void *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Onnx__ModelProto, stored_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Onnx__TensorProto, stored_free)

bool stored_type_is_float(long data_type);
// External data lies beside the file at `path`.
bool stored_decode(const Onnx__TensorProto *proto, const char *path, Tensor *tensor,
                   GError **error);

// Names are optional in the format.
static inline const char *or_empty(const char *name)
{
    return name ? name : "";
}
