// Growable arrays of any type. A zeroed one is empty; set `count` to 0 to reuse its room.
//
//     typedef BPAR_VECTOR(long) long_vector;
//     long_vector numbers = {0};
//     BPAR_PUSH(&numbers, 7);
//     BPAR_EACH (number, &numbers)
//         sum += *number;
//     BPAR_RELEASE(&numbers);
//
// The macros evaluate their vector more than once. Growth moves the items.
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define BPAR_VECTOR(type)                                                                          \
    struct {                                                                                       \
        type *items;                                                                               \
        long count, capacity;                                                                      \
    }

// Returns `items` with room for at least `wanted`, which exceeds `*capacity`.
void *bpar_vector_grow(void *items, long *capacity, long wanted, size_t item_size)
    __attribute__((returns_nonnull));

// Makes room for `wanted` items in all.
#define BPAR_RESERVE(vector, wanted)                                                               \
    ((wanted) <= (vector)->capacity                                                                \
         ? (void)0                                                                                 \
         : (void)((vector)->items = (__typeof__((vector)->items))bpar_vector_grow(                 \
                      (void *)(vector)->items, &(vector)->capacity, wanted,                        \
                      sizeof(__typeof__(*(vector)->items)))))

// The value may be a compound literal, and may read the vector.
#define BPAR_PUSH(vector, ...)                                                                     \
    __extension__({                                                                                \
        __typeof__(*(vector)->items) bpar_pushed = (__VA_ARGS__);                                  \
        BPAR_RESERVE(vector, (vector)->count + 1);                                                 \
        (vector)->items[(vector)->count++] = bpar_pushed;                                          \
        (void)0;                                                                                   \
    })

#define BPAR_LAST(vector) (&(vector)->items[(vector)->count - 1])

#define BPAR_RELEASE(vector)                                                                       \
    (free((void *)(vector)->items), (vector)->items = NULL,                                        \
     (void)((vector)->count = (vector)->capacity = 0))

// Declares `item`, which points at each item in turn. The body must not grow the vector.
#define BPAR_EACH(item, vector)                                                                    \
    for (__typeof__ (&*(vector)->items)(item) = (vector)->items;                                   \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)
