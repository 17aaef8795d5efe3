// What the top of a table says: where the data starts, and which column holds the time.
#pragma once

#include "forecast/series/stamp.h"

enum { MOST_COLUMNS = 100000 };

typedef struct {
    int count;
    char **names;   // NULL if there is no header
    int time;       // the first column of the time
    int time_count; // 0 for none, 2 for a date beside a time of day, or as many as its parts
} Columns;

void columns_clear(Columns *columns);

static inline int columns_channels(const Columns *columns)
{
    return columns->count - columns->time_count;
}

// Its name, or else as "column 3".
char *columns_channel_name(const Columns *columns, int channel);
// The text of the time among a row's fields.
Span columns_time_text(const Columns *columns, const Span *fields);

// Moves the table past titles and the header, and fixes its separator. Looks at up to `rows` rows
// of data. False, with no columns, if there is none.
bool columns_find(Columns *columns, Table *table, long rows);
// Sets the time column, if there is one, and the kind of its spelling. `wanted` is NULL, a name,
// a number from 1 on, or "none".
bool columns_find_time(Columns *columns, Spelling *spelling, Table table, long rows,
                       const char *wanted, GError **error);

// Empty, NA and the like.
bool is_missing_value(Span field);
