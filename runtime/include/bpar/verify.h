/* What bparcc --verify adds. The rules of generated.h apply.
 *
 * A nest is launched, its results are put aside, memory is put back as it was, and the original
 * loop runs. The first element in which the two differ ends the job. */
#ifndef BPAR_VERIFY_H
#define BPAR_VERIFY_H

#include <bpar/generated.h>

typedef enum {
    BPAR_IS_SIGNED,
    BPAR_IS_UNSIGNED,
    BPAR_IS_FLOATING,
    BPAR_IS_OTHER
} bpar_element_kind;

typedef struct {
    bpar_element_kind kind;
    long bytes;
    const unsigned char *mask; /* an element whose bits are set, but for its padding */
} bpar_element;

#if __GNUC__ >= 11
#define BPAR_CLEAR_PADDING(bpar_address) __builtin_clear_padding(bpar_address)
#else
#define BPAR_CLEAR_PADDING(bpar_address) ((void)0)
#endif

#define BPAR_ELEMENT(bpar_kind, bpar_type)                                                         \
    (__extension__({                                                                               \
        static __typeof__(bpar_type) bpar_mask;                                                    \
        __builtin_memset(&bpar_mask, 255, sizeof bpar_mask);                                       \
        BPAR_CLEAR_PADDING(&bpar_mask);                                                            \
        (bpar_element){bpar_kind, sizeof bpar_mask, (const unsigned char *)&bpar_mask};            \
    }))

/* For an array that the original loop does not have. */
#define BPAR_UNCOMPARED(bpar_type)                                                                 \
    (__extension__({                                                                               \
        static const unsigned char bpar_mask[sizeof(bpar_type)] = {0};                             \
        (bpar_element){BPAR_IS_OTHER, sizeof bpar_mask, bpar_mask};                                \
    }))

/* Before bpar_start: makes `always` the default, and has the count of launches printed at exit. */
void bpar_verify_program(void);
/* As bpar_launch, with an element for each array. */
int bpar_verify_launch(const bpar_nest *bpar_this, const bpar_element *bpar_elements);
/* After a launch, and before its result is stored in the variable. */
void bpar_verify_scalar(const char *bpar_name, const void *bpar_address, bpar_element bpar_type);
/* These two bracket the original loop. The first returns 0. */
int bpar_verify_rewind(int bpar_has_run);
void bpar_verify_compare(void);

#endif
