// What a loop is like, as far as vectors care.
#pragma once

#include "schedule/step.h"

// Streams through memory want long strips; arithmetic wants a few vectors, and a mask even fewer,
// since a strip lasts as long as its slowest lane.
enum { STREAMING_LANES = 512, COMPUTING_LANES = 64, MASKED_LANES = 32, INTERLEAVED_LANES = 8 };

typedef enum { STRIDE_NONE, STRIDE_UNIT, STRIDE_OTHER } Stride;

Stride stride_along(const Model *model, const Access *access, const Node *loop);
// The widest stride, along `loop`, of the accesses that move with `inner`, apart from those
// (Expr) that are excused.
Stride widest_stride(const Model *model, const Node *inner, const Node *loop,
                     const GPtrArray *excused);
// Whether an iteration waits for the one before it, through memory or a floating variable.
bool is_chained(Step *step, const Node *loop);
// The variable's result if ranks share the step, and otherwise NULL.
const Result *shared_result(const Step *step, const Variable *variable);

// Tests for expressions: whether it calls sqrt or sqrtf, and whether it has no vector form.
bool is_root(const Expr *expr, const void *unused);
bool is_scalar_only(const Expr *expr, const void *unused);
