/* What generated kernels and launches are written with. The rules of generated.h apply. */
#ifndef BPAR_KERNEL_H
#define BPAR_KERNEL_H

#include <bpar/generated.h>

#define BPAR_PRAGMA(text) _Pragma(#text)
#define BPAR_OUTLINED static __attribute__((__noinline__))
#define BPAR_INLINE static __inline__ __attribute__((__always_inline__, __unused__))

/* ---- Spans ---- */

#define BPAR_SCALED(axis, scale, divisor, low, high, min, max)                                     \
    {axis, scale, divisor, low, high, min, max, 0}
#define BPAR_ALONG(axis, low, high, min, max) {axis, 1, 1, low, high, min, max, 0}
#define BPAR_FIXED(min, max) {BPAR_NO_AXIS, 0, 1, -BPAR_UNBOUNDED, BPAR_UNBOUNDED, min, max, 0}
#define BPAR_VIA(access, low, high, min, max)                                                      \
    {BPAR_NO_AXIS, 0, 1, low, high, min, max, (access) + 1}

BPAR_INLINE long bpar_min(long bpar_a, long bpar_b)
{
    return bpar_a < bpar_b ? bpar_a : bpar_b;
}

BPAR_INLINE long bpar_max(long bpar_a, long bpar_b)
{
    return bpar_a > bpar_b ? bpar_a : bpar_b;
}

/* For a positive divisor. */
BPAR_INLINE long bpar_floor(long bpar_a, long bpar_b)
{
    return (bpar_a < 0 ? bpar_a - bpar_b + 1 : bpar_a) / bpar_b;
}

/* By the operations of one iteration's free and tied parts. Where both only stream through short
 * rows, the original's one pass over memory beats two. */
BPAR_INLINE int bpar_handover_pays(double bpar_free_part, double bpar_tied_part, long bpar_least)
{
    return bpar_least_operations < 1 ||
           (bpar_free_part >= (double)bpar_least &&
            (bpar_free_part >= 2 * bpar_tied_part || bpar_free_part >= 2000));
}

BPAR_INLINE double bpar_trips(long bpar_begin, long bpar_end)
{
    return bpar_begin < bpar_end ? (double)bpar_end - (double)bpar_begin : 0;
}

/* ---- Memory that iterations allocate ---- */

#define BPAR_SPACE(name) bpar_reusable name __attribute__((__cleanup__(bpar_free_space))) = {0, 0}

/* In place of malloc or calloc, where what the last call gave is no longer used. */
BPAR_INLINE void *bpar_reuse(bpar_reusable *bpar_this, unsigned long bpar_bytes, int bpar_zeroes)
{
    if (bpar_bytes >= bpar_this->bytes)
        bpar_grow_space(bpar_this, bpar_bytes);
    return bpar_zeroes ? __builtin_memset(bpar_this->memory, 0, bpar_bytes) : bpar_this->memory;
}

/* ---- Vectors ----
 *
 * Kernels are plain loops, shaped for the compiler's vectoriser. A build for a known processor gets
 * one version of each. A generic x86-64 build gets three, chosen when the program is loaded, and
 * since the original could not have fused a multiplication with an addition, nor may they. */

#if defined(__x86_64__) && !defined(__AVX__) && defined(__OPTIMIZE__) && defined(__gnu_linux__)
#define BPAR_CLONED 1
#define BPAR_TARGET __attribute__((__target_clones__("arch=x86-64-v4", "avx2", "default")))
#elif defined(__AVX512F__) && defined(__clang__)
#define BPAR_TARGET __attribute__((__noinline__, __min_vector_width__(512)))
#elif defined(__AVX512F__)
#define BPAR_TARGET __attribute__((__noinline__, __target__("prefer-vector-width=512")))
#else
#define BPAR_TARGET __attribute__((__noinline__))
#endif

