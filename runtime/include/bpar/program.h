/* The one header that a translated program includes. The rules of generated.h apply. */
#ifndef BPAR_PROGRAM_H
#define BPAR_PROGRAM_H

#include <bpar/bare.h>
#include <bpar/generated.h>
#include <bpar/generators.h>
#include <bpar/kernel.h>
#include <bpar/serial.h>
#include <bpar/timer.h>
#include <bpar/verify.h>

/* Marks a function that has the name of one in the C library, which MPI would otherwise call in
 * place of that. Code that may go into a shared library must keep offering it. */
#if defined __PIC__ && !defined __PIE__
#define BPAR_NAMESAKE
#else
#define BPAR_NAMESAKE __attribute__((__visibility__("hidden")))
#endif

/* Fails to compile unless two lists of tokens, each in parentheses, expand alike. */
#define BPAR_REQUIRE_SAME(bpar_left, bpar_right, bpar_message)                                     \
    __extension__ _Static_assert(                                                                  \
        __builtin_strcmp(BPAR_SPELLING(bpar_left), BPAR_SPELLING(bpar_right)) == 0, bpar_message)
#define BPAR_SPELLING(bpar_tokens) #bpar_tokens

#endif
