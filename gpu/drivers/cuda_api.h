// What bpar uses of cuda.h and nvrtc.h, which need not be installed. Statuses are enumerations
// there, and 0 is success.
#pragma once

#include <stddef.h>

typedef struct CUctx_st *CudaContext;
typedef struct CUevent_st *CudaEvent;
typedef struct CUfunc_st *CudaFunction;
typedef struct CUmod_st *CudaModule;
typedef struct CUstream_st *CudaStream;
typedef unsigned long long CudaAddress;
typedef struct _nvrtcProgram *NvrtcProgram; // NOLINT(bugprone-reserved-identifier,cert-dcl*)

// X(our name, theirs, value)
#define CUDA_CONSTANTS(X)                                                                          \
    X(CUDA_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                \
    X(CUDA_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                \
    X(CUDA_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                                \
    X(CUDA_UNTIMED, CU_EVENT_DISABLE_TIMING, 2)

#define CUDA_FUNCTIONS(X)                                                                          \
    X(unsigned, cuCtxPopCurrent_v2, (CudaContext *))                                               \
    X(unsigned, cuCtxPushCurrent_v2, (CudaContext))                                                \
    X(unsigned, cuDeviceGet, (int *, int))                                                         \
    X(unsigned, cuDeviceGetAttribute, (int *, unsigned, int))                                      \
    X(unsigned, cuDeviceGetCount, (int *))                                                         \
    X(unsigned, cuDeviceGetName, (char *, int, int))                                               \
    X(unsigned, cuDevicePrimaryCtxRetain, (CudaContext *, int))                                    \
    X(unsigned, cuDeviceTotalMem_v2, (size_t *, int))                                              \
    X(unsigned, cuDriverGetVersion, (int *))                                                       \
    X(unsigned, cuEventCreate, (CudaEvent *, unsigned))                                            \
    X(unsigned, cuEventDestroy_v2, (CudaEvent))                                                    \
    X(unsigned, cuEventRecord, (CudaEvent, CudaStream))                                            \
    X(unsigned, cuEventSynchronize, (CudaEvent))                                                   \
    X(unsigned, cuGetErrorString, (unsigned, const char **))                                       \
    X(unsigned, cuInit, (unsigned))                                                                \
    X(unsigned, cuLaunchKernel,                                                                    \
      (CudaFunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,         \
       CudaStream, void **, void **))                                                              \
    X(unsigned, cuMemAllocHost_v2, (void **, size_t))                                              \
    X(unsigned, cuMemAlloc_v2, (CudaAddress *, size_t))                                            \
    X(unsigned, cuMemFreeHost, (void *))                                                           \
    X(unsigned, cuMemFree_v2, (CudaAddress))                                                       \
    X(unsigned, cuMemcpyDtoDAsync_v2, (CudaAddress, CudaAddress, size_t, CudaStream))              \
    X(unsigned, cuMemcpyDtoHAsync_v2, (void *, CudaAddress, size_t, CudaStream))                   \
    X(unsigned, cuMemcpyHtoDAsync_v2, (CudaAddress, const void *, size_t, CudaStream))             \
    X(unsigned, cuMemsetD8Async, (CudaAddress, unsigned char, size_t, CudaStream))                 \
    X(unsigned, cuModuleGetFunction, (CudaFunction *, CudaModule, const char *))                   \
    X(unsigned, cuModuleLoadData, (CudaModule *, const void *))                                    \
    X(unsigned, cuStreamCreate, (CudaStream *, unsigned))                                          \
    X(unsigned, cuStreamDestroy_v2, (CudaStream))                                                  \
    X(unsigned, cuStreamSynchronize, (CudaStream))

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(unsigned, nvrtcCompileProgram, (NvrtcProgram, int, const char *const *))                     \
    X(unsigned, nvrtcCreateProgram,                                                                \
      (NvrtcProgram *, const char *, const char *, int, const char *const *, const char *const *)) \
    X(unsigned, nvrtcDestroyProgram, (NvrtcProgram *))                                             \
    X(unsigned, nvrtcGetCUBIN, (NvrtcProgram, char *))                                             \
    X(unsigned, nvrtcGetCUBINSize, (NvrtcProgram, size_t *))                                       \
    X(const char *, nvrtcGetErrorString, (unsigned))                                               \
    X(unsigned, nvrtcGetProgramLog, (NvrtcProgram, char *))                                        \
    X(unsigned, nvrtcGetProgramLogSize, (NvrtcProgram, size_t *))

#define CUDA_ENUMERATOR(ours, theirs, value) ours = (value),
enum { CUDA_CONSTANTS(CUDA_ENUMERATOR) };
