// OpenCL 1.2, through the loader of installed drivers.
#include "gpu/drivers/driver.h"
#include "gpu/drivers/loader.h"
#include "gpu/drivers/opencl_api.h"

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 256 }; // the second of one platform

static struct {
    OPENCL_FUNCTIONS(AS_MEMBER)
} opencl;

static bool check(const char *name, int status, GError **error)
{
    if (status == OPENCL_NO_MEMORY || status == OPENCL_NO_HOST_MEMORY)
        return fail(error, "%s: out of memory", name);
    return status == 0 || fail(error, "%s: %serror %d", name,
                               status == OPENCL_NO_RESOURCES ? "out of resources, " : "", status);
}

#define CALL(error, name, ...) check(#name, opencl.name(__VA_ARGS__), error)
#define ENQUEUE(stream, error, name, ...)                                                          \
    CALL(error, name, (stream)->queue, __VA_ARGS__, 0, NULL, NULL)
// For a function that returns an object, and stores its status through a last parameter.
#define MAKE(object, error, name, ...)                                                             \
    __extension__({                                                                                \
        int status = 0;                                                                            \
        (object) = opencl.name(__VA_ARGS__, &status);                                              \
        check(#name, status, error);                                                               \
    })

// ---- Devices ----

static bool ask(const GpuDevice *device, unsigned question, void *answer, size_t bytes,
                GError **error)
{
    return CALL(error, clGetDeviceInfo, device->id, question, bytes, answer, NULL);
}

static bool describe(GpuDevice *device, GError **error)
{
    uint64_t type = 0;
    bool is_known = ask(device, OPENCL_NAME, device->name, sizeof device->name, error) &&
                    ask(device, OPENCL_BYTES, &device->bytes, sizeof(uint64_t), error) &&
                    ask(device, OPENCL_MOST_BUFFER_BYTES, &device->most_buffer_bytes,
                        sizeof(uint64_t), error) &&
                    ask(device, OPENCL_TYPE, &type, sizeof type, error);
    device->is_processor = !(type & (OPENCL_GPU | OPENCL_ACCELERATOR));
    return is_known;
}

static bool list_platform(ClPlatform platform, GArray *devices, GError **error)
{
    ClDevice ids[MOST_DEVICES];
    unsigned count = 0;
    int status = opencl.clGetDeviceIDs(platform, OPENCL_CPU | OPENCL_GPU | OPENCL_ACCELERATOR,
                                       MOST_DEVICES, ids, &count);
    if (status == OPENCL_NO_DEVICE)
        return true;
    if (!check("clGetDeviceIDs", status, error))
        return false;
    for (unsigned i = 0; i < MIN(count, MOST_DEVICES); i++) {
        GpuDevice device = {.id = ids[i]};
        if (!describe(&device, error))
            return false;
        g_array_append_val(devices, device);
    }
    return true;
}

static bool list(GArray *devices, GError **error)
{
    static const char *const files[] = {"libOpenCL.so.1", NULL};
    static const char *const names[] = {OPENCL_FUNCTIONS(AS_NAME) NULL};
    if (!gpu_load_functions(files, names, &opencl, error))
        return fail_within(error, "OpenCL does not load: ");
    ClPlatform platforms[MOST_PLATFORMS];
    unsigned count = 0;
    int status = opencl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (status == OPENCL_NO_PLATFORM)
        return fail(error, "no OpenCL driver is installed");
    if (!check("clGetPlatformIDs", status, error))
        return false;
    for (unsigned i = 0; i < MIN(count, MOST_PLATFORMS); i++)
        if (!list_platform(platforms[i], devices, error))
            return false;
    return devices->len > 0 || fail(error, "the drivers show none");
}

static bool open_device(GpuDevice *device, GError **error)
{
    ClDevice id = device->id;
    intptr_t properties[] = {OPENCL_CONTEXT_PLATFORM, 0, 0};
    return ask(device, OPENCL_PLATFORM, &properties[1], sizeof(ClPlatform), error) &&
           MAKE(device->context, error, clCreateContext, properties, 1, &id, NULL, NULL);
}

// The build's own error stands, whatever becomes of these calls.
static bool refuse_program(GpuDevice *device, ClProgram program, GError **error)
{
    size_t bytes = 0;
    if (CALL(NULL, clGetProgramBuildInfo, program, device->id, OPENCL_BUILD_LOG, 0, NULL, &bytes)) {
        g_autofree char *log = g_malloc0(bytes + 1);
        if (CALL(NULL, clGetProgramBuildInfo, program, device->id, OPENCL_BUILD_LOG, bytes, log,
                 NULL))
            g_prefix_error(error, "%s\n", g_strchomp(log));
    }
    CALL(NULL, clReleaseProgram, program);
    return false;
}

static bool build(GpuDevice *device, const char *source, void **program, GError **error)
{
    ClDevice id = device->id;
    uint64_t floats = 0;
    if (!ask(device, OPENCL_FLOATS, &floats, sizeof floats, error) ||
        !MAKE(*program, error, clCreateProgramWithSource, device->context, 1, &source, NULL))
        return false;
    const char *options = floats & OPENCL_ROUNDS_CORRECTLY
                              ? "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"
                              : "-cl-std=CL1.2";
    return CALL(error, clBuildProgram, *program, 1, &id, options, NULL, NULL) ||
           refuse_program(device, *program, error);
}

// ---- Streams ----

// A mapped buffer on the host is how drivers give out page-locked memory.
static bool start(GpuStream *stream, size_t staging_bytes, GError **error)
{
    const GpuDevice *device = stream->device;
    return MAKE(stream->queue, error, clCreateCommandQueue, device->context, device->id, 0) &&
           MAKE(stream->staging_object, error, clCreateBuffer, device->context,
                OPENCL_READ_WRITE | OPENCL_ON_HOST, staging_bytes, NULL) &&
           MAKE(stream->staging, error, clEnqueueMapBuffer, stream->queue, stream->staging_object,
                true, OPENCL_MAP_READ | OPENCL_MAP_WRITE, 0, staging_bytes, 0, NULL, NULL);
}

static bool drop_mark(GpuStream *stream, int mark, GError **error)
{
    ClEvent event = g_steal_pointer(&stream->marks[mark]);
    return !event || CALL(error, clReleaseEvent, event);
}

static bool stop(GpuStream *stream, GError **error)
{
    if (!stream->queue)
        return true;
    bool is_well = !stream->staging || ENQUEUE(stream, error, clEnqueueUnmapMemObject,
                                               stream->staging_object, stream->staging);
    is_well &= CALL(unless_set(error), clFinish, stream->queue);
    for (int i = 0; i < GPU_MARKS; i++)
        is_well &= drop_mark(stream, i, unless_set(error));
    if (stream->staging_object)
        is_well &= CALL(unless_set(error), clReleaseMemObject, stream->staging_object);
    return CALL(unless_set(error), clReleaseCommandQueue, stream->queue) && is_well;
}

static bool find_kernel(G_GNUC_UNUSED GpuStream *stream, void *program, const char *name,
                        void **kernel, GError **error)
{
    return MAKE(*kernel, error, clCreateKernel, program, name);
}

static bool drop_kernel(void *kernel, GError **error)
{
    return CALL(error, clReleaseKernel, kernel);
}

static bool allocate(GpuStream *stream, size_t bytes, GpuAllocation *memory, GError **error)
{
    return MAKE(memory->object, error, clCreateBuffer, stream->device->context, OPENCL_READ_WRITE,
                bytes, NULL);
}

// The buffer lasts until the work that uses it has ended.
static bool release(G_GNUC_UNUSED GpuStream *stream, GpuAllocation memory, GError **error)
{
    return CALL(error, clReleaseMemObject, memory.object);
}

// ---- Work ----

static bool upload(GpuStream *stream, GpuAllocation to, size_t offset, const void *from,
                   size_t bytes, GError **error)
{
    return ENQUEUE(stream, error, clEnqueueWriteBuffer, to.object, false, offset, bytes, from);
}

static bool download(GpuStream *stream, void *to, GpuAllocation from, size_t offset, size_t bytes,
                     GError **error)
{
    return ENQUEUE(stream, error, clEnqueueReadBuffer, from.object, false, offset, bytes, to);
}

static bool copy(GpuStream *stream, GpuAllocation to, size_t offset, GpuAllocation from,
                 size_t bytes, GError **error)
{
    return ENQUEUE(stream, error, clEnqueueCopyBuffer, from.object, to.object, 0, offset, bytes);
}

static bool zero(GpuStream *stream, GpuAllocation memory, size_t bytes, GError **error)
{
    static const uint32_t word = 0;
    return ENQUEUE(stream, error, clEnqueueFillBuffer, memory.object, &word, sizeof word, 0, bytes);
}

static bool launch_kernel(GpuStream *stream, GpuLaunch *launch, GError **error)
{
    bool is_set =
        CALL(error, clSetKernelArg, launch->kernel, 0, launch->shape_bytes, launch->shape);
    for (int i = 0; is_set && i < launch->buffer_count; i++)
        is_set = CALL(error, clSetKernelArg, launch->kernel, 1 + i, sizeof(void *),
                      &launch->buffers[i].object);
    size_t all = launch->groups * launch->lanes;
    return is_set &&
           ENQUEUE(stream, error, clEnqueueNDRangeKernel, launch->kernel, 1, NULL, &all,
                   &launch->lanes) &&
           CALL(error, clFlush, stream->queue);
}

static bool set_mark(GpuStream *stream, int mark, GError **error)
{
    ClEvent event = NULL;
    bool is_set = drop_mark(stream, mark, error) &&
                  CALL(error, clEnqueueMarkerWithWaitList, stream->queue, 0, NULL, &event) &&
                  CALL(error, clFlush, stream->queue);
    stream->marks[mark] = event;
    return is_set;
}

static bool await(GpuStream *stream, int mark, GError **error)
{
    ClEvent event = stream->marks[mark];
    return CALL(error, clWaitForEvents, 1, &event);
}

const GpuDriver gpu_opencl_driver = {
    "opencl", list,   open_device, build, start, stop,          find_kernel, drop_kernel, allocate,
    release,  upload, download,    copy,  zero,  launch_kernel, set_mark,    await};
