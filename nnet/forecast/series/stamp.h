// Times as files spell them.
#pragma once

#include "common/table.h"

#include <stdint.h>

// Microseconds since 1970 by the local clock, or millionths of a plain number.
typedef struct {
    int64_t local;
    int64_t offset; // of that clock from UTC
} Stamp;

static inline int64_t stamp_instant(Stamp stamp)
{
    return stamp.local - stamp.offset;
}

typedef enum { ORDER_UNKNOWN, DAY_FIRST, MONTH_FIRST } DateOrder;

typedef enum {
    SPELLED_DATE,   // with or without a time of day
    SPELLED_TIME,   // of day, alone
    SPELLED_NUMBER, // with no calendar behind it
    SPELLED_EPOCH,  // a count since 1970
    SPELLED_SERIAL, // a spreadsheet's count of days
    SPELLED_DIGITS, // 202401, 20240131, and so on up to 20240131235959
} SpellingKind;

typedef enum { TO_QUARTER, TO_MONTH, TO_DAY, TO_MINUTE, TO_SECOND } Precision;

enum { MOST_TIME_PARTS = 6 };

// How a column's times are read, and how more of them are written: as numbers if they came so, and
// else in ISO 8601.
typedef struct {
    SpellingKind kind;
    DateOrder order;
    double unit; // of a number, in microseconds
    Precision precision;
    int decimals; // of a second
    char joiner;  // between date and time
    char zone;    // 'Z', '+' for an offset, or 0
    int parts;    // if the year, the month and so on have a column each; else 0
} Spelling;

// Whether the text is a date or a time of day in some order. Numbers are neither.
bool stamp_recognise(Span text, SpellingKind *kind);
// Whether it is spelled like 01/02/2024.
bool stamp_has_order(Span text);
// The spelling of a column of numbers that starts with `first`.
Spelling spelling_of_numbers(double first, bool is_named_as_time);

// Raises the spelling's precision to that of the text.
bool stamp_parse(Span text, Spelling *spelling, Stamp *stamp);
// False past the year 9999.
bool stamp_format(GString *text, const Spelling *spelling, Stamp stamp);

// ---- Days ----

int64_t day_of(int64_t time);
GDate date_of(int64_t time);
int64_t time_of(const GDate *date);
