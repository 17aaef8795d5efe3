// The kernels for AVX2, and for AVX-512 with VBMI and VNNI.
//
// Gains are looked up by byte shuffles. The instruction that multiplies 16-bit lanes adds each
// pair of neighbours, so one accumulator takes those sums and another the even lanes alone.
#include "forecast/network/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vnni")))
#define INLINE static inline __attribute__((always_inline))

enum { CACHE_LINE = 64, PANEL_BYTES = RNN_PANEL * RNN_CHUNK };

// Rows lie too far apart for the processor to see that each is read in order.
INLINE void prefetch_next_panel(const int8_t *counters)
{
    for (int line = 0; line < PANEL_BYTES; line += CACHE_LINE)
        __builtin_prefetch(counters + PANEL_BYTES + line, 0, 2);
}

// ---- AVX2 ----

AVX2 INLINE __m256i load_256(const void *address)
{
    return _mm256_loadu_si256(address);
}

// The gain is odd in g, and each shuffle knows 16 magnitudes.
AVX2 INLINE __m256i gains_256(const __m256i *tables, __m256i counters)
{
    __m256i size = _mm256_abs_epi8(counters);
    __m256i bit_4 = _mm256_slli_epi16(size, 3), bit_5 = _mm256_slli_epi16(size, 2);
    __m256i low = _mm256_blendv_epi8(_mm256_shuffle_epi8(tables[0], size),
                                     _mm256_shuffle_epi8(tables[1], size), bit_4);
    __m256i high = _mm256_blendv_epi8(_mm256_shuffle_epi8(tables[2], size),
                                      _mm256_shuffle_epi8(tables[3], size), bit_4);
    return _mm256_sign_epi8(_mm256_blendv_epi8(low, high, bit_5), counters);
}

typedef struct {
    __m256i pairs, evens;
} Sums256;

AVX2 INLINE void add_256(Sums256 *sums, __m128i gains, const int16_t *betas)
{
    __m256i wide = _mm256_cvtepi8_epi16(gains), beta = load_256(betas);
    __m256i even = _mm256_and_si256(wide, _mm256_set1_epi32(0xffff));
    sums->pairs = _mm256_add_epi32(sums->pairs, _mm256_madd_epi16(wide, beta));
    sums->evens = _mm256_add_epi32(sums->evens, _mm256_madd_epi16(even, beta));
}

AVX2 INLINE void store_256(int32_t *potentials, Sums256 sums)
{
    __m256i odds = _mm256_sub_epi32(sums.pairs, sums.evens);
    __m256i low = _mm256_unpacklo_epi32(sums.evens, odds);
    __m256i high = _mm256_unpackhi_epi32(sums.evens, odds);
    _mm256_storeu_si256((void *)potentials, _mm256_permute2x128_si256(low, high, 0x20));
    _mm256_storeu_si256((void *)(potentials + 8), _mm256_permute2x128_si256(low, high, 0x31));
}

AVX2 static void sum_avx2(const RnnVolley *volley, int own, int chunks, int32_t *potentials)
{
    __m256i tables[4];
    for (int i = 0; i < 4; i++)
        tables[i] = _mm256_broadcastsi128_si256(
            _mm_loadu_si128((const void *)(volley->plan->gains + 16 * i)));
    for (int c = own; c < own + chunks; c++, potentials += RNN_CHUNK) {
        Sums256 low = {0}, high = {0};
        for (int s = 0; s < volley->count; s++) {
            const int8_t *counters = volley->sources[s].counters + c * RNN_CHUNK;
            const int16_t *betas = volley->sources[s].betas + volley->plan->chunk_offsets[c];
            __builtin_prefetch(counters + PANEL_BYTES, 0, 2);
            __m256i gains = gains_256(tables, load_256(counters));
            add_256(&low, _mm256_castsi256_si128(gains), betas);
            add_256(&high, _mm256_extracti128_si256(gains, 1), betas + 16);
        }
        store_256(potentials, low);
        store_256(potentials + 16, high);
    }
}

