// Decimal numbers, to and from text. Reading and printing take longer than most networks do, and
// libc's exact conversions are several times slower than these.
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>

// Reads a number that begins at `text`, to within a few units in the last place of a double, and
// whole numbers below 2^53 exactly. Returns its end, or NULL if there is none.
const char *number_parse(const char *text, const char *end, char point, double *value);

static inline bool number_fits_float(double value)
{
    return fabs(value) <= FLT_MAX * (1 + 0x1p-26);
}

// The text of a list of numbers. It is read in whole words, which may reach as far as `limit`.
typedef struct {
    const char *begin, *end, *limit;
    char separator, point;
    bool has_point; // set once a field has one
} NumberList;

// Returns how many numbers it stored. That is -1 unless the text is at most `capacity` bare numbers
// that floats can hold, with one separator between each two, and ends a word before the limit.
long number_parse_list(NumberList *list, double *values, long capacity);

enum { NUMBER_MOST_CHARACTERS = 16 };

// Writes the fewest digits that read back as `value`. Returns their end. Up to twice
// NUMBER_MOST_CHARACTERS bytes may be overwritten.
char *number_format(char *text, float value);
