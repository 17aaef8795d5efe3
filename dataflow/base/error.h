// Errors, and the places in users' files that they name.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *file;
    long line, column; // from 1
} Place;

// Keeps an error that is already set, and returns false.
// The message is "FILE:LINE:COLUMN: CAUSE", or the cause alone for a place with no file.
bool buran_fail_at(GError **error, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Hands a local error, if there is one, to the caller. True if there is none.
bool buran_pass_on(GError **error, GError *local);
