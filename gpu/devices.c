#include "gpu/devices.h"

const char *const gpu_device_names[] = {"cpu", "cuda", "opencl", NULL};

typedef struct {
    GpuDevice *device;
    char *source;
    void *program;
} Built;

G_LOCK_DEFINE_STATIC(devices);
static GArray *found[BPAR_OPENCL + 1]; // of GpuDevice
static GSList *built;

static int processors_last(const void *left, const void *right)
{
    return ((const GpuDevice *)left)->is_processor - ((const GpuDevice *)right)->is_processor;
}

static GArray *list_anew(const GpuDriver *driver, GError **error)
{
    g_autoptr(GArray) devices = g_array_new(false, true, sizeof(GpuDevice));
    if (!driver->list(devices, error))
        return NULL;
    g_array_sort(devices, processors_last);
    for (guint i = 0; i < devices->len; i++) {
        g_array_index(devices, GpuDevice, i).driver = driver;
        g_array_index(devices, GpuDevice, i).index = (int)i;
    }
    return g_steal_pointer(&devices);
}

static GArray *list(bpar_device kind, GError **error)
{
    G_LOCK(devices);
    if (!found[kind])
        found[kind] = list_anew(kind == BPAR_CUDA ? &gpu_cuda_driver : &gpu_opencl_driver, error);
    GArray *devices = found[kind];
    G_UNLOCK(devices);
    return devices;
}

// This process's place among those that Open MPI, MPICH or Slurm started on its node.
static guint64 local_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                        "SLURM_LOCALID"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_getenv(names[i]))
            return g_ascii_strtoull(g_getenv(names[i]), NULL, 10);
    return 0;
}

// A processor that OpenCL shows is dealt out only where there is nothing else.
static GpuDevice *deal_out(GArray *devices)
{
    GpuDevice *all = &g_array_index(devices, GpuDevice, 0);
    guint count = 1;
    while (count < devices->len && all[count].is_processor == all[0].is_processor)
        count++;
    return &all[local_rank() % count];
}

GpuDevice *gpu_device_choose(bpar_device kind, GError **error)
{
    if (kind != BPAR_CUDA && kind != BPAR_OPENCL) {
        fail(error, "there is no kind of device numbered %d", (int)kind);
        return NULL;
    }
    GArray *devices = list(kind, error);
    if (!devices) {
        g_prefix_error(error, "there is no %s device: ", gpu_device_names[kind]);
        return NULL;
    }
    const char *wanted = g_getenv("BPAR_DEVICE_INDEX");
    guint64 index;
    if (!wanted || !*wanted)
        return deal_out(devices);
    if (g_ascii_string_to_unsigned(wanted, 10, 0, devices->len - 1, &index, NULL))
        return &g_array_index(devices, GpuDevice, index);
    fail(error, "BPAR_DEVICE_INDEX is %s, and the %s devices go from 0 to %u", wanted,
         gpu_device_names[kind], devices->len - 1);
    return NULL;
}

static bool build_once(GpuDevice *device, const char *source, void **program, GError **error)
{
    for (const GSList *link = built; link; link = link->next) {
        const Built *old = link->data;
        if (old->device == device && g_str_equal(old->source, source)) {
            *program = old->program;
            return true;
        }
    }
    if ((!device->context && !device->driver->open(device, error)) ||
        !device->driver->build(device, source, program, error))
        return false;
    Built made = {device, g_strdup(source), *program};
    built = g_slist_prepend(built, g_memdup2(&made, sizeof made));
    return true;
}

bool gpu_device_build(GpuDevice *device, const char *source, void **program, GError **error)
{
    G_LOCK(devices);
    bool is_built = build_once(device, source, program, error);
    G_UNLOCK(devices);
    return is_built;
}

bool gpu_device_blame(const GpuDevice *device, GError **error)
{
    return fail_within(error, "%s device %d (%s): ", device->driver->name, device->index,
                       device->name);
}

char *gpu_devices_describe(void)
{
    GString *text = g_string_new(NULL);
    for (bpar_device kind = BPAR_CUDA; kind <= BPAR_OPENCL; kind++) {
        g_autoptr(GError) error = NULL;
        const GArray *devices = list(kind, &error);
        if (!devices)
            g_string_append_printf(text, "%-6s  none: %s\n", gpu_device_names[kind],
                                   error->message);
        for (guint i = 0; devices && i < devices->len; i++) {
            const GpuDevice *device = &g_array_index(devices, GpuDevice, i);
            g_string_append_printf(text, "%-6s  %u  %s, %.1f GB%s\n", gpu_device_names[kind], i,
                                   device->name, (double)device->bytes / 1e9,
                                   device->is_processor ? ", a processor" : "");
        }
    }
    return g_string_free(text, false);
}