#if defined(__clang__)
#define BPAR_TUNED BPAR_TARGET
#define BPAR_INDEPENDENT BPAR_PRAGMA(clang loop vectorize(assume_safety))
#define BPAR_UNROLL BPAR_PRAGMA(unroll)
#else
#define BPAR_INDEPENDENT BPAR_PRAGMA(GCC ivdep)
#define BPAR_UNROLL BPAR_PRAGMA(GCC unroll 8)
/* A loop that gcc has jammed loses its promise of independence, and often its vectors. */
#define BPAR_OPTIONS "O3", "no-trapping-math", "no-loop-unroll-and-jam"
#if !defined(__OPTIMIZE__)
#define BPAR_TUNED BPAR_TARGET
#elif defined(BPAR_CLONED)
#define BPAR_TUNED BPAR_TARGET __attribute__((__optimize__(BPAR_OPTIONS, "fp-contract=off")))
#else
#define BPAR_TUNED BPAR_TARGET __attribute__((__optimize__(BPAR_OPTIONS)))
#endif
#endif

/* gcc 12 fuses a*b - c with a neighbouring d*e + f, whatever -ffp-contract says. */
#if __GNUC__ == 12 && !defined(__clang__)
#define BPAR_ROUNDED(bpar_product) __builtin_assoc_barrier(bpar_product)
#define BPAR_SCALAR __attribute__((__optimize__("no-tree-vectorize")))
#else
#define BPAR_ROUNDED(bpar_product) (bpar_product)
#define BPAR_SCALAR
#endif

/* Where gcc 12 vectorises straight code, it may take (double)(float)x for x. Its neighbours get the
 * same care. */
#if __GNUC__ < 14 && !defined(__clang__)
#define BPAR_ONLY_LOOPS __attribute__((__optimize__("no-tree-slp-vectorize")))
#else
#define BPAR_ONLY_LOOPS
#endif

/* A loop's range, in up to three parts, so that most of its vectors fill whole cache lines. Where
 * iterations may run twice, the first and the last part are whole vectors that overlap the rest. */
typedef struct {
    long begin, end; /* of the part in hand */
    long next, aligned, last;
    long width; /* of a vector, or 1 if parts may not overlap */
} bpar_parts;

BPAR_INLINE bpar_parts bpar_cut_row(long bpar_begin, long bpar_end, const void *bpar_first,
                                    long bpar_size, int bpar_repeatable)
{
    const long bpar_width = 64 / bpar_size;
    const int bpar_pays = bpar_end - bpar_begin >= (bpar_repeatable ? 2 : 24) * bpar_width;
    bpar_parts bpar_this;
    bpar_this.next = bpar_begin;
    bpar_this.aligned =
        bpar_begin + (bpar_pays ? (long)(-(unsigned long)bpar_first % 64) / bpar_size : 0);
    bpar_this.last = bpar_end;
    bpar_this.width = bpar_pays && bpar_repeatable ? bpar_width : 1;
    return bpar_this;
}

BPAR_INLINE int bpar_next_part(bpar_parts *bpar_this)
{
    const long bpar_at = bpar_this->next, bpar_width = bpar_this->width;
    const long bpar_whole = (bpar_this->last - bpar_at) & -bpar_width;
    if (bpar_at < bpar_this->aligned) {
        bpar_this->begin = bpar_at;
        bpar_this->end = bpar_max(bpar_this->aligned, bpar_at + bpar_width);
        bpar_this->next = bpar_this->aligned;
    } else {
        bpar_this->begin = bpar_whole ? bpar_at : bpar_this->last - bpar_width;
        bpar_this->next = bpar_this->end = bpar_whole ? bpar_at + bpar_whole : bpar_this->last;
    }
    return bpar_at < bpar_this->last;
}

/* Asks for what lies a page beyond some elements of a stream. */
BPAR_INLINE void bpar_look_ahead(const void *bpar_first, long bpar_size, long bpar_count)
{
    long bpar_at;
    for (bpar_at = 0; bpar_at < bpar_min(bpar_count * bpar_size, 4096); bpar_at += 64)
        __builtin_prefetch((const char *)bpar_first + 4096 + bpar_at);
}

/* Replace each value by its square root, as sqrt and sqrtf would. */
void bpar_roots(double *bpar_values, int bpar_count);
void bpar_rootsf(float *bpar_values, int bpar_count);

