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

enum {
    WORDS = VECTOR_BYTES / 8,
    INTS = VECTOR_BYTES / 4,
    SHORTS = VECTOR_BYTES / 2,
    CACHE_LINE = 64
};

#define VECTOR_OF(type, bytes) type __attribute__((vector_size(bytes), aligned(1), may_alias))
typedef VECTOR_OF(uint64_t, VECTOR_BYTES) Words;
typedef VECTOR_OF(int32_t, VECTOR_BYTES) Ints;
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

// Adds PART_BYTES bytes, each times the weight. gcc would widen them in two steps.
enum { PART_BYTES = 16 };

INLINE void add_weighted(int32_t *restrict sums, const int8_t *restrict bytes, int32_t weight)
{
#ifdef WITH_AVX512
    *(Ints *)sums += (Ints)_mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)bytes)) * weight;
#elif defined(WITH_AVX2)
    for (int i = 0; i < PART_BYTES; i += INTS)
        *(Ints *)(sums + i) +=
            (Ints)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)(bytes + i))) * weight;
#else
#pragma GCC unroll 1
    for (int i = 0; i < PART_BYTES; i++)
        sums[i] += weight * bytes[i];
#endif
}

// A bit for each word that is not 0.
INLINE unsigned used_words(Words words)
{
#ifdef WITH_AVX512
    return _mm512_test_epi64_mask((__m512i)words, (__m512i)words);
#elif defined(WITH_AVX2)
    return _mm256_movemask_pd((__m256d)(words != 0));
#else
    return (words[0] != 0) | (words[1] != 0) << 1;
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

// The reverse: takes both from `digit`, and returns the borrow.
INLINE Words subtract_bits(Words *digit, Words a, Words b)
{
#ifdef WITH_AVX512
    __m512i rest = _mm512_ternarylogic_epi64((__m512i)*digit, (__m512i)a, (__m512i)b, 0x96);
    *digit = (Words)rest;
    return (Words)_mm512_ternarylogic_epi64((__m512i)a, (__m512i)b, rest, 0xe8);
#else
    Words odd = a ^ b;
    *digit ^= odd;
    return (a & b) | (odd & *digit);
#endif
}

// A bit for each of WORDS values, set if value + term is below `bound`.
INLINE uint64_t are_below(const uint64_t *values, uint64_t term, uint64_t bound)
{
    Words sums = *(const Words *)values + term;
#ifdef WITH_AVX512
    return _mm512_cmplt_epu64_mask((__m512i)sums, _mm512_set1_epi64((long long)bound));
#elif defined(WITH_AVX2)
    return _mm256_movemask_pd((__m256d)(sums < bound));
#else
    return (uint64_t)(sums[0] < bound) | (uint64_t)(sums[1] < bound) << 1;
#endif
}
