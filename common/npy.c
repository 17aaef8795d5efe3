#include "common/npy.h"

#include "common/file.h"

#include <stdlib.h>
#include <string.h>

// The magic string and two bytes of version come before the header's length.
enum { VERSION_OFFSET = 6, LENGTH_OFFSET = 8 };

bool npy_recognises(GBytes *bytes)
{
    return bytes_have_prefix(bytes, "\x93NUMPY");
}

// The header is a Python dictionary. Returns what follows a key and its colon, or "".
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key), *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static bool read_encoding(const char *header, Encoding *encoding, GError **error)
{
    const char *type = value_of(header, "descr");
    if (strlen(type) < 5 || !strchr("'\"", type[0]))
        return fail(error, "the array does not hold plain numbers");
    long bytes = strtol(type + 3, NULL, 10);
    *encoding = (Encoding){type[2], (unsigned char)CLAMP(bytes, 0, 255), type[1] == '>'};
    if (encoding->kind == 'b')
        encoding->kind = 'u';
    return encoding_is_known(*encoding) ||
           fail(error, "the type %.*s is not a real number of at most 64 bits",
                (int)strcspn(type, ","), type);
}

static bool read_shape(const char *header, Shape *shape, GError **error)
{
    const char *text = value_of(header, "shape");
    if (*text++ != '(')
        return fail(error, "the header gives no shape");
    for (char *end; *(text += strspn(text, " ,L")) != ')'; text = end) {
        long size = strtol(text, &end, 10);
        if (end == text)
            return fail(error, "the header's shape is damaged");
        if (!shape_append(shape, size, error))
            return false;
    }
    return true;
}

static void reorder_from_fortran(Tensor *tensor)
{
    Shape stored = tensor->shape;
    int order[MOST_AXES] = {0};
    for (int axis = 0; axis < stored.axes; axis++) {
        order[axis] = stored.axes - 1 - axis;
        stored.size[axis] = tensor->shape.size[order[axis]];
    }
    g_autofree float *values = tensor->values;
    tensor->values = cells_transpose(values, &stored, order);
}

static bool read_array(const guint8 *data, size_t size, NpyArray *array, GError **error)
{
    int version = size > VERSION_OFFSET ? data[VERSION_OFFSET] : 1;
    if (version < 1 || version > 3)
        return fail(error, "version %d of the .npy format is not known", version);
    size_t start = LENGTH_OFFSET + (version == 1 ? 2 : 4), length = 0;
    for (size_t i = MIN(start, size); i > LENGTH_OFFSET; i--)
        length = length << 8 | data[i - 1];
    if (size < start + length)
        return fail(error, "truncated: the file ends inside its header");
    g_autofree char *header = g_strndup((const char *)data + start, length);
    array->is_fortran = g_str_has_prefix(value_of(header, "fortran_order"), "True");
    array->data = data + start + length;
    array->bytes = size - start - length;
    return read_encoding(header, &array->encoding, error) &&
           read_shape(header, &array->shape, error) &&
           shape_check_bytes(&array->shape, array->encoding, array->bytes, error);
}

bool npy_open(const char *path, GBytes *bytes, NpyArray *array, GError **error)
{
    size_t size;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    *array = (NpyArray){0};
    if (!npy_recognises(bytes))
        return fail(error, "%s: the file is not a NumPy array", path);
    return read_array(data, size, array, error) || fail_within(error, "%s: ", path);
}

bool npy_read(const char *path, GBytes *bytes, Tensor *tensor, GError **error)
{
    NpyArray array;
    *tensor = (Tensor){0};
    if (!npy_open(path, bytes, &array, error))
        return false;
    tensor->shape = array.shape;
    if (!tensor_decode(tensor, array.encoding, array.data, array.bytes, error))
        return false;
    if (array.is_fortran)
        reorder_from_fortran(tensor);
    return true;
}