/* As libm's. Of two zeros, fmax and fmin give the second, and gcc puts a constant second. Other
 * compilers, and gcc when it does not optimise, keep their own ways. */
#if defined(__OPTIMIZE__) && !defined(__clang__)
#define BPAR_PICK(a, sign, b) (((a)sign(b)) | __builtin_isnan(b) ? (a) : (b))
#define BPAR_EXTREME(function, a, sign, b)                                                         \
    (__builtin_constant_p(a) ? BPAR_PICK(b, sign, a) : BPAR_PICK(a, sign, b))
#else
#define BPAR_EXTREME(function, a, sign, b) function(a, b)
#endif

BPAR_INLINE double bpar_fmax(double bpar_a, double bpar_b)
{
    return BPAR_EXTREME(__builtin_fmax, bpar_a, >, bpar_b);
}

BPAR_INLINE double bpar_fmin(double bpar_a, double bpar_b)
{
    return BPAR_EXTREME(__builtin_fmin, bpar_a, <, bpar_b);
}

BPAR_INLINE double bpar_round(double bpar_a)
{
    const double bpar_size = __builtin_fabs(bpar_a), bpar_whole = __builtin_trunc(bpar_size);
    return __builtin_copysign(bpar_whole + (bpar_size - bpar_whole >= 0.5 ? 1.0 : 0.0), bpar_a);
}

BPAR_INLINE float bpar_fmaxf(float bpar_a, float bpar_b)
{
    return BPAR_EXTREME(__builtin_fmaxf, bpar_a, >, bpar_b);
}

BPAR_INLINE float bpar_fminf(float bpar_a, float bpar_b)
{
    return BPAR_EXTREME(__builtin_fminf, bpar_a, <, bpar_b);
}

BPAR_INLINE float bpar_roundf(float bpar_a)
{
    const float bpar_size = __builtin_fabsf(bpar_a), bpar_whole = __builtin_truncf(bpar_size);
    return __builtin_copysignf(bpar_whole + (bpar_size - bpar_whole >= 0.5F ? 1.0F : 0.0F), bpar_a);
}

/* The bits of numbers that are not negative rise with them, so the largest can be found as an
 * integer, which compilers vectorise. A NaN is passed over, and -1 stands for none. */
BPAR_INLINE long bpar_larger_bits(long bpar_largest, double bpar_value)
{
    long bpar_bits;
    __builtin_memcpy(&bpar_bits, &bpar_value, sizeof bpar_bits);
    return bpar_max(bpar_largest, bpar_bits > 0x7FF0000000000000L ? -1 : bpar_bits);
}

BPAR_INLINE int bpar_larger_bitsf(int bpar_largest, float bpar_value)
{
    int bpar_bits;
    __builtin_memcpy(&bpar_bits, &bpar_value, sizeof bpar_bits);
    bpar_bits = bpar_bits > 0x7F800000 ? -1 : bpar_bits;
    return bpar_bits > bpar_largest ? bpar_bits : bpar_largest;
}

BPAR_INLINE double bpar_from_bits(long bpar_bits)
{
    double bpar_value;
    __builtin_memcpy(&bpar_value, &bpar_bits, sizeof bpar_value);
    return bpar_value;
}

BPAR_INLINE float bpar_from_bitsf(int bpar_bits)
{
    float bpar_value;
    __builtin_memcpy(&bpar_value, &bpar_bits, sizeof bpar_value);
    return bpar_value;
}

/* ---- Matrix products ---- */

/* A tile of totals fills three quarters of the vector registers. */
#define BPAR_TILE_ROWS 6
#if defined(__AVX512F__)
#define BPAR_TILE_BYTES 256
#else
#define BPAR_TILE_BYTES 64
#endif

/* A layer of one tile's columns stays in the second cache, and of a panel's rows in the last. */
#define BPAR_PANEL_HEIGHT 576
#ifndef BPAR_LAYER_DEPTH
#define BPAR_LAYER_DEPTH 512
#endif
/* The elements from one packed row to the next: an odd multiple of 32, so that the rows of a tile
 * do not compete for a place in the cache. */
