// Copies pass through two page-locked *trays*. The device works on one while the host fills or
// empties the other, and many small copies share one wait.
#include "gpu/queue.h"

#include "gpu/devices.h"

#include <string.h>

enum { TRAY_BYTES = 1 << 20, TRAY_ALIGNMENT = 64 };

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} Delivery;

typedef struct {
    size_t used;
    bool is_marked;
    GArray *deliveries;
} Tray;

typedef struct {
    const GpuKernel *entry;
    void *handle;
    long launches;
    gint64 microseconds;
} Kernel;

struct Gpu {
    const GpuDriver *driver;
    GpuStream stream;
    GError *error;
    GArray *kernels;
    bool is_profiled;
    GPtrArray *buffers;
    double taken; // bytes
    Tray trays[GPU_MARKS];
    int tray; // the one being filled
};

// Calls the driver, unless the queue has failed.
#define DRIVE(gpu, operation, ...)                                                                 \
    (!(gpu)->error && (gpu)->driver->operation(&(gpu)->stream, __VA_ARGS__, &(gpu)->error))

// ---- Trays ----

static void empty_tray(Gpu *gpu, int index)
{
    Tray *tray = &gpu->trays[index];
    if (tray->is_marked && DRIVE(gpu, await, index))
        for (guint i = 0; i < tray->deliveries->len; i++) {
            const Delivery *delivery = &g_array_index(tray->deliveries, Delivery, i);
            memcpy(delivery->to, delivery->from, delivery->bytes);
        }
    *tray = (Tray){.deliveries = g_array_set_size(tray->deliveries, 0)};
}

static void change_trays(Gpu *gpu)
{
    gpu->trays[gpu->tray].is_marked = DRIVE(gpu, mark, gpu->tray);
    gpu->tray = 1 - gpu->tray;
    empty_tray(gpu, gpu->tray);
}

// Returns room for the first `*taken` of the bytes.
static char *take_room(Gpu *gpu, size_t bytes, size_t *taken)
{
    if (gpu->trays[gpu->tray].used == TRAY_BYTES)
        change_trays(gpu);
    size_t used = gpu->trays[gpu->tray].used;
    *taken = MIN(bytes, TRAY_BYTES - used);
    gpu->trays[gpu->tray].used += (*taken + TRAY_ALIGNMENT - 1) / TRAY_ALIGNMENT * TRAY_ALIGNMENT;
    return gpu->stream.staging + (size_t)gpu->tray * TRAY_BYTES + used;
}

void gpu_upload(Gpu *gpu, GpuBuffer *to, size_t offset, const void *from, size_t bytes)
{
    for (size_t done = 0, part; done < bytes && !gpu->error; done += part) {
        char *room = take_room(gpu, bytes - done, &part);
        memcpy(room, (const char *)from + done, part);
        (void)DRIVE(gpu, upload, to->memory, offset + done, room, part);
    }
}

void gpu_download(Gpu *gpu, void *to, const GpuBuffer *from, size_t offset, size_t bytes)
{
    for (size_t done = 0, part; done < bytes && !gpu->error; done += part) {
        char *room = take_room(gpu, bytes - done, &part);
        Delivery delivery = {(char *)to + done, room, part};
        if (DRIVE(gpu, download, room, from->memory, offset + done, part))
            g_array_append_val(gpu->trays[gpu->tray].deliveries, delivery);
    }
}

bool gpu_check(const Gpu *gpu, GError **error)
{
    if (!gpu->error)
        return true;
    g_propagate_error(error, g_error_copy(gpu->error));
    return gpu_device_blame(gpu->stream.device, error);
}

bool gpu_wait(Gpu *gpu, GError **error)
{
    change_trays(gpu);
    empty_tray(gpu, 1 - gpu->tray);
    return gpu_check(gpu, error);
}

// ---- Buffers ----

