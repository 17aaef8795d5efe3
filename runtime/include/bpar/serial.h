/* What bpar puts into the user's serial code. The rules of generated.h apply.
 * While nothing is live, an acquire is one test, and its operands are not evaluated. */
#ifndef BPAR_SERIAL_H
#define BPAR_SERIAL_H

#include <bpar/generated.h>

#define BPAR_INLINE static __inline__ __attribute__((__always_inline__, __unused__))

/* ---- Acquires: expressions, whose last argument is BPAR_READ or BPAR_WRITE ---- */

/* Hides where an address came from: gcc would warn that unwritten memory is passed on. */
BPAR_INLINE const void *bpar_hide(unsigned long bpar_address)
{
    const void *bpar_hidden;
    __asm__("" : "=r"(bpar_hidden) : "0"(bpar_address));
    return bpar_hidden;
}

#define BPAR_IF_LIVE(bpar_action) (__builtin_expect(bpar_live, 0) ? bpar_action : (void)0)
#define BPAR_ACQUIRE(bpar_lvalue, bpar_mode)                                                       \
    BPAR_ACQUIRE_BYTES(&(bpar_lvalue), sizeof(bpar_lvalue), bpar_mode)
#define BPAR_ACQUIRE_BYTES(bpar_address, bpar_bytes, bpar_mode)                                    \
    BPAR_IF_LIVE(bpar_acquire(bpar_hide((unsigned long)(bpar_address)), bpar_bytes, bpar_mode))
#define BPAR_ACQUIRE_OBJECT(bpar_address, bpar_mode)                                               \
    BPAR_IF_LIVE(bpar_acquire_object(bpar_hide((unsigned long)(bpar_address)), bpar_mode))
#define BPAR_ACQUIRE_ROWS(bpar_address, bpar_depth, bpar_mode)                                     \
    BPAR_IF_LIVE(bpar_acquire_rows(bpar_hide((unsigned long)(bpar_address)), bpar_depth, bpar_mode))
#define BPAR_ACQUIRE_ALL(bpar_mode) BPAR_IF_LIVE(bpar_acquire_all(bpar_mode))

/* The value of a call that may launch, with acquires for the rest of the expression after it. */
#define BPAR_THEN(bpar_call, bpar_acquires)                                                        \
    (__extension__({                                                                               \
        __auto_type bpar_value = (bpar_call);                                                      \
        bpar_acquires;                                                                             \
        bpar_value;                                                                                \
    }))

/* An expression in the form of a declaration, for where C89 allows nothing else. */
#define BPAR_AS_DECLARATION(bpar_number, bpar_actions)                                             \
    int bpar_done_##bpar_number __attribute__((__unused__)) = (bpar_actions, 0)

/* Before foreign code runs. */
BPAR_INLINE void bpar_hand_over(void)
{
    bpar_caller = BPAR_FOREIGN;
    if (__builtin_expect(bpar_must_release, 0))
        bpar_release();
}

/* ---- Functions that may launch ---- */

/* The runtime keeps track of an array even once it is home again, until it is told of its end. */
extern long bpar_tracked_count;
/* Nonzero if any of that may lie in a small object, whose end must then be told too. */
extern int bpar_tracks_small;
#define BPAR_REMEMBERS (bpar_live | bpar_tracked_count)

/* Leaves memory as a caller of that kind expects it. */
BPAR_INLINE void bpar_settle(bpar_caller_kind bpar_kind)
{
    if (bpar_kind == BPAR_FOREIGN)
        bpar_hand_over();
    else if (bpar_kind == BPAR_SERIAL)
        BPAR_ACQUIRE_ALL(BPAR_WRITE);
}

/* Out of line, so that a small function stays small enough to be inlined. */
static __attribute__((__noinline__, __cold__, __unused__)) void bpar_settle_and_restore(
    bpar_caller_kind bpar_kind)
{
    bpar_settle(bpar_kind);
    bpar_caller = bpar_kind;
}

/* Extents are recorded only after bpar_caller has changed, so otherwise none need be forgotten. */
BPAR_INLINE void bpar_return(const bpar_caller_kind *bpar_kind)
{
    if (__builtin_expect((BPAR_REMEMBERS | (bpar_caller ^ *bpar_kind)) != 0, 0))
        bpar_settle_and_restore(*bpar_kind);
}

/* For a function that leaves bpar_caller alone, and so need not read it on entry. */
BPAR_INLINE void bpar_return_from_leaf(const bpar_caller_kind *bpar_kind)
{
    (void)bpar_kind;
    if (__builtin_expect(BPAR_REMEMBERS != 0, 0))
        bpar_settle_and_restore(bpar_caller);
}

