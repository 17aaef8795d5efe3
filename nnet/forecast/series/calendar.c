#include "forecast/series/calendar.h"

#include "common/memory.h"

#include <math.h>

enum { ALL_DAYS = 0x7f, WORKING_DAYS = 0x1f, DAYS_FROM_MONDAY_TO_1970 = 3 };

static const double days_in_year = 365.2425;

static int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static int64_t time_of_day(Stamp stamp)
{
    return stamp.local - day_of(stamp.local) * G_TIME_SPAN_DAY;
}

static int64_t week_of(Stamp stamp)
{
    return floor_divide(day_of(stamp.local) + DAYS_FROM_MONDAY_TO_1970, 7);
}

static int weekday_of(Stamp stamp)
{
    return (int)(day_of(stamp.local) + DAYS_FROM_MONDAY_TO_1970 - 7 * week_of(stamp));
}

// ---- The step ----

static int compare_spans(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

// A logger's times wobble round a step that somebody chose, and its clock may drift. Other steps,
// such as a thirtieth of a second, are round only if the wobble can explain the difference.
static int64_t wobbling_step(const int64_t *spans, long count, bool has_dates)
{
    static const int64_t units[] = {G_TIME_SPAN_DAY, G_TIME_SPAN_HOUR, G_TIME_SPAN_MINUTE,
                                    G_TIME_SPAN_SECOND, G_TIME_SPAN_MILLISECOND};
    int64_t quartile = spans[count / 4];
    double typical = (double)quartile, sum = 0, squares = 0, singles = 0;
    for (long i = 0; i < count; i++)
        if (fabs((double)spans[i] / typical - 1.1) < 0.55) {
            double excess = (double)spans[i] - typical;
            sum += excess;
            squares += excess * excess;
            singles++;
        }
    double mean = typical + sum / singles;
    double mean_error = sqrt(fmax(squares - sum * sum / singles, 0)) / singles;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        int64_t rounded = llround(mean / (double)units[i]) * units[i];
        double miss = fabs((double)rounded - mean);
        bool is_chosen = has_dates && units[i] >= G_TIME_SPAN_SECOND;
        if (miss < 0.02 * mean && (is_chosen || miss <= 3 * mean_error))
            return rounded;
    }
    return llround(mean);
}

// The spans are sorted. Mondays, Wednesdays and Fridays are steps of a day.
static int64_t usual_step(const int64_t *spans, long count, bool has_dates)
{
    int64_t divisor = 0;
    for (long i = 0; i < count; i++)
        divisor = common_divisor(spans[i], divisor);
    bool is_exact = spans[count / 20] == divisor ||
                    (divisor == G_TIME_SPAN_DAY && spans[count / 4] <= 3 * G_TIME_SPAN_DAY);
    return is_exact ? divisor : wobbling_step(spans, count, has_dates);
}

// ---- Months ----

// The day on which all stamps fall, as far as their months are long enough; or 0.
static int common_month_day(const Stamp *stamps, long count)
{
    int least = 1, most = 31;
    for (long i = 0; i < count; i++) {
        GDate date = date_of(stamps[i].local);
        int day = g_date_get_day(&date);
        least = MAX(least, day);
        most = g_date_is_last_of_month(&date) ? most : MIN(most, day);
    }
    return least <= most ? most : 0;
}

// Steps of exactly 28 or 30 days are not months, but each month's first working day is.
static void try_months(Calendar *calendar, const Stamp *stamps, long count, bool is_even)
{
    double months = (double)calendar->step / G_TIME_SPAN_DAY / (days_in_year / 12);
    if (months < 0.9)
        return;
    int day = common_month_day(stamps, count);
    if (day == 0 && (is_even || fabs(months - round(months)) > 0.05))
        return;
    GDate last = date_of(stamps[count - 1].local);
    *calendar = (Calendar){STEPS_OF_MONTHS, llround(months),
                           .month_day = day ? day : g_date_get_day(&last)};
}

// ---- Opening hours ----

