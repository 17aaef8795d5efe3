// CUDA, through the driver's API. It works in the device's primary context, which the runtime API
// shares, and leaves the calling thread's current context as it was.
#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/driver.h"
#include "gpu/drivers/loader.h"
#include "gpu/drivers/nvrtc.h"

static struct {
    CUDA_FUNCTIONS(AS_MEMBER)
} cuda;

static bool check(const char *name, unsigned status, GError **error)
{
    const char *cause = NULL;
    if (status == 0)
        return true;
    if (cuda.cuGetErrorString(status, &cause) != 0 || !cause)
        return fail(error, "%s: error %u", name, status);
    return fail(error, "%s: %s", name, cause);
}

#define CALL(error, name, ...) check(#name, cuda.name(__VA_ARGS__), error)

static bool leave_context(bool is_well, GError **error)
{
    CudaContext left;
    return CALL(unless_set(error), cuCtxPopCurrent_v2, &left) && is_well;
}

#define CALL_ON(device, error, ...)                                                                \
    (CALL(error, cuCtxPushCurrent_v2, (device)->context) &&                                        \
     leave_context(CALL(error, __VA_ARGS__), error))

// ---- Devices ----

static bool describe(GpuDevice *device, int index, GError **error)
{
    size_t bytes = 0;
    bool is_known =
        CALL(error, cuDeviceGet, &device->ordinal, index) &&
        CALL(error, cuDeviceGetName, device->name, sizeof device->name - 1, device->ordinal) &&
        CALL(error, cuDeviceTotalMem_v2, &bytes, device->ordinal);
    device->bytes = device->most_buffer_bytes = bytes;
    return is_known;
}

static bool list(GArray *devices, GError **error)
{
    static const char *const files[] = {"libcuda.so.1", NULL};
    static const char *const names[] = {CUDA_FUNCTIONS(AS_NAME) NULL};
    int count = 0;
    if (!gpu_load_functions(files, names, &cuda, error))
        return fail_within(error, "NVIDIA's driver does not load: ");
    if (!CALL(error, cuInit, 0) || !CALL(error, cuDeviceGetCount, &count))
        return false;
    for (int index = 0; index < count; index++) {
        GpuDevice device = {0};
        if (!describe(&device, index, error))
            return false;
        g_array_append_val(devices, device);
    }
    return count > 0 || fail(error, "the driver shows none");
}

static bool open_device(GpuDevice *device, GError **error)
{
    CudaContext context;
    if (!CALL(error, cuDevicePrimaryCtxRetain, &context, device->ordinal))
        return false;
    device->context = context;
    return true;
}

static bool build(GpuDevice *device, const char *source, void **program, GError **error)
{
    int version = 0, major = 0, minor = 0;
    if (!CALL(error, cuDriverGetVersion, &version) ||
        !CALL(error, cuDeviceGetAttribute, &major, CUDA_MAJOR, device->ordinal) ||
        !CALL(error, cuDeviceGetAttribute, &minor, CUDA_MINOR, device->ordinal) ||
        !gpu_nvrtc_load(version / 1000, error))
        return false;
    g_autoptr(GBytes) code = gpu_nvrtc_compile(source, 10 * major + minor, NULL, error);
    CudaModule module = NULL;
    if (!code || !CALL_ON(device, error, cuModuleLoadData, &module, g_bytes_get_data(code, NULL)))
        return false;
    *program = module;
    return true;
}

// ---- Streams ----

static bool start(GpuStream *stream, size_t staging_bytes, GError **error)
{
    CudaStream queue = NULL;
    void *staging = NULL;
    bool is_made = CALL_ON(stream->device, error, cuStreamCreate, &queue, CUDA_NON_BLOCKING) &&
                   CALL_ON(stream->device, error, cuMemAllocHost_v2, &staging, staging_bytes);
    stream->queue = queue;
    stream->staging = staging;
    for (int i = 0; is_made && i < GPU_MARKS; i++) {
        CudaEvent event = NULL;
        is_made = CALL_ON(stream->device, error, cuEventCreate, &event, CUDA_UNTIMED);
        stream->marks[i] = event;
    }
    return is_made;
}

