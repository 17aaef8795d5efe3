// What CUDA and OpenCL have in common. Each call checks the status of every call that it makes.
#pragma once

#include "common/error.h"

#include <stdint.h>

enum { GPU_MOST_BUFFERS = 16, GPU_MARKS = 2 };
// Bytes at the start of a buffer that a driver fills. NVIDIA's OpenCL hangs or fails from 2 GiB on.
enum { GPU_MOST_ZEROED = 1 << 25 };

typedef struct GpuDriver GpuDriver;

typedef struct {
    const GpuDriver *driver;
    int index;
    char name[256];
    uint64_t bytes, most_buffer_bytes;
    bool is_processor;
    union {
        int ordinal; // CUDA's
        void *id;    // OpenCL's
    };
    void *context; // once it is open, and then for the life of the process
} GpuDevice;

// All zero if there is none.
typedef union {
    unsigned long long address; // CUDA's
    void *object;               // OpenCL's
} GpuAllocation;

// Runs what it is given in order.
typedef struct {
    GpuDevice *device;
    void *queue;
    void *marks[GPU_MARKS];
    char *staging; // page-locked, so that copies run while the host goes on
    void *staging_object;
} GpuStream;

typedef struct {
    void *kernel;
    size_t groups, lanes;
    const void *shape;
    size_t shape_bytes;
    GpuAllocation buffers[GPU_MOST_BUFFERS];
    int buffer_count;
} GpuLaunch;

struct GpuDriver {
    const char *name;
    // The caller of these three holds one lock for all. The first appends at least one GpuDevice.
    bool (*list)(GArray *devices, GError **error);
    bool (*open)(GpuDevice *device, GError **error);
    bool (*build)(GpuDevice *device, const char *source, void **program, GError **error);

    // `stop` also takes a stream that `start` left half made.
    bool (*start)(GpuStream *stream, size_t staging_bytes, GError **error);
    bool (*stop)(GpuStream *stream, GError **error);
    bool (*find_kernel)(GpuStream *stream, void *program, const char *name, void **kernel,
                        GError **error);
    bool (*drop_kernel)(void *kernel, GError **error); // NULL if there is no need
    bool (*allocate)(GpuStream *stream, size_t bytes, GpuAllocation *memory, GError **error);
    // Waits for the stream, if it must.
    bool (*release)(GpuStream *stream, GpuAllocation memory, GError **error);

    // None of these waits. The host's side of a copy lies in the staging memory.
    bool (*upload)(GpuStream *stream, GpuAllocation to, size_t offset, const void *from,
                   size_t bytes, GError **error);
    bool (*download)(GpuStream *stream, void *to, GpuAllocation from, size_t offset, size_t bytes,
                     GError **error);
    bool (*copy)(GpuStream *stream, GpuAllocation to, size_t offset, GpuAllocation from,
                 size_t bytes, GError **error);
    bool (*zero)(GpuStream *stream, GpuAllocation memory, size_t bytes, GError **error);
    bool (*launch)(GpuStream *stream, GpuLaunch *launch, GError **error);
    bool (*mark)(GpuStream *stream, int mark, GError **error);

    // Waits for all that came before the mark.
    bool (*await)(GpuStream *stream, int mark, GError **error);
};

extern const GpuDriver gpu_cuda_driver, gpu_opencl_driver;

// For the next step of a clean-up, which goes on after a failure and reports only the first.
static inline GError **unless_set(GError **error)
{
    return error && *error ? NULL : error;
}
