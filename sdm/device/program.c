#include "sdm/device/program.h"

#include "sdm/decode/problem.h"
#include "sdm/device/device.h"
#include "sdm/device/launch.h"

extern const char sdm_kernel_text[];

GpuProgram sdm_device_program(void)
{
    static const GpuKernel kernels[] = {[INDEX] = {"sdm_index", NARROW_LANES},
                                        [SCAN_PLANES] = {"sdm_scan_planes", WIDE_LANES},
                                        [TRANSPOSE] = {"sdm_transpose", NARROW_LANES},
                                        [SCAN_MASKS] = {"sdm_scan_masks", WIDE_LANES},
                                        [ENCODE] = {"sdm_encode", NARROW_LANES},
                                        [PLACE] = {"sdm_place", NARROW_LANES},
                                        [ADD] = {"sdm_add", NARROW_LANES},
                                        [READ] = {"sdm_read", NARROW_LANES},
                                        [SCALE] = {"sdm_scale", NARROW_LANES},
                                        [THRESHOLD] = {"sdm_threshold", NARROW_LANES},
                                        [PASS_MESSAGES] = {"sdm_pass_messages", NARROW_LANES},
                                        [PURSUE] = {"sdm_pursue", NARROW_LANES},
                                        [WEIGH] = {"sdm_weigh", NARROW_LANES},
                                        {0}};
    static const GpuConstant constants[] = {
        GPU_CONSTANT(CHECKS),          GPU_CONSTANT(COUNT),
        GPU_CONSTANT(ESTIMATE_STEPS),  GPU_CONSTANT(EXTRA_PLANES),
        GPU_CONSTANT(FIRST_SUM),       GPU_CONSTANT(MOST_NARROW_COUNT),
        GPU_CONSTANT(MOST_RANK_CELLS), GPU_CONSTANT(TALLY_ACTIVE),
        GPU_CONSTANT(TALLY_FIELDS),    GPU_CONSTANT(TALLY_WEIGHT),
        GPU_CONSTANT(TALLY_WRITTEN),   GPU_CONSTANT(TIER_SHIFT),
        GPU_CONSTANT(TILE_CELLS),      GPU_CONSTANT(TOTALS),
        GPU_CONSTANT(TOTAL_LIGHT),     GPU_CONSTANT(TOTAL_MEAN),
        GPU_CONSTANT(TOTAL_SUMS),      GPU_CONSTANT(UNIT_WEIGHT),
        GPU_CONSTANT(WEIGHT_PLANES),   {0}};
    return (GpuProgram){sdm_kernel_text, constants, kernels};
}
