#include "engine/kernels.h"

#ifdef __x86_64__

static const Kernels *const sets[] = {&portable_kernels, &avx2_kernels, &avx512_kernels};

static int supported_level(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return 0;
    return __builtin_cpu_supports("avx512f") ? 2 : 1;
}

#else

static const Kernels *const sets[] = {&portable_kernels};

static int supported_level(void)
{
    return 0;
}

#endif

int kernels_level(void)
{
    int level = 0;
    while (level < supported_level() && g_strcmp0(sets[level]->name, g_getenv("BPAR_NNET_KERNELS")))
        level++;
    return level;
}

const Kernels *kernels_at(int level)
{
    return sets[level];
}
