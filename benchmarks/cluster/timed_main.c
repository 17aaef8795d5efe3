// Times a program from main to its exit, which leaves out MPI's start and end. Link it with
// -Wl,--wrap=main. The seconds go to the standard error, as its last line.
#include "problem.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
int __real_main(int count, char **arguments);
int __wrap_main(int count, char **arguments);

static double start;

static void print_seconds(void)
{
    fprintf(stderr, "\nmain took %.9f\n", now() - start);
}

int __wrap_main(int count, char **arguments)
{
    atexit(print_seconds);
    start = now();
    return __real_main(count, arguments);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
