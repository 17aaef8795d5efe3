// Networks of the Sparse DNN Graph Challenge: a file of triples for each layer.
#pragma once

#include "common/error.h"
#include "model/network.h"

// Whether the name ends like n1024-l7.tsv or layer_7.mtx.
bool challenge_names_layer(const char *path);

// Reads a folder of layers, or one layer. A bias of NaN stands for the Challenge's own.
Network *challenge_read(const char *path, float bias, GError **error);
