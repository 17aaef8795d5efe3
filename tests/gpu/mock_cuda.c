#include "gpu/mock_cuda.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define DECLARE(result, name, parameters) result name parameters;
CUDA_FUNCTIONS(DECLARE)

enum { FAILURE = 999, FIRST_DEVICE = 40 }; // a device's handle need not be its index

typedef enum { ON_DEVICE, PAGE_LOCKED, STREAM, EVENT } Kind;

typedef struct {
    Kind kind;
    size_t bytes;
    char data[];
} Object;

MockCuda mock_cuda;
static bool is_started, is_busy;
static GSList *objects;
static char contexts[MOCK_DEVICES];
static char image;

static bool fails(const char *name)
{
    if (!mock_cuda.failed || mock_cuda.failure || !g_hash_table_add(mock_cuda.failed, (char *)name))
        return false;
    mock_cuda.failure = name;
    return true;
}

#define ENTER(condition)                                                                           \
    do {                                                                                           \
        g_assert_true(condition);                                                                  \
        if (fails(__func__))                                                                       \
            return FAILURE;                                                                        \
    } while (0)

static bool is_device(int device)
{
    return is_started && device >= FIRST_DEVICE && device < FIRST_DEVICE + MOCK_DEVICES;
}

static void *make(Kind kind, size_t bytes)
{
    Object *object = memset(g_malloc(sizeof(Object) + bytes), 0xa5, sizeof(Object) + bytes);
    *object = (Object){kind, bytes};
    objects = g_slist_prepend(objects, object);
    mock_cuda.objects++;
    return object->data;
}

// The object that holds these bytes, if a context is current.
static Object *find(Kind kind, const void *start, size_t bytes)
{
    for (const GSList *link = objects; link && mock_cuda.contexts == 1; link = link->next) {
        Object *object = link->data;
        uintptr_t offset = (uintptr_t)start - (uintptr_t)object->data;
        if (object->kind == kind && offset <= object->bytes && bytes <= object->bytes - offset)
            return object;
    }
    return NULL;
}

// Even a call that fails frees, so that what is left over is the caller's fault.
static unsigned destroy(const char *name, Kind kind, void *start)
{
    Object *object = find(kind, start, 1);
    g_assert_true(object && object->data == start && !is_busy);
    objects = g_slist_remove(objects, object);
    g_free(object);
    mock_cuda.objects--;
    return fails(name) ? FAILURE : 0;
}

static bool enqueue(CudaStream stream)
{
    is_busy = true;
    return find(STREAM, stream, 1);
}

// NOLINTBEGIN(readability-named-parameter,readability-non-const-parameter)

// ---- Devices ----

unsigned cuGetErrorString(unsigned status, const char **text)
{
    *text = status == FAILURE ? "failed on demand" : NULL;
    return status != FAILURE;
}

// NVRTC calls this, of any libcuda.so.1 that it finds, to look for the driver's cache.
unsigned cuGetExportTable(const void **table, const void *id);
unsigned cuGetExportTable(const void **table, G_GNUC_UNUSED const void *id)
{
    *table = NULL;
    return FAILURE;
}

unsigned cuInit(unsigned flags)
{
    ENTER(flags == 0);
    is_started = true;
    return 0;
}

unsigned cuDriverGetVersion(int *version)
{
    ENTER(version);
    *version = MOCK_VERSION;
    return 0;
}

unsigned cuDeviceGetCount(int *count)
{
    ENTER(is_started);
    *count = MOCK_DEVICES;
    return 0;
}

unsigned cuDeviceGet(int *device, int index)
{
    ENTER(is_device(FIRST_DEVICE + index));
    *device = FIRST_DEVICE + index;
    return 0;
}

unsigned cuDeviceGetName(char *name, int size, int device)
{
    ENTER(is_device(device));
    g_snprintf(name, size, "Mock %c", 'A' + device - FIRST_DEVICE);
    return 0;
}

unsigned cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    ENTER(is_device(device));
    *bytes = MOCK_BYTES;
    return 0;
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device)
{
    ENTER(is_device(device) && (attribute == CUDA_MAJOR || attribute == CUDA_MINOR));
    *value = attribute == CUDA_MAJOR ? 7 : 5;
    return 0;
}

unsigned cuDevicePrimaryCtxRetain(CudaContext *context, int device)
{
    ENTER(is_device(device));
    mock_cuda.retained = device - FIRST_DEVICE;
    *context = (CudaContext)&contexts[mock_cuda.retained];
    return 0;
}

unsigned cuCtxPushCurrent_v2(CudaContext context)
{
    ENTER((uintptr_t)context - (uintptr_t)contexts < MOCK_DEVICES);
    mock_cuda.contexts++;
    return 0;
}