static bool finish(GpuStream *stream, GError **error)
{
    return CALL_ON(stream->device, error, cuStreamSynchronize, stream->queue);
}

static bool stop(GpuStream *stream, GError **error)
{
    if (!stream->queue)
        return true;
    bool is_well = finish(stream, error);
    for (int i = 0; i < GPU_MARKS && stream->marks[i]; i++)
        is_well &= CALL_ON(stream->device, unless_set(error), cuEventDestroy_v2, stream->marks[i]);
    if (stream->staging)
        is_well &= CALL_ON(stream->device, unless_set(error), cuMemFreeHost, stream->staging);
    return CALL_ON(stream->device, unless_set(error), cuStreamDestroy_v2, stream->queue) && is_well;
}

static bool find_kernel(GpuStream *stream, void *program, const char *name, void **kernel,
                        GError **error)
{
    CudaFunction function = NULL;
    bool is_found = CALL_ON(stream->device, error, cuModuleGetFunction, &function, program, name);
    *kernel = function;
    return is_found;
}

static bool allocate(GpuStream *stream, size_t bytes, GpuAllocation *memory, GError **error)
{
    return CALL_ON(stream->device, error, cuMemAlloc_v2, &memory->address, bytes);
}

// cuMemFree may wait for the work that uses the memory, but does not promise to.
static bool release(GpuStream *stream, GpuAllocation memory, GError **error)
{
    bool is_idle = finish(stream, error);
    return CALL_ON(stream->device, unless_set(error), cuMemFree_v2, memory.address) && is_idle;
}

// ---- Work ----

static bool upload(GpuStream *stream, GpuAllocation to, size_t offset, const void *from,
                   size_t bytes, GError **error)
{
    return CALL_ON(stream->device, error, cuMemcpyHtoDAsync_v2, to.address + offset, from, bytes,
                   stream->queue);
}

static bool download(GpuStream *stream, void *to, GpuAllocation from, size_t offset, size_t bytes,
                     GError **error)
{
    return CALL_ON(stream->device, error, cuMemcpyDtoHAsync_v2, to, from.address + offset, bytes,
                   stream->queue);
}

static bool copy(GpuStream *stream, GpuAllocation to, size_t offset, GpuAllocation from,
                 size_t bytes, GError **error)
{
    return CALL_ON(stream->device, error, cuMemcpyDtoDAsync_v2, to.address + offset, from.address,
                   bytes, stream->queue);
}

static bool zero(GpuStream *stream, GpuAllocation memory, size_t bytes, GError **error)
{
    return CALL_ON(stream->device, error, cuMemsetD8Async, memory.address, 0, bytes, stream->queue);
}

static bool launch_kernel(GpuStream *stream, GpuLaunch *launch, GError **error)
{
    void *arguments[1 + GPU_MOST_BUFFERS] = {(void *)launch->shape};
    for (int i = 0; i < launch->buffer_count; i++)
        arguments[1 + i] = &launch->buffers[i].address;
    return CALL_ON(stream->device, error, cuLaunchKernel, launch->kernel, (unsigned)launch->groups,
                   1, 1, (unsigned)launch->lanes, 1, 1, 0, stream->queue, arguments, NULL);
}

static bool set_mark(GpuStream *stream, int mark, GError **error)
{
    return CALL_ON(stream->device, error, cuEventRecord, stream->marks[mark], stream->queue);
}

static bool await(GpuStream *stream, int mark, GError **error)
{
    return CALL_ON(stream->device, error, cuEventSynchronize, stream->marks[mark]);
}

const GpuDriver gpu_cuda_driver = {"cuda",      list, open_device,   build,    start,  stop,
                                   find_kernel, NULL, allocate,      release,  upload, download,
                                   copy,        zero, launch_kernel, set_mark, await};
