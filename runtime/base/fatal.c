#include "base/fatal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int this_rank;
static void (*end_peers)(void);

void bpar_on_fatal(int rank, void (*end_job)(void))
{
    this_rank = rank;
    end_peers = end_job;
}

static void report(const char *cause)
{
    fflush(NULL);
    if (end_peers)
        fprintf(stderr, "bpar: error: %s (on rank %d)\n", cause, this_rank);
    else
        fprintf(stderr, "bpar: error: %s\n", cause);
}

void bpar_fatal(const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    report(cause);
    if (end_peers)
        end_peers();
    // Exit handlers would wait for ranks that are gone.
    _exit(EXIT_FAILURE);
}