/* Around a launch in code that acquires nothing after it. Even one that is refused may have left
 * the runtime watching an array. */
BPAR_INLINE int bpar_settled(int bpar_has_run)
{
    if (BPAR_REMEMBERS != 0)
        bpar_settle_and_restore(bpar_caller);
    return bpar_has_run;
}

/* Exit handlers are called by foreign code. */
BPAR_INLINE void bpar_prepare_exit(void)
{
    bpar_exiting();
    bpar_caller = BPAR_FOREIGN;
}

BPAR_INLINE void bpar_return_from_main(const bpar_caller_kind *bpar_kind)
{
    (void)bpar_kind;
    bpar_prepare_exit();
}

#define BPAR_ON_RETURN(bpar_function)                                                              \
    const bpar_caller_kind bpar_called_by                                                          \
        __attribute__((__cleanup__(bpar_function), __unused__)) = bpar_caller

/* Under a name of its own, since the user may declare exit in any way or not at all. */
void bpar_libc_exit(int bpar_status) __asm__("exit") __attribute__((__noreturn__));

static __inline__ __attribute__((__noreturn__, __unused__)) void bpar_exit(int bpar_status)
{
    bpar_prepare_exit();
    bpar_libc_exit(bpar_status);
}

/* For a file whose exit handlers may have been set up out of bpar's sight. */
static __inline__ __attribute__((__noreturn__, __unused__)) void bpar_release_and_exit(
    int bpar_status)
{
    bpar_release();
    bpar_libc_exit(bpar_status);
}

/* ---- Calls into other files ---- */

/* A translated file gives a function that acquires for itself a second name. The two names differ
 * if it is missing, or if the linker has taken the function from elsewhere. */
#define BPAR_SIBLING(bpar_name)                                                                    \
    static void bpar_plain_##bpar_name(void) __attribute__((__weakref__(#bpar_name), __unused__)); \
    static void bpar_offer_##bpar_name(void)                                                       \
        __attribute__((__weakref__("bpar_offered_" #bpar_name), __unused__))
#define BPAR_IS_OFFERED(bpar_name) (bpar_offer_##bpar_name == bpar_plain_##bpar_name)
#define BPAR_CALL_OUT(bpar_kind, bpar_are_offered)                                                 \
    (__builtin_expect(bpar_are_offered, 1) ? (void)(bpar_caller = (bpar_kind)) : bpar_hand_over())

/* ---- Variables that kernels may touch ---- */

/* The extent of a smaller variable is not worth a call each time that its block is entered. */
#define BPAR_LEAST_EXTENT 256

typedef struct {
    unsigned long bpar_address, bpar_bytes;
} bpar_bracket;

BPAR_INLINE bpar_bracket bpar_begin_local(unsigned long bpar_address, unsigned long bpar_bytes)
{
    bpar_bracket bpar_local;
    bpar_local.bpar_address = bpar_address;
    bpar_local.bpar_bytes = bpar_bytes;
    if (bpar_bytes >= BPAR_LEAST_EXTENT)
        bpar_declare_local(bpar_hide(bpar_address), bpar_bytes);
    return bpar_local;
}

BPAR_INLINE void bpar_end_local(const bpar_bracket *bpar_local)
{
    if (bpar_local->bpar_bytes >= BPAR_LEAST_EXTENT || __builtin_expect(bpar_tracks_small, 0))
        bpar_retire_local(bpar_hide(bpar_local->bpar_address), bpar_local->bpar_bytes);
}

/* Declarations, which follow that of the variable. */
#define BPAR_LOCAL(bpar_name)                                                                      \
    const bpar_bracket bpar_bracket_of_##bpar_name                                                 \
        __attribute__((__cleanup__(bpar_end_local), __unused__)) =                                 \
            bpar_begin_local((unsigned long)&bpar_name, sizeof bpar_name)
#define BPAR_STATIC_LOCAL(bpar_name)                                                               \
    static char bpar_knows_##bpar_name;                                                            \
    BPAR_AS_DECLARATION(bpar_name, bpar_knows_##bpar_name ? (void)0                                \
                                                          : (void)(BPAR_STATIC(bpar_name),         \
                                                                   bpar_knows_##bpar_name = 1))

#define BPAR_STATIC(bpar_name)                                                                     \
    bpar_declare_static(bpar_hide((unsigned long)&bpar_name), sizeof bpar_name)

#endif
