// The errors of bpar-nnet. Each message names its file and place, then the cause.
#pragma once

#include <glib.h>

#include <stdbool.h>

#define NNET_ERROR nnet_error_quark()
GQuark nnet_error_quark(void);

typedef enum {
    NNET_ERROR_REFUSED,
    NNET_ERROR_USAGE,
    NNET_ERROR_MIXES_ROWS, // an ONNX model cannot be run a row at a time
} NnetError;

// These are false, so that a check can end with `return fail(...)`.
#define fail_as(error, code, ...) (g_set_error(error, NNET_ERROR, code, __VA_ARGS__), no_success())
#define fail(error, ...) fail_as(error, NNET_ERROR_REFUSED, __VA_ARGS__)
#define fail_within(error, ...) (g_prefix_error(error, __VA_ARGS__), no_success())

static inline bool no_success(void)
{
    return false;
}
