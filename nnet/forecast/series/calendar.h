// The regular steps on which a series' times lie, and the cycles that people's calendar gives them.
#pragma once

#include "forecast/series/stamp.h"

typedef enum {
    STEPS_UNTIMED, // one to a row
    STEPS_OF_NUMBERS,
    STEPS_OF_TIME,
    STEPS_WHILE_OPEN, // of time, on some weekdays or in some hours only
    STEPS_OF_MONTHS,
} StepKind;

typedef struct {
    StepKind kind;
    int64_t step; // in microseconds, or in months

    int open_days;   // a bit for each, from Monday on
    int64_t opening; // the time of day of the first step
    long day_steps;

    int month_day; // 31 for each month's last
} Calendar;

// Looks only at stamps that are later than the one before. False if there are none.
bool calendar_infer(Calendar *calendar, const Stamp *stamps, long count, bool has_dates);

// In steps from some fixed time. NAN while closed.
double calendar_position(const Calendar *calendar, Stamp stamp);
// False if that is too far off to be written.
bool calendar_advance(const Calendar *calendar, Stamp *stamp, long steps);
// As "15 minutes".
char *calendar_describe(const Calendar *calendar);

enum { CALENDAR_MOST_PERIODS = 3, CALENDAR_LONGEST_PERIOD = 10080 };

// The steps in an hour, a day, a week or a year, where those matter. Ascending, and ended by 0.
typedef struct {
    long periods[CALENDAR_MOST_PERIODS + 1];
    long day;     // if there are several steps in one, and seven days in a week; else 0
    long weekday; // the steps from Monday's first to the series' first, if `day` is set
} Clock;

Clock calendar_clock(const Calendar *calendar, Stamp first);
