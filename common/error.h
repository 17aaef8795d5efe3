// How the commands fail. A message names its file and place, then the cause, and travels up to
// main as a GError.
#pragma once

#include <glib.h>

#include <stdbool.h>

#define COMMAND_ERROR command_error_quark()
GQuark command_error_quark(void);

typedef enum {
    COMMAND_ERROR_REFUSED,
    COMMAND_ERROR_USAGE,
} CommandError;

// These are false, so that a check can end with `return fail(...)`.
#define fail_as(error, domain, code, ...)                                                          \
    (g_set_error(error, domain, code, __VA_ARGS__), no_success())
#define fail(error, ...) fail_as(error, COMMAND_ERROR, COMMAND_ERROR_REFUSED, __VA_ARGS__)
#define fail_usage(error, ...) fail_as(error, COMMAND_ERROR, COMMAND_ERROR_USAGE, __VA_ARGS__)
#define fail_within(error, ...) (g_prefix_error(error, __VA_ARGS__), no_success())

static inline bool no_success(void)
{
    return false;
}

// Prints the error, if there is one. Returns the exit status: 2 for a wrong command line, else 1.
int error_report(const GError *error);
