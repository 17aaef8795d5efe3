#include "base/vector.h"

#include "base/allocate.h"

enum { FIRST_CAPACITY = 4 };

void *bpar_vector_grow(void *items, long *capacity, long wanted, size_t item_size)
{
    long doubled = *capacity ? 2 * *capacity : FIRST_CAPACITY;
    *capacity = wanted > doubled ? wanted : doubled;
    return bpar_reallocate(items, (size_t)*capacity, item_size);
}
