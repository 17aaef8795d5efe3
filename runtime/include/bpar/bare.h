/* What surrounds the bare copies of loops and functions, which have no launches and no acquires.
 * The rules of generated.h apply. */
#ifndef BPAR_BARE_H
#define BPAR_BARE_H

#include <bpar/kernel.h>
#include <bpar/timer.h>

/* A nest with so many operations would not be launched. */
#define BPAR_IS_BRIEF(bpar_operations) ((bpar_operations) < bpar_least_operations)
/* A profile needs the loops' timers, which a bare copy lacks. */
#define BPAR_IS_IDLE (!bpar_live && !bpar_profiling && BPAR_IS_BRIEF(0))

/* A copy starts midway, so gcc would take it for a short, cold loop and unroll nothing in it. */
#define BPAR_GOES_ON(bpar_condition)                                                               \
    __builtin_expect_with_probability(bpar_condition ? 1 : 0, 1, 0.99)

BPAR_INLINE double bpar_smaller(double bpar_a, double bpar_b)
{
    return bpar_a < bpar_b ? bpar_a : bpar_b;
}

BPAR_INLINE double bpar_larger(double bpar_a, double bpar_b)
{
    return bpar_a > bpar_b ? bpar_a : bpar_b;
}

/* The user's own text draws its warnings once. gcc cannot be told to ignore a group. */
#if defined(__clang__)
#define BPAR_BEGIN_COPY BPAR_SILENCE
#else
#define BPAR_BEGIN_COPY                                                                            \
    BPAR_SILENCE                                                                                   \
    BPAR_IGNORE("-Wunused-value")                                                                  \
    BPAR_IGNORE("-Wunused-result")                                                                 \
    BPAR_IGNORE("-Wunused-local-typedefs")                                                         \
    BPAR_IGNORE("-Wunused-but-set-parameter")                                                      \
    BPAR_IGNORE("-Wmisleading-indentation")                                                        \
    BPAR_IGNORE("-Wdangling-else")                                                                 \
    BPAR_IGNORE("-Wempty-body")                                                                    \
    BPAR_IGNORE("-Wimplicit-fallthrough")                                                          \
    BPAR_IGNORE("-Wswitch")                                                                        \
    BPAR_IGNORE("-Wswitch-enum")                                                                   \
    BPAR_IGNORE("-Wswitch-default")                                                                \
    BPAR_IGNORE("-Wformat")                                                                        \
    BPAR_IGNORE("-Wformat-extra-args")                                                             \
    BPAR_IGNORE("-Wformat-security")                                                               \
    BPAR_IGNORE("-Wformat-nonliteral")                                                             \
    BPAR_IGNORE("-Wformat-overflow")                                                               \
    BPAR_IGNORE("-Wformat-truncation")                                                             \
    BPAR_IGNORE("-Wchar-subscripts")                                                               \
    BPAR_IGNORE("-Wcomment")                                                                       \
    BPAR_IGNORE("-Wfloat-equal")                                                                   \
    BPAR_IGNORE("-Wfloat-conversion")                                                              \
    BPAR_IGNORE("-Wdouble-promotion")                                                              \
    BPAR_IGNORE("-Wsequence-point")                                                                \
    BPAR_IGNORE("-Wpointer-sign")                                                                  \
    BPAR_IGNORE("-Wpointer-arith")                                                                 \
    BPAR_IGNORE("-Wimplicit-function-declaration")                                                 \
    BPAR_IGNORE("-Wimplicit-int")                                                                  \
    BPAR_IGNORE("-Wreturn-type")                                                                   \
    BPAR_IGNORE("-Wold-style-definition")                                                          \
    BPAR_IGNORE("-Wold-style-declaration")                                                         \
    BPAR_IGNORE("-Wstrict-prototypes")                                                             \
    BPAR_IGNORE("-Wredundant-decls")                                                               \
    BPAR_IGNORE("-Wdiscarded-qualifiers")                                                          \
    BPAR_IGNORE("-Wincompatible-pointer-types")                                                    \
    BPAR_IGNORE("-Wint-conversion")                                                                \
    BPAR_IGNORE("-Wint-to-pointer-cast")                                                           \
    BPAR_IGNORE("-Wpointer-to-int-cast")                                                           \
    BPAR_IGNORE("-Wstrict-aliasing")                                                               \
    BPAR_IGNORE("-Wlogical-not-parentheses")                                                       \
    BPAR_IGNORE("-Wenum-compare")                                                                  \
    BPAR_IGNORE("-Wvla-parameter")                                                                 \
    BPAR_IGNORE("-Warray-parameter")                                                               \
    BPAR_IGNORE("-Wsizeof-pointer-memaccess")                                                      \
    BPAR_IGNORE("-Wstringop-overread")                                                             \
    BPAR_IGNORE("-Wrestrict")                                                                      \
    BPAR_IGNORE("-Wnonnull")                                                                       \
    BPAR_IGNORE("-Wdeprecated-declarations")                                                       \
    BPAR_IGNORE("-Wuse-after-free")
#endif
#define BPAR_END_COPY BPAR_PRAGMA(GCC diagnostic pop)

#endif
