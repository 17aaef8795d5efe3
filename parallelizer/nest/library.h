// The C library's functions that kernels may call.
#pragma once

#include "ir/ir.h"

// Whether the result depends only on the arguments and the rounding mode, and the only effect is
// on errno, signgam and the floating-point flags.
bool is_pure_library_function(const Function *function);
// Whether the expression calls that mathematical function, at any precision: "sqrt" for sqrtf too.
bool calls_function(const Expr *expr, const char *name);
// Whether, in a kernel, it takes a few instructions that can be vectorised. It never sets errno.
bool is_cheap_call(const Expr *call);
// Whether it calls a mathematical function whose result the library need not round correctly.
bool is_inexact_call(const Expr *expr);
// Whether it calls the C library's function of that name.
bool calls_system(const Expr *expr, const char *name);
// Whether it calls a mathematical function that stores results through pointers, as frexp does.
bool stores_results(const Expr *call);
// Whether it calls malloc, calloc or aligned_alloc.
bool is_allocation(const Expr *expr);
// Whether it calls memcpy or memset.
bool is_block_call(const Expr *expr);
