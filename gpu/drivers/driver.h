// What CUDA and OpenCL have in common. Each call checks the status of every call that it makes.
#pragma once

#include "common/error.h"

#include <stdint.h>

enum { GPU_MOST_BUFFERS = 12, GPU_MARKS = 2 };

typedef struct Driver Driver;

typedef struct {
    const Driver *driver;
    int index;
    char name[256];
    uint64_t bytes, most_buffer_bytes;
    bool is_processor;
    union {
        int ordinal; // CUDA's
        void *id;    // OpenCL's
    };
    void *context; // once it is open, and then for the life of the process
} Device;

// All zero if there is none.
typedef union {
    unsigned long long address; // CUDA's
    void *object;               // OpenCL's
} Allocation;

// Runs what it is given in order.
typedef struct {
    Device *device;
    void *queue;
    void *marks[GPU_MARKS];
    char *staging; // page-locked, so that copies run while the host goes on
    void *staging_object;
} Stream;

typedef struct {
    void *kernel;
    size_t groups, lanes;
    const void *shape;
    size_t shape_bytes;
    Allocation buffers[GPU_MOST_BUFFERS];
    int buffer_count;
} Launch;

struct Driver {
    const char *name;
    // The caller of these three holds one lock for all. The first appends at least one Device.
    bool (*list)(GArray *devices, GError **error);
    bool (*open)(Device *device, GError **error);
    bool (*build)(Device *device, const char *source, void **program, GError **error);

    // `stop` also takes a stream that `start` left half made.
    bool (*start)(Stream *stream, size_t staging_bytes, GError **error);
    bool (*stop)(Stream *stream, GError **error);
    bool (*find_kernel)(Stream *stream, void *program, const char *name, void **kernel,
                        GError **error);
    bool (*drop_kernel)(void *kernel, GError **error); // NULL if there is no need
    bool (*allocate)(Stream *stream, size_t bytes, Allocation *memory, GError **error);
    // Waits for the stream, if it must.
    bool (*release)(Stream *stream, Allocation memory, GError **error);

    // None of these waits. The host's side of a copy lies in the staging memory.
    bool (*upload)(Stream *stream, Allocation to, size_t offset, const void *from, size_t bytes,
                   GError **error);
    bool (*download)(Stream *stream, void *to, Allocation from, size_t offset, size_t bytes,
                     GError **error);
    bool (*copy)(Stream *stream, Allocation to, Allocation from, size_t bytes, GError **error);
    bool (*zero)(Stream *stream, Allocation memory, size_t bytes, GError **error);
    bool (*launch)(Stream *stream, Launch *launch, GError **error);
    bool (*mark)(Stream *stream, int mark, GError **error);

    // Waits for all that came before the mark.
    bool (*await)(Stream *stream, int mark, GError **error);
};

extern const Driver gpu_cuda_driver, gpu_opencl_driver;

// For the next step of a clean-up, which goes on after a failure and reports only the first.
static inline GError **unless_set(GError **error)
{
    return error && *error ? NULL : error;
}
