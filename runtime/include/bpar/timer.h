/* Gives a loop that runs as it was written a region of its own in BPAR_STATS. The rules of
 * generated.h apply. Without statistics or a timeline, it costs two tests each time it starts. */
#ifndef BPAR_TIMER_H
#define BPAR_TIMER_H

typedef struct {
    const char *bpar_place; /* "file:line" */
    struct bpar_timing *bpar_timing;
} bpar_timer;

/* Whether BPAR_STATS or BPAR_TRACE is set. */
__extension__ extern _Bool bpar_profiling;

/* Returns 0 if nothing is timed, on any thread but the main one, and if this timer is running. */
bpar_timer *bpar_start_timer(bpar_timer *bpar_this);
/* Takes what that returned. */
void bpar_stop_timer(bpar_timer *bpar_this);

static __inline__ __attribute__((__always_inline__, __unused__)) void bpar_stop_if_started(
    bpar_timer *const *bpar_started)
{
    if (__builtin_expect(*bpar_started != 0, 0))
        bpar_stop_timer(*bpar_started);
}

static __inline__ __attribute__((__always_inline__, __unused__)) void bpar_stop_anyway(
    bpar_timer *const *bpar_started)
{
    bpar_stop_timer(*bpar_started);
}

#define BPAR_TIMED_IF(bpar_test, bpar_number, bpar_where, bpar_stop)                               \
    static bpar_timer bpar_timer##bpar_number = {bpar_where, 0};                                   \
    bpar_timer *const bpar_running##bpar_number                                                    \
        __attribute__((__cleanup__(bpar_stop), __unused__)) =                                      \
            (bpar_test) ? bpar_start_timer(&bpar_timer##bpar_number) : 0

/* Declarations, which time the rest of their block. The second kind pays two calls to add no
 * branch: with more of those, gcc no longer sees that `if (c) v = ..; .. if (c) use(v)` is safe. */
#define BPAR_TIMED(bpar_number, bpar_where)                                                        \
    BPAR_TIMED_IF(__builtin_expect(bpar_profiling, 0), bpar_number, bpar_where,                    \
                  bpar_stop_if_started)
#define BPAR_TIMED_BY_CALLS(bpar_number, bpar_where)                                               \
    BPAR_TIMED_IF(1, bpar_number, bpar_where, bpar_stop_anyway)

#endif
