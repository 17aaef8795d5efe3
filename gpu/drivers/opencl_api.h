// What bpar uses of OpenCL 1.2's CL/cl.h, which need not be installed. A status of 0 is success.
#pragma once

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*)
typedef struct _cl_command_queue *ClQueue;
typedef struct _cl_context *ClContext;
typedef struct _cl_device_id *ClDevice;
typedef struct _cl_event *ClEvent;
typedef struct _cl_kernel *ClKernel;
typedef struct _cl_mem *ClMemory;
typedef struct _cl_platform_id *ClPlatform;
typedef struct _cl_program *ClProgram;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*)

// X(our name, theirs, value)
#define OPENCL_CONSTANTS(X)                                                                        \
    X(OPENCL_NO_DEVICE, CL_DEVICE_NOT_FOUND, -1)                                                   \
    X(OPENCL_NO_MEMORY, CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                                      \
    X(OPENCL_NO_RESOURCES, CL_OUT_OF_RESOURCES, -5)                                                \
    X(OPENCL_NO_HOST_MEMORY, CL_OUT_OF_HOST_MEMORY, -6)                                            \
    X(OPENCL_NO_PLATFORM, CL_PLATFORM_NOT_FOUND_KHR, -1001)                                        \
    X(OPENCL_CPU, CL_DEVICE_TYPE_CPU, 2)                                                           \
    X(OPENCL_GPU, CL_DEVICE_TYPE_GPU, 4)                                                           \
    X(OPENCL_ACCELERATOR, CL_DEVICE_TYPE_ACCELERATOR, 8)                                           \
    X(OPENCL_TYPE, CL_DEVICE_TYPE, 0x1000)                                                         \
    X(OPENCL_MOST_BUFFER_BYTES, CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                              \
    X(OPENCL_FLOATS, CL_DEVICE_SINGLE_FP_CONFIG, 0x101b)                                           \
    X(OPENCL_BYTES, CL_DEVICE_GLOBAL_MEM_SIZE, 0x101f)                                             \
    X(OPENCL_NAME, CL_DEVICE_NAME, 0x102b)                                                         \
    X(OPENCL_PLATFORM, CL_DEVICE_PLATFORM, 0x1031)                                                 \
    X(OPENCL_ROUNDS_CORRECTLY, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128)                           \
    X(OPENCL_CONTEXT_PLATFORM, CL_CONTEXT_PLATFORM, 0x1084)                                        \
    X(OPENCL_BUILD_LOG, CL_PROGRAM_BUILD_LOG, 0x1183)                                              \
    X(OPENCL_READ_WRITE, CL_MEM_READ_WRITE, 1)                                                     \
    X(OPENCL_ON_HOST, CL_MEM_ALLOC_HOST_PTR, 16)                                                   \
    X(OPENCL_MAP_READ, CL_MAP_READ, 1)                                                             \
    X(OPENCL_MAP_WRITE, CL_MAP_WRITE, 2)

// The last parameters of a call that joins a queue.
#define OPENCL_EVENTS unsigned, const ClEvent *, ClEvent *

#define OPENCL_FUNCTIONS(X)                                                                        \
    X(int, clBuildProgram,                                                                         \
      (ClProgram, unsigned, const ClDevice *, const char *, void (*)(ClProgram, void *), void *))  \
    X(ClMemory, clCreateBuffer, (ClContext, uint64_t, size_t, void *, int *))                      \
    X(ClQueue, clCreateCommandQueue, (ClContext, ClDevice, uint64_t, int *))                       \
    X(ClContext, clCreateContext,                                                                  \
      (const intptr_t *, unsigned, const ClDevice *,                                               \
       void (*)(const char *, const void *, size_t, void *), void *, int *))                       \
    X(ClKernel, clCreateKernel, (ClProgram, const char *, int *))                                  \
    X(ClProgram, clCreateProgramWithSource,                                                        \
      (ClContext, unsigned, const char **, const size_t *, int *))                                 \
    X(int, clEnqueueCopyBuffer,                                                                    \
      (ClQueue, ClMemory, ClMemory, size_t, size_t, size_t, OPENCL_EVENTS))                        \
    X(int, clEnqueueFillBuffer,                                                                    \
      (ClQueue, ClMemory, const void *, size_t, size_t, size_t, OPENCL_EVENTS))                    \
    X(void *, clEnqueueMapBuffer,                                                                  \
      (ClQueue, ClMemory, unsigned, uint64_t, size_t, size_t, OPENCL_EVENTS, int *))               \
    X(int, clEnqueueMarkerWithWaitList, (ClQueue, OPENCL_EVENTS))                                  \
    X(int, clEnqueueNDRangeKernel,                                                                 \
      (ClQueue, ClKernel, unsigned, const size_t *, const size_t *, const size_t *,                \
       OPENCL_EVENTS))                                                                             \
    X(int, clEnqueueReadBuffer,                                                                    \
      (ClQueue, ClMemory, unsigned, size_t, size_t, void *, OPENCL_EVENTS))                        \
    X(int, clEnqueueUnmapMemObject, (ClQueue, ClMemory, void *, OPENCL_EVENTS))                    \
    X(int, clEnqueueWriteBuffer,                                                                   \
      (ClQueue, ClMemory, unsigned, size_t, size_t, const void *, OPENCL_EVENTS))                  \
    X(int, clFinish, (ClQueue))                                                                    \
    X(int, clFlush, (ClQueue))                                                                     \
    X(int, clGetDeviceIDs, (ClPlatform, uint64_t, unsigned, ClDevice *, unsigned *))               \
    X(int, clGetDeviceInfo, (ClDevice, unsigned, size_t, void *, size_t *))                        \
    X(int, clGetPlatformIDs, (unsigned, ClPlatform *, unsigned *))                                 \
    X(int, clGetProgramBuildInfo, (ClProgram, ClDevice, unsigned, size_t, void *, size_t *))       \
    X(int, clReleaseCommandQueue, (ClQueue))                                                       \
    X(int, clReleaseEvent, (ClEvent))                                                              \
    X(int, clReleaseKernel, (ClKernel))                                                            \
    X(int, clReleaseMemObject, (ClMemory))                                                         \
    X(int, clReleaseProgram, (ClProgram))                                                          \
    X(int, clSetKernelArg, (ClKernel, unsigned, size_t, const void *))                             \
    X(int, clWaitForEvents, (unsigned, const ClEvent *))

#define OPENCL_ENUMERATOR(ours, theirs, value) ours = (value),
enum { OPENCL_CONSTANTS(OPENCL_ENUMERATOR) };
