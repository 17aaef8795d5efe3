// NumPy's .npy files, of versions 1 to 3.
#pragma once

#include "common/tensor.h"

// An array as the file stores it.
typedef struct {
    Shape shape;
    Encoding encoding;  // booleans are unsigned bytes
    bool is_fortran;    // the first axis varies fastest
    const guint8 *data; // borrowed from the file's bytes
    size_t bytes;       // exactly what the shape needs
} NpyArray;

bool npy_recognises(GBytes *bytes);
// Checks the header and the file's length, and converts nothing.
bool npy_open(const char *path, GBytes *bytes, NpyArray *array, GError **error);
// Converts the array to row-major floats.
bool npy_read(const char *path, GBytes *bytes, Tensor *tensor, GError **error);