void gpu_require(Gpu *gpu, double bytes)
{
    double room = (double)gpu->stream.device->bytes;
    if (gpu->taken + bytes > room)
        fail(unless_set(&gpu->error), "it is too small: %.2f GB are needed, and it has %.2f GB",
             (gpu->taken + bytes) / 1e9, room / 1e9);
}

static GpuBuffer allocate(Gpu *gpu, size_t bytes)
{
    GpuBuffer buffer = {0};
    uint64_t most = gpu->stream.device->most_buffer_bytes;
    gpu_require(gpu, (double)bytes);
    if (bytes > most)
        fail(unless_set(&gpu->error),
             "it is too small: %.2f GB are needed in one piece, and it allows %.2f GB",
             (double)bytes / 1e9, (double)most / 1e9);
    if (gpu->error)
        return buffer;
    if (!DRIVE(gpu, allocate, bytes, &buffer.memory))
        g_prefix_error(&gpu->error, "no room for %.2f GB more: ", (double)bytes / 1e9);
    buffer.bytes = buffer.memory.address ? bytes : 0;
    gpu->taken += (double)buffer.bytes;
    return buffer;
}

static void release(Gpu *gpu, GpuBuffer *buffer)
{
    if (buffer->bytes)
        gpu->driver->release(&gpu->stream, buffer->memory, unless_set(&gpu->error));
    gpu->taken -= (double)buffer->bytes;
    *buffer = (GpuBuffer){0};
}

// A buffer that grows does so by a quarter at least, so that it seldom moves.
static void grow(Gpu *gpu, GpuBuffer *buffer, size_t bytes, bool keeps)
{
    if (bytes <= buffer->bytes || gpu->error)
        return;
    if (!buffer->bytes)
        g_ptr_array_add(gpu->buffers, buffer);
    bytes = MAX(bytes, MIN(buffer->bytes / 4 * 5, gpu->stream.device->most_buffer_bytes));
    if (!keeps)
        release(gpu, buffer);
    GpuBuffer larger = allocate(gpu, bytes);
    gpu_copy(gpu, &larger, buffer, buffer->bytes);
    release(gpu, buffer);
    *buffer = larger;
}

void gpu_reserve(Gpu *gpu, GpuBuffer *buffer, size_t bytes)
{
    grow(gpu, buffer, bytes, false);
}

void gpu_extend(Gpu *gpu, GpuBuffer *buffer, size_t bytes)
{
    grow(gpu, buffer, bytes, true);
}

void gpu_copy(Gpu *gpu, GpuBuffer *to, const GpuBuffer *from, size_t bytes)
{
    if (bytes)
        (void)DRIVE(gpu, copy, to->memory, 0, from->memory, bytes);
}

void gpu_put(Gpu *gpu, GpuBuffer *buffer, const void *from, size_t bytes)
{
    gpu_reserve(gpu, buffer, bytes);
    gpu_upload(gpu, buffer, 0, from, bytes);
}

void gpu_put_zeros(Gpu *gpu, GpuBuffer *buffer, size_t bytes)
{
    gpu_reserve(gpu, buffer, bytes);
    if (bytes)
        (void)DRIVE(gpu, zero, buffer->memory, MIN(bytes, GPU_MOST_ZEROED));
    for (size_t done = GPU_MOST_ZEROED; done < bytes; done += GPU_MOST_ZEROED)
        (void)DRIVE(gpu, copy, buffer->memory, done, buffer->memory,
                    MIN(bytes - done, GPU_MOST_ZEROED));
}

// ---- Launches ----

static void launch_timed(Gpu *gpu, Kernel *kernel, GpuLaunch *launch)
{
    gpu_wait(gpu, NULL);
    gint64 start = g_get_monotonic_time();
    (void)DRIVE(gpu, launch, launch);
    gpu_wait(gpu, NULL);
    kernel->microseconds += g_get_monotonic_time() - start;
    kernel->launches++;
}

