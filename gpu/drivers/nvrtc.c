#include "gpu/drivers/nvrtc.h"

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/driver.h"
#include "gpu/drivers/loader.h"

static struct {
    NVRTC_FUNCTIONS(AS_MEMBER)
} nvrtc;

static bool check(const char *name, unsigned status, GError **error)
{
    return status == 0 || fail(error, "%s: %s", name, nvrtc.nvrtcGetErrorString(status));
}

#define CALL(error, name, ...) check(#name, nvrtc.name(__VA_ARGS__), error)

bool gpu_nvrtc_load(int major, GError **error)
{
    static const char *const names[] = {NVRTC_FUNCTIONS(AS_NAME) NULL};
    g_autoptr(GPtrArray) files = g_ptr_array_new_null_terminated(0, g_free, true);
    for (; major >= 12; major--)
        g_ptr_array_add(files, g_strdup_printf("libnvrtc.so.%d", major));
    g_ptr_array_add(files, g_strdup("libnvrtc.so.11.2"));
    g_ptr_array_add(files, g_strdup("libnvrtc.so"));
    return gpu_load_functions((const char *const *)files->pdata, names, &nvrtc, error) ||
           fail_within(error, "NVRTC, of the CUDA toolkit, must be on the library path: ");
}

static char *log_of(NvrtcProgram program, GError **error)
{
    size_t bytes = 0;
    if (!CALL(error, nvrtcGetProgramLogSize, program, &bytes))
        return NULL;
    g_autofree char *log = g_malloc0(bytes + 1);
    return CALL(error, nvrtcGetProgramLog, program, log) ? g_steal_pointer(&log) : NULL;
}

static GBytes *code_of(NvrtcProgram program, GError **error)
{
    size_t bytes = 0;
    if (!CALL(error, nvrtcGetCUBINSize, program, &bytes))
        return NULL;
    g_autofree char *code = g_malloc(bytes);
    return CALL(error, nvrtcGetCUBIN, program, code)
               ? g_bytes_new_take(g_steal_pointer(&code), bytes)
               : NULL;
}

static GBytes *compile(NvrtcProgram program, int architecture, char **log, GError **error)
{
    g_autofree char *target = g_strdup_printf("--gpu-architecture=sm_%d", architecture);
    const char *options[] = {target, "--device-as-default-execution-space", "--fmad=false",
                             "--generate-line-info", "--ptxas-options=--verbose"};
    int count = (int)G_N_ELEMENTS(options) - !log;
    bool is_compiled = CALL(error, nvrtcCompileProgram, program, count, options);
    g_autofree char *said = log_of(program, unless_set(error));
    if (!is_compiled && said)
        g_prefix_error(error, "%s\n", g_strchomp(said));
    if (!is_compiled || !said)
        return NULL;
    if (log)
        *log = g_steal_pointer(&said);
    return code_of(program, error);
}

GBytes *gpu_nvrtc_compile(const char *source, int architecture, char **log, GError **error)
{
    NvrtcProgram program;
    if (!CALL(error, nvrtcCreateProgram, &program, source, "kernels.cu", 0, NULL, NULL))
        return NULL;
    g_autoptr(GBytes) code = compile(program, architecture, log, error);
    return CALL(unless_set(error), nvrtcDestroyProgram, &program) ? g_steal_pointer(&code) : NULL;
}
