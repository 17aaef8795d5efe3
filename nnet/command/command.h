// What the commands of bpar-nnet share.
#pragma once

#include "common/program.h"
#include "readers/read.h"

Command map_command, infer_command, forecast_command, backtest_command;

#define TENSOR_OPTION(model)                                                                       \
    {"tensor",                                                                                     \
     0,                                                                                            \
     0,                                                                                            \
     G_OPTION_ARG_FILENAME_ARRAY,                                                                  \
     &(model).tensors,                                                                             \
     "Fix an input of an ONNX graph to a .npy or .pb file",                                        \
     "NAME=FILE"}
