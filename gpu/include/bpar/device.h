// Where a network or a memory does its work. Results are the same on all. See docs/gpu.md.
#pragma once

// Under mpirun, the ranks of a node take its devices of that kind in turn. A device that is missing
// or too small is an error, and the work never moves to the processor instead.
typedef enum { BPAR_CPU, BPAR_CUDA, BPAR_OPENCL } bpar_device;
