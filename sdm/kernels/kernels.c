#include "sdm/kernels/kernels.h"

#include "sdm/kernels/counters.h"
#include "sdm/kernels/passing.h"
#include "sdm/kernels/readings.h"
#include "sdm/kernels/scans.h"
#include "sdm/kernels/subsets.h"

#define KERNELS                                                                                    \
    match_subsets, scan_tile, write_values, read_cells, estimate, pass_messages, weigh_guess,      \
        narrow, add_words, make_raw

#ifdef WITH_AVX512
const Kernels sdm_avx512_kernels = {"avx512", KERNELS};
#elif defined(WITH_AVX2)
const Kernels sdm_avx2_kernels = {"avx2", KERNELS};
#else
const Kernels sdm_portable_kernels = {"portable", KERNELS};
#endif