// It takes several weeks to tell a closed day from gaps, unless it is the weekend.
static int open_days(const Stamp *stamps, long count)
{
    int days = 0;
    for (long i = 0; i < count; i++)
        days |= 1 << weekday_of(stamps[i]);
    int64_t weekends = week_of(stamps[count - 1]) - week_of(stamps[0]);
    return weekends >= (days == WORKING_DAYS ? 1 : 6) ? days : ALL_DAYS;
}

static void try_opening_hours(Calendar *calendar, const Stamp *stamps, long count)
{
    int64_t step = calendar->step, opening = G_TIME_SPAN_DAY, closing = 0;
    if (step <= 0 || G_TIME_SPAN_DAY % step != 0)
        return;
    for (long i = 0; i < count; i++) {
        opening = MIN(opening, time_of_day(stamps[i]));
        closing = MAX(closing, time_of_day(stamps[i]));
    }
    long whole_day = G_TIME_SPAN_DAY / step, day_steps = (closing - opening + step / 2) / step + 1;
    bool closes_at_night = day_of(stamps[count - 1].local) - day_of(stamps[0].local) >= 2 &&
                           day_steps <= whole_day - MAX(whole_day / 12, 2);
    int days = open_days(stamps, count);
    if (closes_at_night || days != ALL_DAYS)
        *calendar = (Calendar){STEPS_WHILE_OPEN, step, days,
                               .opening = closes_at_night ? opening : opening % step,
                               .day_steps = closes_at_night ? day_steps : whole_day};
}

bool calendar_infer(Calendar *calendar, const Stamp *stamps, long count, bool has_dates)
{
    g_autofree int64_t *spans = ZEROED_NEW(int64_t, count + 1);
    long span_count = 0;
    for (long i = 1; i < count; i++)
        if (stamp_instant(stamps[i]) > stamp_instant(stamps[i - 1]))
            spans[span_count++] = stamp_instant(stamps[i]) - stamp_instant(stamps[i - 1]);
    if (span_count == 0)
        return false;
    qsort(spans, span_count, sizeof *spans, compare_spans);
    *calendar = (Calendar){.kind = has_dates ? STEPS_OF_TIME : STEPS_OF_NUMBERS,
                           .step = usual_step(spans, span_count, has_dates)};
    if (has_dates)
        try_months(calendar, stamps, count, spans[span_count / 4] == spans[span_count * 3 / 4]);
    if (calendar->kind == STEPS_OF_TIME)
        try_opening_hours(calendar, stamps, count);
    return true;
}

// ---- Positions ----

static int days_in_week(const Calendar *calendar)
{
    return calendar->kind == STEPS_WHILE_OPEN ? __builtin_popcount(calendar->open_days) : 7;
}

static double open_position(const Calendar *calendar, Stamp stamp)
{
    int weekday = weekday_of(stamp);
    double slot = calendar->day_steps == 1
                      ? 0
                      : (double)(time_of_day(stamp) - calendar->opening) / (double)calendar->step;
    if (!(calendar->open_days >> weekday & 1) || slot < -0.5 || slot > (double)calendar->day_steps)
        return NAN;
    int64_t day = week_of(stamp) * days_in_week(calendar) +
                  __builtin_popcount(calendar->open_days & ((1 << weekday) - 1));
    return (double)(day * calendar->day_steps) + slot;
}

static int64_t open_time(const Calendar *calendar, int64_t position)
{
    int64_t day = floor_divide(position, calendar->day_steps);
    int64_t week = floor_divide(day, days_in_week(calendar));
    int later_days = calendar->open_days;
    for (int64_t i = week * days_in_week(calendar); i < day; i++)
        later_days &= later_days - 1;
    return (7 * week + __builtin_ctz(later_days) - DAYS_FROM_MONDAY_TO_1970) * G_TIME_SPAN_DAY +
           calendar->opening + (position - day * calendar->day_steps) * calendar->step;
}

