// Vectors of floats as wide as the instruction set that the file is compiled for.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __AVX512F__
enum { WIDTH = 16 };
#define ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#elif defined(__AVX2__)
enum { WIDTH = 8 };
#define ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#else
enum { WIDTH = 4 };
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7
#endif

typedef float Vector __attribute__((vector_size(WIDTH * sizeof(float))));
typedef int32_t Bits __attribute__((vector_size(WIDTH * sizeof(float))));

// Loops with constant bounds over arrays of vectors unroll, and the arrays become registers.
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

INLINE Vector load(const float *from)
{
    Vector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE void store(float *to, Vector vector)
{
    memcpy(to, &vector, sizeof vector);
}

INLINE Vector splat(float value)
{
    return value - (Vector){0};
}

INLINE Vector choose(Bits condition, Vector yes, Vector no)
{
    return (Vector)((condition & (Bits)yes) | (~condition & (Bits)no));
}

INLINE bool has_any_bit(Bits bits)
{
    int32_t any = 0;
    for (int i = 0; i < WIDTH; i++)
        any |= bits[i];
    return any != 0;
}

// NaN stays NaN.
INLINE Vector clip(Vector x, float low, float high)
{
    x = choose(x < low, splat(low), x);
    return choose(x > high, splat(high), x);
}

// exp x = scale * (1 + fraction), for x from -87 to 88.
typedef struct {
    Vector scale, fraction;
} Exponential;

// With x = n log 2 + r, the scale is 2^n and the fraction is Taylor's series in r.
INLINE Exponential exponential(Vector x)
{
    const float rounder = 0x1.8p23f; // leaves the nearest integer in the low bits
    Vector shifted = x * 1.44269504f + rounder, n = shifted - rounder;
    Vector r = x - n * 0.693359375f + n * 2.12194440e-4f;
    Vector series = r * (1.0f / 5040) + 1.0f / 720;
    series = (((series * r + 1.0f / 120) * r + 1.0f / 24) * r + 1.0f / 6) * r + 0.5f;
    return (Exponential){(Vector)((((Bits)shifted + 127) & 255) << 23), series * r * r + r};
}

INLINE Vector vector_exp(Vector x)
{
    Exponential parts = exponential(clip(x, -87, 88));
    Vector result = parts.scale * parts.fraction + parts.scale;
    return choose(x < -87, splat(0), choose(x > 88, result * (x * __builtin_inff()), result));
}

// Stays accurate near 0, where exp x - 1 would not. Saturates.
INLINE Vector vector_expm1(Vector x)
{
    Exponential parts = exponential(clip(x, -87, 80));
    return parts.scale * parts.fraction + (parts.scale - 1);
}

// Transposes WIDTH vectors, by zipping the first half with the second log2 WIDTH times.
INLINE void transpose_square(Vector *rows)
{
    UNROLLED
    for (int round = 1; round < WIDTH; round *= 2) {
        Vector zipped[WIDTH];
        UNROLLED
        for (int i = 0; i < WIDTH / 2; i++) {
            zipped[2 * i] = __builtin_shufflevector(rows[i], rows[i + WIDTH / 2], ZIP_LOW);
            zipped[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + WIDTH / 2], ZIP_HIGH);
        }
        UNROLLED
        for (int i = 0; i < WIDTH; i++)
            rows[i] = zipped[i];
    }
}