void gpu_launch(Gpu *gpu, int kernel, long groups, const void *shape, size_t shape_bytes,
                const GpuBuffer *const *buffers)
{
    Kernel *own = &g_array_index(gpu->kernels, Kernel, kernel);
    GpuLaunch launch = {own->handle, groups, own->entry->lanes, shape, .shape_bytes = shape_bytes};
    for (; *buffers; buffers++) {
        g_assert(launch.buffer_count < GPU_MOST_BUFFERS);
        launch.buffers[launch.buffer_count++] = (*buffers)->memory;
    }
    if (groups > G_MAXINT32)
        fail(unless_set(&gpu->error), "%s needs %ld groups, which is more than a launch can have",
             own->entry->name, groups);
    else if (groups > 0 && gpu->is_profiled)
        launch_timed(gpu, own, &launch);
    else if (groups > 0)
        (void)DRIVE(gpu, launch, &launch);
}

// ---- The queue ----

char *gpu_program_source(GpuProgram program)
{
    GString *source = g_string_new(NULL);
    for (const GpuConstant *constant = program.constants; constant->name; constant++)
        g_string_append_printf(source, "#define %s (%d)\n", constant->name, constant->value);
    return g_string_free(g_string_append(source, program.text), false);
}

static void start(Gpu *gpu, GpuProgram program)
{
    g_autofree char *source = gpu_program_source(program);
    void *built = NULL;
    if (!gpu_device_build(gpu->stream.device, source, &built, &gpu->error) ||
        !DRIVE(gpu, start, (size_t)GPU_MARKS * TRAY_BYTES))
        return;
    for (Kernel kernel = {.entry = program.kernels}; kernel.entry->name; kernel.entry++)
        if (DRIVE(gpu, find_kernel, built, kernel.entry->name, &kernel.handle))
            g_array_append_val(gpu->kernels, kernel);
}

Gpu *gpu_new(bpar_device kind, GpuProgram program, GError **error)
{
    GpuDevice *device = gpu_device_choose(kind, error);
    if (!device)
        return NULL;
    g_autoptr(Gpu) gpu = g_new(Gpu, 1);
    *gpu = (Gpu){.driver = device->driver,
                 .stream.device = device,
                 .kernels = g_array_new(false, false, sizeof(Kernel)),
                 .is_profiled = g_strcmp0(g_getenv("BPAR_DEVICE_PROFILE"), "1") == 0,
                 .buffers = g_ptr_array_new()};
    for (int i = 0; i < GPU_MARKS; i++)
        gpu->trays[i].deliveries = g_array_new(false, false, sizeof(Delivery));
    start(gpu, program);
    return gpu_wait(gpu, error) ? g_steal_pointer(&gpu) : NULL;
}

static void drop_kernel(Gpu *gpu, const Kernel *kernel)
{
    if (kernel->launches > 0)
        g_printerr("%-16s %8ld launches %12.1f us each\n", kernel->entry->name, kernel->launches,
                   (double)kernel->microseconds / (double)kernel->launches);
    if (gpu->driver->drop_kernel)
        gpu->driver->drop_kernel(kernel->handle, unless_set(&gpu->error));
}

// A failure here spoils no result, and has no caller to go to.
void gpu_free(Gpu *gpu)
{
    if (!gpu)
        return;
    bool was_well = !gpu->error;
    for (guint i = 0; i < gpu->buffers->len; i++)
        release(gpu, gpu->buffers->pdata[i]);
    gpu->driver->stop(&gpu->stream, unless_set(&gpu->error));
    for (guint i = 0; i < gpu->kernels->len; i++)
        drop_kernel(gpu, &g_array_index(gpu->kernels, Kernel, i));
    if (was_well && gpu->error && !gpu_device_blame(gpu->stream.device, &gpu->error))
        g_printerr("bpar: warning: %s\n", gpu->error->message);
    for (int i = 0; i < GPU_MARKS; i++)
        g_array_unref(gpu->trays[i].deliveries);
    g_ptr_array_unref(gpu->buffers);
    g_array_unref(gpu->kernels);
    g_clear_error(&gpu->error);
    g_free(gpu);
}
