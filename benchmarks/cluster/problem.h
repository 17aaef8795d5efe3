// What the sequential programs and their MPI versions share, so that their checksums agree.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// Each program does its work this many times, and times the last. The others take the page faults,
// and bpar's planning.
enum { ROUNDS = 3 };

static inline long argument(int count, char **arguments, int number)
{
    long value = number < count ? strtol(arguments[number], NULL, 10) : 0;
    if (value < 1) {
        fprintf(stderr, "argument %d must be a positive number\n", number);
        exit(2);
    }
    return value;
}

static inline void *new_doubles(long count)
{
    void *memory = malloc(count * sizeof(double));
    if (!memory) {
        fprintf(stderr, "no memory for %ld doubles\n", count);
        exit(1);
    }
    return memory;
}

// smpicc makes this the simulated clock.
static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double first_temperature(long i, long j, long k)
{
    return (double)(20 + (i * i + 3 * j + 7 * k) % 41);
}

// Sums of products of these are exact, in whatever order a BLAS adds them.
static inline double small_whole(long position)
{
    return (double)(position % 17 % 4);
}

static inline long weighted(double value, long position)
{
    return (long)value * (position % 11 + 1);
}

static inline void print_result(double seconds, long checksum)
{
    printf("%.9f %ld\n", seconds, checksum);
}