#define BPAR_PACKED_ROW ((BPAR_LAYER_DEPTH + 31) / 32 * 32 | 32)

#define BPAR_TILES_PAY(rows, columns, depth) ((rows) >= 4 && (columns) >= 8 && (depth) >= 16)

BPAR_INLINE long bpar_round_up(long bpar_count, long bpar_unit)
{
    return (bpar_count + bpar_unit - 1) / bpar_unit * bpar_unit;
}

/* Takes room for `count` elements from the front of the space. */
BPAR_INLINE void *bpar_carve(char **bpar_space, long bpar_count, long bpar_size)
{
    *bpar_space += bpar_count * bpar_size;
    return *bpar_space - bpar_count * bpar_size;
}

/* ---- Around the generated definitions ----
 *
 * They repeat the user's expressions with macros expanded and values substituted, where a compiler
 * would see faults of style that the source does not have. */

#define BPAR_IGNORE(warning) BPAR_PRAGMA(GCC diagnostic ignored warning)
#if defined(__clang__)
#if defined(BPAR_CLONED)
#define BPAR_CONTRACTION BPAR_PRAGMA(clang fp contract(off))
#else
#define BPAR_CONTRACTION
#endif
#define BPAR_SILENCE BPAR_PRAGMA(GCC diagnostic push) BPAR_IGNORE("-Weverything")
#else
#define BPAR_CONTRACTION
#define BPAR_SILENCE                                                                               \
    BPAR_PRAGMA(GCC diagnostic push)                                                               \
    BPAR_IGNORE("-Wpragmas")                                                                       \
    BPAR_IGNORE("-Wunused-variable")                                                               \
    BPAR_IGNORE("-Wunused-parameter")                                                              \
    BPAR_IGNORE("-Wunused-but-set-variable")                                                       \
    BPAR_IGNORE("-Wunused-label")                                                                  \
    BPAR_IGNORE("-Wmaybe-uninitialized")                                                           \
    BPAR_IGNORE("-Wuninitialized")                                                                 \
    BPAR_IGNORE("-Wmissing-field-initializers")                                                    \
    BPAR_IGNORE("-Wmissing-braces")                                                                \
    BPAR_IGNORE("-Wtype-limits")                                                                   \
    BPAR_IGNORE("-Wtautological-compare")                                                          \
    BPAR_IGNORE("-Wsign-compare")                                                                  \
    BPAR_IGNORE("-Wbool-compare")                                                                  \
    BPAR_IGNORE("-Wbool-operation")                                                                \
    BPAR_IGNORE("-Wint-in-bool-context")                                                           \
    BPAR_IGNORE("-Wparentheses")                                                                   \
    BPAR_IGNORE("-Waddress")                                                                       \
    BPAR_IGNORE("-Wstringop-overflow")                                                             \
    BPAR_IGNORE("-Waggressive-loop-optimizations")                                                 \
    BPAR_IGNORE("-Woverflow")                                                                      \
    BPAR_IGNORE("-Wdiv-by-zero")                                                                   \
    BPAR_IGNORE("-Wshift-negative-value")                                                          \
    BPAR_IGNORE("-Wshift-count-overflow")                                                          \
    BPAR_IGNORE("-Wshift-count-negative")                                                          \
    BPAR_IGNORE("-Wshift-overflow")                                                                \
    BPAR_IGNORE("-Wabsolute-value")                                                                \
    BPAR_IGNORE("-Wpedantic")                                                                      \
    BPAR_IGNORE("-Wshadow")                                                                        \
    BPAR_IGNORE("-Wconversion")                                                                    \
    BPAR_IGNORE("-Wsign-conversion")                                                               \
    BPAR_IGNORE("-Wcast-qual")                                                                     \
    BPAR_IGNORE("-Wvla")                                                                           \
    BPAR_IGNORE("-Wdeclaration-after-statement")
#endif
#define BPAR_BEGIN_KERNELS BPAR_SILENCE BPAR_CONTRACTION
#define BPAR_END_KERNELS BPAR_PRAGMA(GCC diagnostic pop)

#endif
