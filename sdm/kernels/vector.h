// Vectors as wide as the instruction set that the file is compiled for.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef WITH_AVX512
#include <immintrin.h>
enum { VECTOR_BYTES = 64 };
#elif defined(WITH_AVX2)
#include <immintrin.h>
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

enum { WORDS = VECTOR_BYTES / 8, SHORTS = VECTOR_BYTES / 2, CACHE_LINE = 64 };

#define VECTOR_OF(type, bytes) type __attribute__((vector_size(bytes), aligned(1), may_alias))
typedef VECTOR_OF(uint64_t, VECTOR_BYTES) Words;
typedef VECTOR_OF(int16_t, VECTOR_BYTES) Shorts;

#define INLINE static inline __attribute__((always_inline))

INLINE Shorts widen_bytes(const int8_t *bytes)
{
#ifdef WITH_AVX512
    return (Shorts)_mm512_cvtepi8_epi16(_mm256_loadu_si256((const void *)bytes));
#elif defined(WITH_AVX2)
    return (Shorts)_mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)bytes));
#else
    typedef VECTOR_OF(int8_t, SHORTS) Bytes;
    return __builtin_convertvector(*(const Bytes *)bytes, Shorts);
#endif
}

INLINE bool any_bit(Words words)
{
#ifdef WITH_AVX512
    return _mm512_test_epi64_mask((__m512i)words, (__m512i)words);
#else
    uint64_t bits = 0;
    for (int i = 0; i < WORDS; i++)
        bits |= words[i];
    return bits;
#endif
}

// A full adder on each bit: leaves the sum in `digit`, and returns the carry.
INLINE Words add_bits(Words *digit, Words a, Words b)
{
#ifdef WITH_AVX512
    // The carry is taken from the sum, so that neither instruction needs a copy.
    __m512i sum = _mm512_ternarylogic_epi64((__m512i)*digit, (__m512i)a, (__m512i)b, 0x96);
    *digit = (Words)sum;
    return (Words)_mm512_ternarylogic_epi64((__m512i)a, (__m512i)b, sum, 0xd4);
#else
    Words odd = a ^ b, carry = (a & b) | (odd & *digit);
    *digit ^= odd;
    return carry;
#endif
}

// Copies those of values[i] + term that are below `bound`, and returns how many. May read and write
// a vector past the ends.
INLINE long keep_below(const uint64_t *values, long count, uint64_t term, uint64_t bound,
                       uint64_t *kept)
{
    long size = 0;
#ifdef WITH_AVX512
    __m512i bounds = _mm512_set1_epi64((long long)bound);
    for (long i = 0; i < count; i += WORDS) {
        __m512i sums = (__m512i)(*(const Words *)(values + i) + term);
        __mmask8 below = _mm512_cmplt_epu64_mask(sums, bounds);
        if (count - i < WORDS)
            below &= (1U << (count - i)) - 1;
        _mm512_storeu_si512(kept + size, _mm512_mask_compress_epi64(sums, below, sums));
        size += __builtin_popcount(below);
    }
#else
    for (long i = 0; i < count; i++) {
        uint64_t sum = values[i] + term;
        kept[size] = sum;
        size += sum < bound;
    }
#endif
    return size;
}