unsigned cuCtxPopCurrent_v2(CudaContext *context)
{
    *context = NULL;
    ENTER(mock_cuda.contexts-- > 0);
    return 0;
}

// ---- Objects ----

unsigned cuModuleLoadData(CudaModule *module, const void *code)
{
    ENTER(mock_cuda.contexts == 1 && memcmp(code, "\177ELF", 4) == 0);
    *module = (CudaModule)&image;
    return 0;
}

unsigned cuModuleGetFunction(CudaFunction *function, CudaModule module, const char *name)
{
    ENTER(mock_cuda.contexts == 1 && module == (CudaModule)&image && *name);
    *function = (CudaFunction)module;
    return 0;
}

unsigned cuStreamCreate(CudaStream *stream, unsigned flags)
{
    ENTER(mock_cuda.contexts == 1 && flags == CUDA_NON_BLOCKING);
    *stream = make(STREAM, 1);
    return 0;
}

unsigned cuEventCreate(CudaEvent *event, unsigned flags)
{
    ENTER(mock_cuda.contexts == 1 && flags == CUDA_UNTIMED);
    *event = make(EVENT, 1);
    return 0;
}

unsigned cuMemAllocHost_v2(void **memory, size_t bytes)
{
    ENTER(mock_cuda.contexts == 1 && bytes > 0);
    *memory = make(PAGE_LOCKED, bytes);
    return 0;
}

unsigned cuMemAlloc_v2(CudaAddress *address, size_t bytes)
{
    ENTER(mock_cuda.contexts == 1 && bytes > 0);
    *address = (uintptr_t)make(ON_DEVICE, bytes);
    return 0;
}

unsigned cuStreamDestroy_v2(CudaStream stream)
{
    return destroy(__func__, STREAM, stream);
}

unsigned cuEventDestroy_v2(CudaEvent event)
{
    return destroy(__func__, EVENT, event);
}

unsigned cuMemFreeHost(void *memory)
{
    return destroy(__func__, PAGE_LOCKED, memory);
}

unsigned cuMemFree_v2(CudaAddress address)
{
    return destroy(__func__, ON_DEVICE, (void *)address);
}

// ---- Work ----

unsigned cuMemcpyHtoDAsync_v2(CudaAddress to, const void *from, size_t bytes, CudaStream stream)
{
    ENTER(enqueue(stream) && find(ON_DEVICE, (void *)to, bytes) && find(PAGE_LOCKED, from, bytes));
    memcpy((void *)to, from, bytes);
    return 0;
}

unsigned cuMemcpyDtoHAsync_v2(void *to, CudaAddress from, size_t bytes, CudaStream stream)
{
    ENTER(enqueue(stream) && find(PAGE_LOCKED, to, bytes) && find(ON_DEVICE, (void *)from, bytes));
    memcpy(to, (void *)from, bytes);
    return 0;
}

unsigned cuMemcpyDtoDAsync_v2(CudaAddress to, CudaAddress from, size_t bytes, CudaStream stream)
{
    ENTER(enqueue(stream) && find(ON_DEVICE, (void *)to, bytes) &&
          find(ON_DEVICE, (void *)from, bytes));
    memcpy((void *)to, (void *)from, bytes);
    return 0;
}

unsigned cuMemsetD8Async(CudaAddress to, unsigned char byte, size_t bytes, CudaStream stream)
{
    ENTER(enqueue(stream) && find(ON_DEVICE, (void *)to, bytes));
    memset((void *)to, byte, bytes);
    mock_cuda.longest_fill = MAX(mock_cuda.longest_fill, bytes);
    return 0;
}

unsigned cuLaunchKernel(CudaFunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CudaStream stream, void **arguments, void **extra)
{
    ENTER(enqueue(stream) && function == (CudaFunction)&image && !shared_bytes && !extra &&
          grid_y * grid_z * block_y * block_z == 1);
    mock_cuda.groups = grid_x;
    mock_cuda.lanes = block_x;
    mock_cuda.shape = *(int *)arguments[0];
    mock_cuda.buffer = *(CudaAddress *)arguments[1];
    return 0;
}

unsigned cuEventRecord(CudaEvent event, CudaStream stream)
{
    ENTER(enqueue(stream) && find(EVENT, event, 1));
    return 0;
}

unsigned cuEventSynchronize(CudaEvent event)
{
    ENTER(find(EVENT, event, 1));
    return 0;
}

unsigned cuStreamSynchronize(CudaStream stream)
{
    is_busy = false;
    ENTER(find(STREAM, stream, 1));
    return 0;
}

// NOLINTEND(readability-named-parameter,readability-non-const-parameter)
