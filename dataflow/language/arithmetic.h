// DFL's operations. The compiler folds constants with these, and copies this file into the C that
// it writes, so both give the same values. Each returns false where its result is undefined. Unary
// ones ignore `b`, and truth is the integer 1.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DFL_PARTIAL(name, Operand, Result, defined, value)                                         \
    static inline bool name(Operand a, Operand b, __typeof__(Result) *result)                      \
    {                                                                                              \
        (void)b;                                                                                   \
        const bool is_defined = defined;                                                           \
        if (is_defined)                                                                            \
            *result = (Result)(value);                                                             \
        return is_defined;                                                                         \
    }
#define DFL_TOTAL(name, Operand, Result, value) DFL_PARTIAL(name, Operand, Result, true, value)
#define DFL_ROUNDING(name, value)                                                                  \
    DFL_PARTIAL(name, double, int64_t, a >= -0x1p63 && a < 0x1p63, value)

// SplitMix64's finalizer, as a fraction.
static inline double dfl_fraction(uint64_t bits)
{
    bits = (bits + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

// clang-format off
DFL_PARTIAL(dfl_add, int64_t, int64_t, !__builtin_add_overflow(a, b, &a), a)
DFL_PARTIAL(dfl_subtract, int64_t, int64_t, !__builtin_sub_overflow(a, b, &a), a)
DFL_PARTIAL(dfl_multiply, int64_t, int64_t, !__builtin_mul_overflow(a, b, &a), a)
DFL_PARTIAL(dfl_square, int64_t, int64_t, !__builtin_mul_overflow(a, a, &a), a)
DFL_PARTIAL(dfl_negate, int64_t, int64_t, a != INT64_MIN, -a)
DFL_PARTIAL(dfl_abs, int64_t, int64_t, a != INT64_MIN, a < 0 ? -a : a)
DFL_PARTIAL(dfl_div, int64_t, int64_t, b != 0 && (a != INT64_MIN || b != -1), a / b)
DFL_PARTIAL(dfl_mod, int64_t, int64_t, b > 0, a % b < 0 ? a % b + b : a % b)
DFL_PARTIAL(dfl_shl, int64_t, int64_t,
            b >= 0 && b < 64 && !__builtin_mul_overflow(a, (uint64_t)1 << b, &a), a)
DFL_PARTIAL(dfl_shr, int64_t, int64_t, b >= 0 && b < 64, a >> b)
DFL_TOTAL(dfl_and, int64_t, int64_t, a & b)
DFL_TOTAL(dfl_or, int64_t, int64_t, a | b)
DFL_TOTAL(dfl_xor, int64_t, int64_t, a ^ b)
DFL_TOTAL(dfl_complement, int64_t, int64_t, ~a)
DFL_TOTAL(dfl_not, int64_t, int64_t, !a)
DFL_TOTAL(dfl_odd, int64_t, int64_t, a & 1)
DFL_TOTAL(dfl_same, int64_t, int64_t, a)
DFL_TOTAL(dfl_min, int64_t, int64_t, a < b ? a : b)
DFL_TOTAL(dfl_max, int64_t, int64_t, a > b ? a : b)
DFL_TOTAL(dfl_equal, int64_t, int64_t, a == b)
DFL_TOTAL(dfl_unequal, int64_t, int64_t, a != b)
DFL_TOTAL(dfl_less, int64_t, int64_t, a < b)
DFL_TOTAL(dfl_at_most, int64_t, int64_t, a <= b)
DFL_TOTAL(dfl_greater, int64_t, int64_t, a > b)
DFL_TOTAL(dfl_at_least, int64_t, int64_t, a >= b)

DFL_TOTAL(dfl_to_real, int64_t, double, a)
DFL_TOTAL(dfl_random, int64_t, double, dfl_fraction(a))

DFL_TOTAL(dfl_real_add, double, double, a + b)
DFL_TOTAL(dfl_real_subtract, double, double, a - b)
DFL_TOTAL(dfl_real_multiply, double, double, a * b)
DFL_TOTAL(dfl_real_divide, double, double, a / b)
DFL_TOTAL(dfl_real_square, double, double, a * a)
DFL_TOTAL(dfl_real_negate, double, double, -a)
DFL_TOTAL(dfl_real_abs, double, double, __builtin_fabs(a))
DFL_TOTAL(dfl_real_min, double, double, a < b || __builtin_isnan(a) ? a : b)
DFL_TOTAL(dfl_real_max, double, double, a > b || __builtin_isnan(a) ? a : b)
DFL_TOTAL(dfl_sqrt, double, double, __builtin_sqrt(a))
DFL_TOTAL(dfl_exp, double, double, __builtin_exp(a))
DFL_TOTAL(dfl_ln, double, double, __builtin_log(a))
DFL_TOTAL(dfl_sin, double, double, __builtin_sin(a))
DFL_TOTAL(dfl_cos, double, double, __builtin_cos(a))
DFL_TOTAL(dfl_tanh, double, double, __builtin_tanh(a))
DFL_TOTAL(dfl_arctan, double, double, __builtin_atan(a))
DFL_TOTAL(dfl_pow, double, double, __builtin_pow(a, b))

DFL_TOTAL(dfl_real_equal, double, int64_t, a == b)
DFL_TOTAL(dfl_real_unequal, double, int64_t, a != b)
DFL_TOTAL(dfl_real_less, double, int64_t, a < b)
DFL_TOTAL(dfl_real_at_most, double, int64_t, a <= b)
DFL_TOTAL(dfl_real_greater, double, int64_t, a > b)
DFL_TOTAL(dfl_real_at_least, double, int64_t, a >= b)
DFL_ROUNDING(dfl_trunc, a)
DFL_ROUNDING(dfl_round, __builtin_round(a))
DFL_ROUNDING(dfl_floor, __builtin_floor(a))
DFL_ROUNDING(dfl_ceil, __builtin_ceil(a))
// clang-format on
