// NumPy's .npy files, of versions 1 to 3.
#pragma once

#include "model/tensor.h"

bool npy_recognises(GBytes *bytes);
bool npy_read(const char *path, GBytes *bytes, Tensor *tensor, GError **error);
