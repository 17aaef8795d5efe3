// A shared library's constructors run before the executable's, and so before the executable's
// kernels are registered. bparcc links this flag into executables, to make the libraries wait.
#pragma once

#include <stdbool.h>

extern bool bpar_executable_is_ready;
