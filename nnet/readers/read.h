// Chooses the reader for a user's file.
#pragma once

#include "common/error.h"
#include "model/network.h"
#include "model/rows.h"

typedef struct {
    bool needs_no_bias; // the model is only to be mapped
    double bias;        // for Graph Challenge layers; NaN for the Challenge's own
    char **tensors;     // "NAME=FILE" for inputs of an ONNX graph that are constants; may be NULL
} ModelOptions;

Network *read_model(const char *path, const ModelOptions *options, GError **error);

// A fully connected network, from sizes like "3,4,3". It has no weights, so it can only be mapped.
Network *read_layer_sizes(const char *sizes, GError **error);

// Gives a row for each sample of the network, all finite. Ranks from 1 up to `readers` must be
// waiting in csv_lines_serve.
bool read_inputs(const char *path, const Network *network, int readers, Rows *rows, GError **error);
