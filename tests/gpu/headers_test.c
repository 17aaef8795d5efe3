// bpar's own declarations of CUDA, NVRTC and OpenCL match the vendors' headers. Compiling this file
// is the test, and running it says which headers were there.
#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/opencl_api.h"

#include <stdio.h>

#define SPELL(name) #name
// A name that the header turns into another, as it does cuMemAlloc, is that of an older function.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SAME_FUNCTION(result, name, parameters)                                                    \
    _Static_assert(__builtin_types_compatible_p(__typeof__(&name), result(*) parameters) &&        \
                       sizeof SPELL(name) == sizeof #name,                                         \
                   #name);
// NOLINTEND(bugprone-macro-parentheses)
#define SAME_CONSTANT(ours, theirs, value) _Static_assert((long)(ours) == (long)(theirs), #theirs);

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>
CUDA_FUNCTIONS(SAME_FUNCTION)
NVRTC_FUNCTIONS(SAME_FUNCTION)
CUDA_CONSTANTS(SAME_CONSTANT)
#define CUDA_VERDICT ""
#else
#define CUDA_VERDICT " # SKIP the CUDA toolkit is not installed"
#endif

#if __has_include(<CL/cl_ext.h>)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
OPENCL_FUNCTIONS(SAME_FUNCTION)
OPENCL_CONSTANTS(SAME_CONSTANT)
#define OPENCL_VERDICT ""
#else
#define OPENCL_VERDICT " # SKIP OpenCL's headers are not installed"
#endif

int main(void)
{
    puts("1..2\nok 1 - cuda.h and nvrtc.h" CUDA_VERDICT "\nok 2 - CL/cl.h" OPENCL_VERDICT);
    return 0;
}
