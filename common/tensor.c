#include "common/tensor.h"

#include "common/memory.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

long shape_span(const Shape *shape, int first, int end)
{
    long elements = 1;
    for (int axis = first; axis < end; axis++)
        elements *= shape->size[axis];
    return elements;
}

long shape_elements(const Shape *shape)
{
    return shape_span(shape, 0, shape->axes);
}

bool shape_append(Shape *shape, long size, GError **error)
{
    if (shape->axes == MOST_AXES)
        return fail(error, "a tensor has more than %d axes", MOST_AXES);
    double elements = (double)size;
    for (int axis = 0; axis < shape->axes; axis++)
        elements *= (double)MAX(shape->size[axis], 1);
    if (size < 0 || elements > 0x1p40)
        return fail(error, "a tensor cannot have an axis of size %ld", size);
    shape->size[shape->axes++] = size;
    return true;
}

char *shape_text(const Shape *shape)
{
    GString *text = g_string_new("[");
    for (int axis = 0; axis < shape->axes; axis++)
        g_string_append_printf(text, "%s%ld", axis ? ", " : "", shape->size[axis]);
    return g_string_free(g_string_append_c(text, ']'), false);
}

// ---- Rearranging ----

enum { CELL = 4, STRIP = 16 };

// Copies a matrix in strips of columns, so that a transposition reuses the lines that it reads.
static void copy_matrix(char *to, const char *from, const long *size, const long *stride)
{
    long strip = stride[1] > 1 ? STRIP : size[1];
    for (long first = 0; first < size[1]; first += strip)
        for (long row = 0; row < size[0]; row++)
            for (long column = first; column < MIN(first + strip, size[1]); column++)
                memcpy(to + (row * size[1] + column) * CELL,
                       from + (row * stride[0] + column * stride[1]) * CELL, CELL);
}

static void copy_view(char *to, const char *from, const Shape *shape, const long *stride, int axis)
{
    if (axis == MOST_AXES - 2) {
        copy_matrix(to, from, shape->size + axis, stride + axis);
        return;
    }
    long span = shape_span(shape, axis + 1, MOST_AXES);
    for (long i = 0; i < shape->size[axis]; i++)
        copy_view(to + i * span * CELL, from + i * stride[axis] * CELL, shape, stride, axis + 1);
}

// Copies the cells that lie stride[k] apart along each axis k of `shape`.
static void *cells_of_view(const void *cells, const Shape *shape, const long *stride)
{
    Shape padded = {.axes = MOST_AXES};
    long padded_stride[MOST_AXES];
    for (int axis = 0, own = shape->axes - MOST_AXES; axis < MOST_AXES; axis++, own++) {
        padded.size[axis] = own < 0 ? 1 : shape->size[own];
        padded_stride[axis] = own < 0 ? 0 : stride[own];
    }
    void *copy = aligned_new(shape_elements(shape) * CELL);
    if (shape_elements(shape) > 0)
        copy_view(copy, cells, &padded, padded_stride, 0);
    return copy;
}

void *cells_transpose(const void *cells, const Shape *shape, const int *order)
{
    Shape result = {.axes = shape->axes};
    long stride[MOST_AXES] = {0};
    for (int axis = 0; axis < shape->axes; axis++) {
        result.size[axis] = shape->size[order[axis]];
        stride[axis] = shape_span(shape, order[axis] + 1, shape->axes);
    }
    return cells_of_view(cells, &result, stride);
}

void *cells_broadcast(const void *cells, const Shape *shape, const Shape *target)
{
    long stride[MOST_AXES] = {0};
    for (int axis = 0; axis < shape->axes; axis++)
        if (shape->size[axis] > 1)
            stride[axis + target->axes - shape->axes] = shape_span(shape, axis + 1, shape->axes);
    return cells_of_view(cells, target, stride);
}

// ---- Decoding ----

void tensor_clear(Tensor *tensor)
{
    g_clear_pointer(&tensor->values, g_free);
}

bool encoding_is_known(Encoding encoding)
{
    bool is_wide = encoding.bytes == 2 || encoding.bytes == 4 || encoding.bytes == 8;
    if (encoding.kind == 'i' || encoding.kind == 'u')
        return is_wide || encoding.bytes == 1;
    return encoding.kind == 'f' ? is_wide : encoding.kind == 'B' && encoding.bytes == 2;
}

static float half_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    float size = ldexpf((float)(exponent ? 1024 + fraction : 2 * fraction), exponent - 25);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static inline float decode(Encoding encoding, const char *data)
{
    uint64_t stored = 0;
    memcpy(&stored, data, encoding.bytes);
    int spare = 64 - 8 * encoding.bytes;
    union {
        uint64_t bits;
        double value;
    } wide = {encoding.is_big_endian ? GUINT64_FROM_BE(stored) >> spare : GUINT64_FROM_LE(stored)};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)(encoding.kind == 'B' ? wide.bits << 16 : wide.bits)};
    if (encoding.kind == 'u')
        return (float)wide.bits;
    if (encoding.kind == 'i')
        return (float)((int64_t)(wide.bits << spare) >> spare);
    if (encoding.bytes == 8)
        return (float)wide.value;
    return encoding.kind == 'f' && encoding.bytes == 2 ? half_value(wide.bits) : narrow.value;
}

static inline void decode_all(Encoding encoding, const char *data, float *values, long count)
{
    for (long i = 0; i < count; i++)
        values[i] = decode(encoding, data + i * encoding.bytes);
}

bool shape_check_bytes(const Shape *shape, Encoding encoding, size_t bytes, GError **error)
{
    size_t needed = shape_elements(shape) * encoding.bytes;
    if (bytes == needed)
        return true;
    g_autofree char *text = shape_text(shape);
    return fail(error, "%sthe shape %s needs %zu bytes of data, and there are %zu",
                bytes < needed ? "truncated: " : "", text, needed, bytes);
}

bool tensor_decode(Tensor *tensor, Encoding encoding, const void *data, size_t bytes,
                   GError **error)
{
    if (!shape_check_bytes(&tensor->shape, encoding, bytes, error))
        return false;
    long count = shape_elements(&tensor->shape);
    tensor->values = ALIGNED_NEW(float, count);
    // The compiler turns the usual encodings, spelt out, into vector loops.
    bool is_usual = encoding.kind == 'f' && !encoding.is_big_endian;
    if (is_usual && encoding.bytes == 4)
        decode_all((Encoding){'f', 4, false}, data, tensor->values, count);
    else if (is_usual && encoding.bytes == 8)
        decode_all((Encoding){'f', 8, false}, data, tensor->values, count);
    else
        decode_all(encoding, data, tensor->values, count);
    return true;
}

long find_non_finite(const float *values, long count)
{
    int any = 0;
    for (long i = 0; i < count; i++) // with no early exit, this is a vector loop
        any |= !(fabsf(values[i]) <= FLT_MAX);
    for (long i = 0; any && i < count; i++)
        if (!isfinite(values[i]))
            return i;
    return -1;
}
