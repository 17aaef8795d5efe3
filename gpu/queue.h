// A queue of copies and launches on one device, for one thread at a time.
//
// Work runs in order, while the host goes on. The first failure is kept: all later calls do
// nothing, and gpu_wait reports it from then on. So a caller checks once, before it uses what it
// downloaded.
#pragma once

#include "gpu/drivers/driver.h"

#include <bpar/device.h>

typedef struct {
    const char *name;
    int lanes;
} GpuKernel;

// An integer of the host's that the kernels use by the same name.
typedef struct {
    const char *name;
    int value;
} GpuConstant;

#define GPU_CONSTANT(name) {#name, name}

// Both lists end with an empty entry.
typedef struct {
    const char *text; // gpu/dialect.h, and kernels written in it
    const GpuConstant *constants;
    const GpuKernel *kernels;
} GpuProgram;

// What a compiler is given.
char *gpu_program_source(GpuProgram program);

// It starts as all zeros, and must stay where it is until its queue is freed.
typedef struct {
    GpuAllocation memory;
    size_t bytes;
} GpuBuffer;

typedef struct Gpu Gpu;

// Borrows the program's kernels. NULL on failure.
Gpu *gpu_new(bpar_device kind, GpuProgram program, GError **error);
// Frees its buffers too.
void gpu_free(Gpu *gpu);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gpu, gpu_free)

// Fails the queue at once if its device could not hold so much more.
void gpu_require(Gpu *gpu, double bytes);
// Both make a buffer at least so large. The first may lose what it holds.
void gpu_reserve(Gpu *gpu, GpuBuffer *buffer, size_t bytes);
void gpu_extend(Gpu *gpu, GpuBuffer *buffer, size_t bytes);

// The caller may reuse `from` at once.
void gpu_upload(Gpu *gpu, GpuBuffer *to, size_t offset, const void *from, size_t bytes);
// The bytes arrive by the end of the next gpu_wait, if that succeeds.
void gpu_download(Gpu *gpu, void *to, const GpuBuffer *from, size_t offset, size_t bytes);
void gpu_copy(Gpu *gpu, GpuBuffer *to, const GpuBuffer *from, size_t bytes);

// These reserve the bytes, and fill them. Zeros come in whole words.
void gpu_put(Gpu *gpu, GpuBuffer *buffer, const void *from, size_t bytes);
void gpu_put_zeros(Gpu *gpu, GpuBuffer *buffer, size_t bytes);

// Runs one of the program's kernels, if there are any groups. The buffers end with NULL.
void gpu_launch(Gpu *gpu, int kernel, long groups, const void *shape, size_t shape_bytes,
                const GpuBuffer *const *buffers);
#define GPU_LAUNCH(gpu, kernel, groups, shape, ...)                                                \
    gpu_launch(gpu, kernel, groups, &(shape), sizeof(shape),                                       \
               (const GpuBuffer *const[]){__VA_ARGS__, NULL})

// Waits for all the work so far.
bool gpu_wait(Gpu *gpu, GError **error);
// Reports a failure that is known already, and does not wait.
bool gpu_check(const Gpu *gpu, GError **error);
