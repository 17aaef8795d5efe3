#include "onnx/stored.h"

#include "common/file.h"
#include "common/memory.h"
#include "onnx/onnx.h"

#include <stdlib.h>

static void *allocate(G_GNUC_UNUSED void *context, size_t bytes)
{
    return aligned_new(bytes);
}

static void release(G_GNUC_UNUSED void *context, void *memory)
{
    g_free(memory);
}

// Huge pages take most of the page faults out of unpacking weights.
static ProtobufCAllocator allocator = {allocate, release, NULL};

void *stored_unpack(const ProtobufCMessageDescriptor *descriptor, GBytes *bytes)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    return size <= G_MAXINT ? protobuf_c_message_unpack(descriptor, &allocator, size, data) : NULL;
}

void stored_free(void *message)
{
    protobuf_c_message_free_unpacked(message, &allocator);
}

#define DATA_TYPE(name) ONNX__TENSOR_PROTO__DATA_TYPE__##name

static Encoding encoding_of(long data_type)
{
    static const Encoding encodings[] = {
        [DATA_TYPE(FLOAT)] = {'f', 4, false},   [DATA_TYPE(DOUBLE)] = {'f', 8, false},
        [DATA_TYPE(FLOAT16)] = {'f', 2, false}, [DATA_TYPE(BFLOAT16)] = {'B', 2, false},
        [DATA_TYPE(INT8)] = {'i', 1, false},    [DATA_TYPE(UINT8)] = {'u', 1, false},
        [DATA_TYPE(INT16)] = {'i', 2, false},   [DATA_TYPE(UINT16)] = {'u', 2, false},
        [DATA_TYPE(INT32)] = {'i', 4, false},   [DATA_TYPE(INT64)] = {'i', 8, false},
        [DATA_TYPE(BOOL)] = {'u', 1, false},
    };
    bool is_listed = data_type >= 0 && data_type < (long)G_N_ELEMENTS(encodings);
    return is_listed ? encodings[data_type] : (Encoding){0};
}

bool stored_type_is_float(long data_type)
{
    char kind = encoding_of(data_type).kind;
    return kind == 'f' || kind == 'B';
}

static const char *external_entry(const Onnx__TensorProto *proto, const char *key)
{
    for (size_t i = 0; i < proto->n_external_data; i++)
        if (g_strcmp0(proto->external_data[i]->key, key) == 0)
            return or_empty(proto->external_data[i]->value);
    return "";
}

static bool decode_external(const Onnx__TensorProto *proto, const char *path, Tensor *tensor,
                            GError **error)
{
    const char *location = external_entry(proto, "location");
    g_auto(GStrv) steps = g_strsplit(location, "/", -1);
    if (!*location || *location == '/' || g_strv_contains((const char **)steps, ".."))
        return fail(error, "the data file \"%s\" must lie in the model's folder", location);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *data_path = g_build_filename(folder, location, NULL);
    g_autoptr(GBytes) bytes = file_read(data_path, error);
    if (!bytes)
        return false;
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size), *declared = external_entry(proto, "length");
    size_t offset = MIN(strtoul(external_entry(proto, "offset"), NULL, 10), size);
    size_t length = MIN(*declared ? strtoul(declared, NULL, 10) : size, size - offset);
    return tensor_decode(tensor, encoding_of(proto->data_type), data + offset, length, error) ||
           fail_within(error, "%s: ", data_path);
}

// Types of less than four bytes are stored one to an int32.
static bool decode_narrow(const Onnx__TensorProto *proto, Tensor *tensor, GError **error)
{
    Encoding encoding = encoding_of(proto->data_type);
    size_t size = proto->n_int32_data * encoding.bytes;
    g_autofree guint8 *data = ALIGNED_NEW(guint8, size);
    for (size_t i = 0; i < size; i++)
        data[i] = (guint8)(proto->int32_data[i / encoding.bytes] >> 8 * (i % encoding.bytes));
    return tensor_decode(tensor, encoding, data, size, error);
}

static bool decode_data(const Onnx__TensorProto *proto, const char *path, Tensor *tensor,
                        GError **error)
{
    Encoding encoding = encoding_of(proto->data_type);
    if (!encoding_is_known(encoding))
        return fail(error, "data type %d is not supported", proto->data_type);
    if (proto->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL)
        return decode_external(proto, path, tensor, error);
    if (proto->has_raw_data)
        return tensor_decode(tensor, encoding, proto->raw_data.data, proto->raw_data.len, error);
    encoding.is_big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;
    switch (proto->data_type) {
    case DATA_TYPE(FLOAT):
        return tensor_decode(tensor, encoding, proto->float_data, proto->n_float_data * 4, error);
    case DATA_TYPE(DOUBLE):
        return tensor_decode(tensor, encoding, proto->double_data, proto->n_double_data * 8, error);
    case DATA_TYPE(INT64):
        return tensor_decode(tensor, encoding, proto->int64_data, proto->n_int64_data * 8, error);
    default:
        return decode_narrow(proto, tensor, error);
    }
}

bool stored_decode(const Onnx__TensorProto *proto, const char *path, Tensor *tensor, GError **error)
{
    bool is_valid = true;
    *tensor = (Tensor){0};
    for (size_t axis = 0; is_valid && axis < proto->n_dims; axis++)
        is_valid = shape_append(&tensor->shape, proto->dims[axis], error);
    return (is_valid && decode_data(proto, path, tensor, error)) ||
           fail_within(error, "tensor \"%s\": ", or_empty(proto->name));
}

bool onnx_read_tensor(const char *path, GBytes *bytes, Tensor *tensor, GError **error)
{
    g_autoptr(Onnx__TensorProto) proto = stored_unpack(&onnx__tensor_proto__descriptor, bytes);
    if (!proto)
        return fail(error, "%s: the file is truncated, or is not an ONNX tensor", path);
    return stored_decode(proto, path, tensor, error) || fail_within(error, "%s: ", path);
}