AVX2 static uint32_t fire_avx2(const int32_t *potentials, int32_t threshold)
{
    uint32_t fired = 0;
    for (int i = 0; i < RNN_CHUNK; i += 8) {
        __m256i above = _mm256_cmpgt_epi32(load_256(potentials + i), _mm256_set1_epi32(threshold));
        fired |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(above)) << i;
    }
    return fired;
}

// -1 in the bytes whose bits are set.
AVX2 INLINE __m256i spread_bits(uint32_t bits)
{
    const long long ones = 0x0101010101010101;
    __m256i bytes = _mm256_shuffle_epi8(_mm256_set1_epi32((int)bits),
                                        _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones));
    __m256i each = _mm256_set1_epi64x((long long)0x8040201008040201);
    return _mm256_cmpeq_epi8(_mm256_and_si256(bytes, each), each);
}

AVX2 static void learn_avx2(const RnnVolley *volley, int own, uint32_t rising, uint32_t falling)
{
    __m256i steps = _mm256_sub_epi8(spread_bits(falling), spread_bits(rising));
    __m256i most = _mm256_set1_epi8((char)volley->plan->bound);
    __m256i least = _mm256_set1_epi8((char)-volley->plan->bound);
    const RnnSource *sources = volley->sources;
    for (int s = 0, count = volley->count; s < count; s++) {
        void *counters = sources[s].counters + own * RNN_CHUNK;
        __m256i stepped = _mm256_add_epi8(load_256(counters), steps);
        _mm256_storeu_si256(counters, _mm256_max_epi8(_mm256_min_epi8(stepped, most), least));
    }
}

const RnnKernels rnn_avx2_kernels = {"avx2", sum_avx2, fire_avx2, learn_avx2};

// ---- AVX-512 ----

AVX512 INLINE void store_512(int32_t *potentials, __m512i pairs, __m512i evens)
{
    __m512i odds = _mm512_sub_epi32(pairs, evens);
    __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    _mm512_storeu_si512(potentials, _mm512_permutex2var_epi32(evens, low, odds));
    _mm512_storeu_si512(potentials + 16, _mm512_permutex2var_epi32(evens, high, odds));
}

// `chunks` is a constant, so that the accumulators are registers.
AVX512 INLINE void sum_512(const RnnVolley *volley, int own, int chunks, int32_t *potentials)
{
    __m512i table_low = _mm512_loadu_si512(volley->plan->gains);
    __m512i table_high = _mm512_loadu_si512(volley->plan->gains + RNN_GAINS / 2);
    __m512i pairs[RNN_PANEL] = {0}, evens[RNN_PANEL] = {0};
    const int32_t *offsets = volley->plan->chunk_offsets + own;
    for (int s = 0; s < volley->count; s++) {
        const int8_t *counters = volley->sources[s].counters + own * RNN_CHUNK;
        if (chunks == RNN_PANEL)
            prefetch_next_panel(counters);
#pragma GCC unroll 4
        for (int c = 0; c < chunks; c++) {
            __m512i indices = _mm512_castsi256_si512(load_256(counters + c * RNN_CHUNK));
            __m512i gains = _mm512_cvtepi8_epi16(
                _mm512_castsi512_si256(_mm512_permutex2var_epi8(table_low, indices, table_high)));
            __m512i betas = _mm512_loadu_si512(volley->sources[s].betas + offsets[c]);
            pairs[c] = _mm512_dpwssd_epi32(pairs[c], gains, betas);
            evens[c] = _mm512_dpwssd_epi32(
                evens[c], _mm512_and_si512(gains, _mm512_set1_epi32(0xffff)), betas);
        }
    }
#pragma GCC unroll 4
    for (int c = 0; c < chunks; c++)
        store_512(potentials + c * RNN_CHUNK, pairs[c], evens[c]);
}

AVX512 static void sum_avx512(const RnnVolley *volley, int own, int chunks, int32_t *potentials)
{
    if (chunks == 1)
        sum_512(volley, own, 1, potentials);
    else if (chunks == 2)
        sum_512(volley, own, 2, potentials);
    else if (chunks == 3)
        sum_512(volley, own, 3, potentials);
    else
        sum_512(volley, own, RNN_PANEL, potentials);
}

const RnnKernels rnn_avx512_kernels = {"avx512", sum_avx512, fire_avx2, learn_avx2};

#endif
