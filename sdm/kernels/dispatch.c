#include "sdm/kernels/kernels.h"

const Kernels *sdm_kernels(void)
{
#ifdef __x86_64__
    const char *wanted = g_getenv("BPAR_SDM_KERNELS");
    if (!__builtin_cpu_supports("avx2") || g_strcmp0(wanted, sdm_portable_kernels.name) == 0)
        return &sdm_portable_kernels;
    bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
    if (!has_avx512 || g_strcmp0(wanted, sdm_avx2_kernels.name) == 0)
        return &sdm_avx2_kernels;
    return &sdm_avx512_kernels;
#else
    return &sdm_portable_kernels;
#endif
}
