#include "base/allocate.h"

#include "base/fatal.h"

#include <stdlib.h>
#include <string.h>

static void *checked(void *memory, size_t count, size_t size)
{
    BPAR_REQUIRE(memory, "out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

// libc may answer a request for nothing with NULL.
static size_t at_least_one(size_t number)
{
    return number ? number : 1;
}

void *bpar_allocate(size_t count, size_t size)
{
    return checked(calloc(at_least_one(count), at_least_one(size)), count, size);
}

void *bpar_reallocate(void *items, size_t count, size_t size)
{
    return checked(reallocarray(items, at_least_one(count), at_least_one(size)), count, size);
}

void *bpar_duplicate(const void *bytes, size_t size)
{
    void *copy = bpar_reallocate(NULL, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}
