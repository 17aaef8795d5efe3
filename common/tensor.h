// Arrays of any shape, as .npy and ONNX files hold them.
#pragma once

#include "common/error.h"

enum { MOST_AXES = 8 };

typedef struct {
    int axes;
    long size[MOST_AXES];
} Shape;

// The product of the sizes of the axes from `first` up to `end`.
long shape_span(const Shape *shape, int first, int end);
long shape_elements(const Shape *shape);
// Refuses a negative size, too many axes, or more than 2^40 elements.
bool shape_append(Shape *shape, long size, GError **error);
// As "[2, 3]".
char *shape_text(const Shape *shape);

// Reorders the axes of row-major 4-byte cells: axis k of the result is axis order[k] of `shape`.
// The caller frees the result.
void *cells_transpose(const void *cells, const Shape *shape, const int *order);
// Repeats them to fill `target`, as NumPy broadcasts. The shapes must allow it.
void *cells_broadcast(const void *cells, const Shape *shape, const Shape *target);

typedef struct {
    Shape shape;
    float *values;
} Tensor;

void tensor_clear(Tensor *tensor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tensor, tensor_clear)

// How a file stores a number. The kinds are NumPy's f, i and u, and B for bfloat16.
typedef struct {
    char kind;
    unsigned char bytes;
    bool is_big_endian;
} Encoding;

bool encoding_is_known(Encoding encoding);
// Refuses data of another size than the shape needs.
bool shape_check_bytes(const Shape *shape, Encoding encoding, size_t bytes, GError **error);
// Fills in the values of a tensor that has its shape, after that check.
bool tensor_decode(Tensor *tensor, Encoding encoding, const void *data, size_t bytes,
                   GError **error);

// The index of the first value that is infinite or NaN, or -1.
long find_non_finite(const float *values, long count);
