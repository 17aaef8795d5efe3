/* What the bodies of generated kernels use. The rules of generated.h apply. */
#ifndef BPAR_KERNEL_H
#define BPAR_KERNEL_H

#include <bpar/generated.h>

#endif
