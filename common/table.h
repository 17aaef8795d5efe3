// Text in lines and fields, as spreadsheets and scripts save it.
//
// Fields are parted by semicolons, tabs, commas or spaces: the first of these that a line holds.
// They may be padded or quoted. Empty rows, and comments that begin with # or %, are passed over.
#pragma once

#include "common/error.h"

typedef struct {
    const char *begin, *end;
} Span;

// For "%.*s". A long field is cut short.
#define SPAN_TEXT(span) span_shown_bytes(span), (span).begin
int span_shown_bytes(Span span);

// In any letter case.
bool span_is(Span span, const char *word);

// A copy of a Table is a bookmark.
typedef struct {
    const char *path;
    Span rest, line;
    long line_number;
    char line_end, separator;
    bool separator_is_fixed;
    bool has_one_column; // so that "" is an empty cell, as CSV libraries write it, and no empty row
    char point;          // the decimal mark; a comma once one has been met
    bool has_met_point;
} Table;

// Borrows the path and the bytes. Refuses what is not text.
bool table_open(Table *table, const char *path, GBytes *bytes, GError **error);
bool table_next_line(Table *table);
// Later lines keep this line's separator.
void table_fix_separator(Table *table);

// Takes the next field from `fields`, which starts as table->line.
bool table_next_field(const Table *table, Span *fields, Span *field);
// Stores the line's first `capacity` fields, and returns how many it has.
int table_fields(const Table *table, Span *fields, int capacity);

// False unless the whole field is a number that a float can hold.
bool table_number(Table *table, Span field, double *value);
// Stores the line's first `capacity` numbers. Returns how many fields it has, or -1 if one is not
// a number.
long table_numbers(Table *table, double *values, long capacity, GError **error);

// Moves to the first line of data, past titles and a header, and fixes the separator. Rows are
// expected to have `width` fields. False if there is none.
bool table_find_data(Table *table, long width);

#define table_fail(table, error, ...)                                                              \
    (fail(error, __VA_ARGS__) ||                                                                   \
     fail_within(error, "%s:%ld: ", (table)->path, (table)->line_number))
