// The C that kernels are written in, which is both CUDA and OpenCL 1.2.
//
// A launch is a row of equal *groups* of *lanes*. A kernel takes one struct by value, and then
// buffers. NVRTC reads C++, so there are no designated initialisers and no compound literals.
// Floats are never contracted, and division and roots are rounded correctly, as on the processor.
//
//   KERNEL(lanes)     begins a kernel
//   GLOBAL, SHARED    mark a pointer into a buffer, and into the group's own memory
//   GROUP_VARIABLE    puts one of a kernel's variables in the group's own memory
//   synchronise()     waits for the group's lanes, and shows each what the others have written
//   fetch_add, ...    are atomic, on uint32_t, and return the old value
//
// PoCL 3.1 miscompiles some barriers that a group may skip. So where a kernel has many, none is
// under an `if`, and their loops run at least once. PoCL 5 miscompiles kernels whose functions are
// not inlined, so every function is `static inline`, which here forces that.
#pragma once

#ifdef __CUDACC_RTC__

// Without the 1, ptxas spills registers to fit more groups.
#define KERNEL(lanes) extern "C" __global__ void __launch_bounds__(lanes, 1)
#define GLOBAL
#define SHARED
#define GROUP_VARIABLE __shared__
#define this_lane() ((int)threadIdx.x)
#define this_group() ((int)blockIdx.x)
#define synchronise() __syncthreads()
#define fetch_add atomicAdd
#define fetch_or atomicOr
#define fetch_max atomicMax
#define exchange atomicExch
#define leading_zeros(word) __clz((int)(word))
#define count_ones __popc
#define magnitude llabs
#define high_product __umul64hi
#define INFINITY __int_as_float(0x7f800000)

#elif defined(__OPENCL_VERSION__)

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#else
#define LACKS_DOUBLE
#endif

#define inline inline __attribute__((always_inline))
#define KERNEL(lanes) __kernel __attribute__((reqd_work_group_size(lanes, 1, 1))) void
#define GLOBAL __global
#define SHARED __local
#define GROUP_VARIABLE __local
#define this_lane() ((int)get_local_id(0))
#define this_group() ((int)get_group_id(0))
#define synchronise() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define fetch_add atomic_add
#define fetch_or atomic_or
#define fetch_max atomic_max
#define exchange atomic_xchg
#define leading_zeros(word) ((int)clz(word))
#define count_ones(word) ((int)popcount(word))
#define magnitude(number) ((long)abs(number))
#define high_product mul_hi
#define floorf floor
#define fmaxf fmax
#define fminf fmin
#define rintf rint
#define sqrtf sqrt

#else // Plain C, for editors and clang-tidy. Nothing links it.

#include <glib.h>

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define KERNEL(lanes) static __attribute__((used)) void
#define GLOBAL
#define SHARED
#define GROUP_VARIABLE static
int this_lane(void);
int this_group(void);
void synchronise(void);
uint32_t fetch_add(uint32_t *word, uint32_t term);
uint32_t fetch_or(uint32_t *word, uint32_t bits);
uint32_t fetch_max(uint32_t *word, uint32_t other);
uint32_t exchange(uint32_t *word, uint32_t other);
int leading_zeros(uint32_t word);
int count_ones(uint32_t word);
int64_t magnitude(int64_t number);
uint64_t high_product(uint64_t a, uint64_t b);

#endif

#if defined(__CUDACC_RTC__) || defined(__OPENCL_VERSION__)
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
#define INT16_MAX 32767
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, low, high) ((x) > (high) ? (high) : (x) < (low) ? (low) : (x))
#endif

// Before a short or serial loop, which NVRTC would unroll at a cost in registers and compile time.
#define ROLLED _Pragma("unroll 1")

// Shares a loop among a group's lanes. Neighbouring lanes get neighbouring indices.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_LANES(index, count, lanes)                                                             \
    ROLLED for (int index = this_lane(); index < (count); index += (lanes))
// NOLINTEND(bugprone-macro-parentheses)

// The word is not 0.
static inline int lowest_bit(uint32_t word)
{
    return 31 - leading_zeros(word & (0U - word));
}

// One of the four signed bytes of a word, in the order of a little-endian memory.
static inline int byte_of(uint32_t word, int place)
{
    return (int8_t)(word >> 8 * place);
}
