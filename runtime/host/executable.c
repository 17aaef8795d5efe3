#include "host/executable.h"

#include <bpar/generated.h>

bool bpar_executable_is_ready;

__attribute__((constructor(101))) static void get_ready(void)
{
    bpar_executable_is_ready = true;
}

// In case only its libraries were translated.
__attribute__((constructor(102))) static void start(void)
{
    bpar_start();
}