double calendar_position(const Calendar *calendar, Stamp stamp)
{
    if (calendar->kind == STEPS_WHILE_OPEN)
        return open_position(calendar, stamp);
    if (calendar->kind != STEPS_OF_MONTHS)
        return (double)stamp_instant(stamp) / (double)calendar->step;
    GDate date = date_of(stamp.local);
    return (12.0 * g_date_get_year(&date) + g_date_get_month(&date)) / (double)calendar->step;
}

static int64_t months_later(const Calendar *calendar, Stamp stamp, int64_t months)
{
    GDate date = date_of(stamp.local);
    (months < 0 ? g_date_subtract_months : g_date_add_months)(&date, ABS(months));
    int length = g_date_get_days_in_month(g_date_get_month(&date), g_date_get_year(&date));
    g_date_set_day(&date, MIN(calendar->month_day, length));
    return time_of(&date) + time_of_day(stamp);
}

bool calendar_advance(const Calendar *calendar, Stamp *stamp, long steps)
{
    double span = (double)steps * (double)calendar->step;
    if (fabs(span) > (calendar->kind == STEPS_OF_MONTHS ? 12e4 : 1e18))
        return false;
    if (calendar->kind == STEPS_OF_MONTHS)
        stamp->local = months_later(calendar, *stamp, steps * calendar->step);
    else if (calendar->kind == STEPS_WHILE_OPEN)
        stamp->local = open_time(calendar, llround(open_position(calendar, *stamp)) + steps);
    else
        stamp->local += steps * calendar->step;
    return true;
}

char *calendar_describe(const Calendar *calendar)
{
    static const char *const names[] = {"day", "hour", "minute", "second"};
    static const int64_t units[] = {G_TIME_SPAN_DAY, G_TIME_SPAN_HOUR, G_TIME_SPAN_MINUTE,
                                    G_TIME_SPAN_SECOND};
    if (calendar->kind == STEPS_OF_NUMBERS)
        return g_strdup_printf("%g", (double)calendar->step / G_USEC_PER_SEC);
    size_t unit = 0;
    while (unit + 1 < G_N_ELEMENTS(units) && calendar->step % units[unit] != 0)
        unit++;
    bool is_monthly = calendar->kind == STEPS_OF_MONTHS;
    double count = (double)calendar->step / (is_monthly ? 1 : (double)units[unit]);
    return g_strdup_printf("%g %s%s", count, is_monthly ? "month" : names[unit],
                           count == 1 ? "" : "s");
}

// ---- Cycles ----

static void add_period(Clock *clock, double steps, double tolerance)
{
    long *period = clock->periods;
    while (*period)
        period++;
    if (steps >= 1.5 && steps <= CALENDAR_LONGEST_PERIOD && fabs(steps - round(steps)) <= tolerance)
        *period = lround(steps);
}

Clock calendar_clock(const Calendar *calendar, Stamp first)
{
    Clock clock = {0};
    if (calendar->kind == STEPS_OF_MONTHS)
        add_period(&clock, 12 / (double)calendar->step, 0);
    if (calendar->kind != STEPS_OF_TIME && calendar->kind != STEPS_WHILE_OPEN)
        return clock;
    double step = (double)calendar->step, days = days_in_week(calendar);
    double day =
        calendar->kind == STEPS_WHILE_OPEN ? (double)calendar->day_steps : G_TIME_SPAN_DAY / step;
    if (calendar->step <= G_TIME_SPAN_MINUTE)
        add_period(&clock, G_TIME_SPAN_HOUR / step, 0);
    add_period(&clock, day, 0);
    add_period(&clock, day * days, 1e-9);
    if (calendar->step >= G_TIME_SPAN_DAY)
        add_period(&clock, day * days * days_in_year / 7, 0.5);
    if (calendar->kind == STEPS_OF_TIME && day > 1 && day == round(day)) {
        clock.day = lround(day);
        clock.weekday = weekday_of(first) * clock.day + time_of_day(first) / calendar->step;
    }
    return clock;
}
