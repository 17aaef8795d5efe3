// Reads a table of series row by row, in constant memory, and puts each row on its step.
#pragma once

#include "forecast/series/calendar.h"
#include "forecast/series/columns.h"

#include <signal.h>

// All that is known of a series but its values. A later input can go on from it.
typedef struct {
    Columns columns;
    Spelling spelling;
    Calendar calendar;
    Clock clock;
    long steps; // so far, gaps included
    Stamp last;
    double slip; // how far `last` lies from its step, in steps
} Series;

typedef struct {
    const char *time_column; // as for columns_find_time
    DateOrder date_order;
    long stream_opening; // the rows of a pipe that may be awaited before any is given; 0 for many
    const volatile sig_atomic_t *stop; // as in Lines
} ReaderOptions;

typedef struct Reader Reader;

// Borrows `series` and keeps it up to date. It starts zeroed, or as an earlier input left it, and
// the caller clears its columns.
Reader *reader_open(const char *path, const ReaderOptions *options, Series *series, GError **error);
void reader_free(Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

typedef struct {
    long gap;             // the steps without a row before this one
    const double *values; // for each channel, or NAN
} Row;

// False with no error at the end.
bool reader_next(Reader *reader, Row *row, GError **error);
// Whether more comes within so many milliseconds.
bool reader_wait(Reader *reader, int milliseconds);
bool reader_is_stream(const Reader *reader);

// Notes what was missing or passed over since the last report.
void reader_report(Reader *reader);
// Puts the file and the last row's line before the error's message. Returns false.
bool reader_place_error(const Reader *reader, GError **error);
