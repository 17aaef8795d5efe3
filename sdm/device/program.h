// The kernels in kernels/, by their place in the program.
#pragma once

typedef enum {
    INDEX,
    SCAN_PLANES,
    TRANSPOSE,
    SCAN_MASKS,
    ENCODE,
    PLACE,
    ADD,
    READ,
    SCALE,
    THRESHOLD,
    PASS_MESSAGES,
    PURSUE,
    WEIGH,
} SdmKernel;
