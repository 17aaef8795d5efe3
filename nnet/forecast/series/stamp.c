#include "forecast/series/stamp.h"

#include "common/number.h"

#include <math.h>
#include <string.h>

enum { JULIAN_1970 = 719163, SERIAL_1970 = 25569, LAST_YEAR = 9999, PIVOT_YEAR = 69 };

// ---- Days ----

int64_t day_of(int64_t time)
{
    return time / G_TIME_SPAN_DAY - (time % G_TIME_SPAN_DAY < 0);
}

GDate date_of(int64_t time)
{
    GDate date = {0};
    g_date_set_julian(&date, (guint32)MAX(day_of(time) + JULIAN_1970, 1));
    return date;
}

int64_t time_of(const GDate *date)
{
    return ((int64_t)g_date_get_julian(date) - JULIAN_1970) * G_TIME_SPAN_DAY;
}

static bool set_day(Stamp *stamp, long year, long month, long day)
{
    if (year > LAST_YEAR || month > 12 || day > 31 || !g_date_valid_dmy(day, month, year))
        return false;
    GDate date = {0};
    g_date_set_dmy(&date, day, month, year);
    stamp->local += time_of(&date);
    return true;
}

// ---- Pieces of text ----

typedef struct {
    long value;
    int digits;
} Digits;

typedef struct {
    Span rest;
    Digits numbers[3]; // of the date
    int number_count, month, quarter;
    bool has_dots, has_time;
    int loose_parts; // the minute and second so far, from columns of their own
    Stamp stamp;
    Spelling seen;
} Scan;

static bool take(Scan *scan, char character)
{
    bool is_next = scan->rest.begin < scan->rest.end && *scan->rest.begin == character;
    scan->rest.begin += is_next;
    return is_next;
}

static Digits take_digits(Scan *scan)
{
    Digits taken = {0};
    for (; scan->rest.begin < scan->rest.end && g_ascii_isdigit(*scan->rest.begin); taken.digits++)
        taken.value = MIN(taken.value, G_MAXINT) * 10 + (*scan->rest.begin++ - '0');
    return taken;
}

static Span take_word(Scan *scan)
{
    Span word = {scan->rest.begin, scan->rest.begin};
    while (word.end < scan->rest.end && g_ascii_isalpha(*word.end))
        word.end++;
    scan->rest.begin = word.end;
    return word;
}

// Three letters or more of a name will do. Counts from 1.
static int find_name(Span word, const char *const *names)
{
    size_t length = word.end - word.begin;
    for (int i = 0; length >= 3 && names[i]; i++)
        if (g_ascii_strncasecmp(word.begin, names[i], length) == 0)
            return i + 1;
    return 0;
}

// ---- The time of day ----

static bool scan_fraction(Scan *scan)
{
    const char *digits = scan->rest.begin;
    int count = take_digits(scan).digits;
    scan->seen.decimals = MIN(count, 6);
    for (int i = 0, worth = G_USEC_PER_SEC / 10; i < scan->seen.decimals; i++, worth /= 10)
        scan->stamp.local += (digits[i] - '0') * worth;
    return count > 0;
}

static bool scan_half_day(Scan *scan, long *hour)
{
    Span before = scan->rest;
    take(scan, ' ');
    Span word = take_word(scan);
    if (!span_is(word, "am") && !span_is(word, "pm")) {
        scan->rest = before;
        return true;
    }
    bool is_valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (span_is(word, "pm") ? 12 : 0);
    return is_valid;
}

static bool scan_offset(Scan *scan)
{
    Span before = scan->rest;
    take(scan, ' ');
    int sign = take(scan, '+') ? 1 : -take(scan, '-');
    if (!sign) {
        scan->rest = before;
        return true;
    }
    Digits first = take_digits(scan);
    long hours = first.digits == 4 ? first.value / 100 : first.value;
    long minutes = first.digits == 4 ? first.value % 100
                   : take(scan, ':') ? take_digits(scan).value
                                     : 0;
    if (first.digits == 0 || hours > 23 || minutes > 59)
        return false;
    scan->stamp.offset = sign * (hours * 60 + minutes) * G_TIME_SPAN_MINUTE;
    scan->seen.zone = '+';
    return true;
}

static bool finish_time(Scan *scan, long hour, long minute, long second)
{
    if (scan->has_time || !scan_half_day(scan, &hour) || hour > 24 || minute > 59 || second > 60 ||
        (hour == 24 && minute + second > 0))
        return false;
    scan->has_time = true;
    scan->stamp.local += ((hour * 60 + minute) * 60 + second) * G_TIME_SPAN_SECOND;
    return scan_offset(scan);
}

static bool scan_time(Scan *scan, long hour)
{
    Digits minute = take_digits(scan), second = {0, 2};
    scan->seen.precision = take(scan, ':') ? TO_SECOND : TO_MINUTE;
    if (scan->seen.precision == TO_SECOND) {
        second = take_digits(scan);
        if ((take(scan, '.') || take(scan, ',')) && !scan_fraction(scan))
            return false;
    }
    return minute.digits == 2 && second.digits == 2 &&
           finish_time(scan, hour, minute.value, second.value);
}

// After a whole date: 05, 0500 or 050000.
static bool scan_packed_time(Scan *scan, Digits number)
{
    long packed = number.value * (number.digits <= 2 ? 10000 : number.digits == 4 ? 100 : 1);
    scan->seen.precision = number.digits == 6 ? TO_SECOND : TO_MINUTE;
    return (number.digits <= 2 || number.digits == 4 || number.digits == 6) &&
           finish_time(scan, packed / 10000, packed / 100 % 100, packed % 100);
}

static bool scan_loose_part(Scan *scan, Digits number)
{
    bool is_minute = scan->loose_parts++ == 0;
    scan->seen.precision = is_minute ? TO_MINUTE : TO_SECOND;
    scan->stamp.local += number.value * (is_minute ? G_TIME_SPAN_MINUTE : G_TIME_SPAN_SECOND);
    return number.value < 60;
}

// ---- The date ----

static bool scan_number(Scan *scan)
{
    Digits number = take_digits(scan);
    if (take(scan, ':'))
        return scan_time(scan, number.value);
    if (scan->has_time && scan->seen.parts > 0)
        return scan_loose_part(scan, number);
    if (scan->number_count + (scan->month > 0) >= 3)
        return scan_packed_time(scan, number);
    if (number.digits == 8 && scan->number_count == 0) {
        scan->numbers[scan->number_count++] = (Digits){number.value / 10000, 4};
        scan->numbers[scan->number_count++] = (Digits){number.value / 100 % 100, 2};
        number = (Digits){number.value % 100, 2};
    }
    scan->numbers[scan->number_count++] = number;
    scan->has_dots |= take(scan, '.');
    return number.digits <= 4;
}

static bool scan_word(Scan *scan)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday",    NULL};
    static const char *const fillers[] = {"t", "m", "st", "nd", "rd", "th", "at"};
    Span word = take_word(scan);
    for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++)
        if (span_is(word, fillers[i]))
            return scan->number_count > 0;
    if (span_is(word, "z") || span_is(word, "utc") || span_is(word, "gmt")) {
        if (!scan->seen.zone)
            scan->seen.zone = 'Z';
        return scan->has_time && scan_offset(scan);
    }
    if (span_is(word, "q")) {
        Digits quarter = take_digits(scan);
        scan->quarter = quarter.digits == 1 ? (int)quarter.value : 0;
        return scan->quarter > 0;
    }
    if (!scan->month && (scan->month = find_name(word, months)))
        return true;
    return find_name(word, weekdays);
}

// Bytes outside ASCII part numbers too, as in 2024年1月31日.
static bool scan_text(Scan *scan)
{
    while (scan->rest.begin < scan->rest.end) {
        char next = *scan->rest.begin;
        if (!g_ascii_isalnum(next)) {
            if (!(next & 0x80) && !strchr("-/., \t;\"", next))
                return false;
            scan->rest.begin++;
        } else if (!(g_ascii_isdigit(next) ? scan_number(scan) : scan_word(scan)))
            return false;
    }
    return true;
}

static long full_year(Digits year)
{
    return year.digits == 4   ? year.value
           : year.digits == 2 ? year.value + (year.value < PIVOT_YEAR ? 2000 : 1900)
                              : 0;
}

static bool resolve_month(Scan *scan)
{
    const Digits *n = scan->numbers;
    scan->seen.precision = scan->quarter ? TO_QUARTER : TO_MONTH;
    if (scan->number_count == 1)
        return set_day(&scan->stamp, full_year(n[0]),
                       scan->quarter ? 3 * scan->quarter - 2 : scan->month, 1);
    int year = n[0].digits != 4;
    return n[year].digits == 4 && set_day(&scan->stamp, n[year].value, n[1 - year].value, 1);
}

static bool resolve_date(Scan *scan, DateOrder order)
{
    const Digits *n = scan->numbers;
    int parts = scan->number_count + (scan->month > 0) + (scan->quarter > 0);
    if (parts == 2 && scan->number_count > 0 && !scan->has_time)
        return resolve_month(scan);
    if (parts != 3 || scan->quarter)
        return false;
    scan->seen.precision = MAX(scan->seen.precision, TO_DAY);
    int year = n[0].digits != 4;
    if (scan->month)
        return set_day(&scan->stamp, full_year(n[year]), scan->month, n[1 - year].value);
    if (year == 0)
        return set_day(&scan->stamp, n[0].value, n[1].value, n[2].value);
    int day = order == MONTH_FIRST;
    return set_day(&scan->stamp, full_year(n[2]), n[1 - day].value, n[day].value);
}

// An empty cell would shift the parts after it.
static bool has_all_parts(const Scan *scan)
{
    int parts = scan->number_count + (scan->month > 0) + scan->has_time + scan->loose_parts;
    return scan->seen.parts == 0 || parts == scan->seen.parts;
}

static bool parse_text(Span text, Spelling *spelling, Stamp *stamp)
{
    Scan scan = {.rest = text, .seen.parts = spelling->parts};
    if (!scan_text(&scan) || !has_all_parts(&scan) ||
        !(spelling->kind == SPELLED_TIME ? scan.has_time && scan.number_count + scan.month == 0
                                         : resolve_date(&scan, spelling->order)))
        return false;
    spelling->precision = MAX(spelling->precision, scan.seen.precision);
    spelling->decimals = MAX(spelling->decimals, scan.seen.decimals);
    spelling->zone = scan.seen.zone;
    if (!spelling->joiner && scan.has_time)
        spelling->joiner =
            text.end - text.begin > 10 && text.begin[4] == '-' && text.begin[10] == ' ' ? ' ' : 'T';
    *stamp = scan.stamp;
    return true;
}

// ---- Numbers ----

static bool parse_number(Span text, double *value)
{
    return number_parse(text.begin, text.end, '.', value) == text.end ||
           number_parse(text.begin, text.end, ',', value) == text.end;
}

static bool set_packed_day(Stamp *stamp, double value)
{
    if (value != floor(value) || value < 150001 || value > 25001231)
        return false;
    long packed = value < 1e6 ? (long)value * 100 + 1 : (long)value;
    return packed >= 15000101 && packed <= 25001231 &&
           set_day(stamp, packed / 10000, packed / 100 % 100, packed % 100);
}

// With an hour, and perhaps a minute and second. Before 1970, ten digits are more likely a count of
// seconds.
static bool set_packed_time(Stamp *stamp, double value)
{
    if (value != floor(value) || value < 1970010100 || value >= 1e14)
        return false;
    int64_t packed = (int64_t)value * (value < 1e10 ? 10000 : value < 1e12 ? 100 : 1);
    int64_t day = packed / 1000000, hour = packed / 10000 % 100;
    int64_t minute = packed / 100 % 100, second = packed % 100;
    stamp->local = ((hour * 60 + minute) * 60 + second) * G_TIME_SPAN_SECOND;
    return day >= 15000101 && hour <= 24 && minute < 60 && second < 60 &&
           set_packed_day(stamp, (double)day);
}

Spelling spelling_of_numbers(double first, bool is_named_as_time)
{
    if (set_packed_time(&(Stamp){0}, first) && (first < 2.1e9 || first > 1e11))
        return (Spelling){SPELLED_DIGITS, .precision = first < 1e12 ? TO_MINUTE : TO_SECOND,
                          .joiner = 'T'};
    for (int thousands = 0; thousands <= 3; thousands++) {
        double per_second = pow(1000, thousands);
        if (first >= 3e8 * per_second && first < 5e9 * per_second)
            return (Spelling){SPELLED_EPOCH, .unit = G_USEC_PER_SEC / per_second};
    }
    if (is_named_as_time && set_packed_day(&(Stamp){0}, first))
        return (Spelling){SPELLED_DIGITS, .precision = first < 1e6 ? TO_MONTH : TO_DAY};
    if (is_named_as_time && first >= 20000 && first < 60000)
        return (Spelling){SPELLED_SERIAL, .precision = TO_DAY, .joiner = 'T'};
    return (Spelling){SPELLED_NUMBER, .unit = G_USEC_PER_SEC};
}

static bool convert_number(double value, Spelling *spelling, Stamp *stamp)
{
    *stamp = (Stamp){0};
    if (spelling->kind == SPELLED_DIGITS)
        return (spelling->precision > TO_DAY ? set_packed_time : set_packed_day)(stamp, value);
    double time = spelling->kind == SPELLED_SERIAL
                      ? round((value - SERIAL_1970) * 86400) * G_USEC_PER_SEC
                      : value * spelling->unit;
    if (!(fabs(time) < 1e18))
        return false;
    stamp->local = llround(time);
    if (spelling->kind == SPELLED_SERIAL && stamp->local % G_TIME_SPAN_DAY)
        spelling->precision =
            MAX(spelling->precision, stamp->local % G_TIME_SPAN_MINUTE ? TO_SECOND : TO_MINUTE);
    return true;
}

// ---- Reading and writing ----

bool stamp_recognise(Span text, SpellingKind *kind)
{
    static const Spelling spellings[] = {{.kind = SPELLED_DATE, .order = DAY_FIRST},
                                         {.kind = SPELLED_DATE, .order = MONTH_FIRST},
                                         {.kind = SPELLED_TIME}};
    if (parse_number(text, &(double){0}))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        Spelling spelling = spellings[i];
        *kind = spelling.kind;
        if (parse_text(text, &spelling, &(Stamp){0}))
            return true;
    }
    return false;
}

bool stamp_has_order(Span text)
{
    Scan scan = {.rest = text};
    return scan_text(&scan) && scan.number_count == 3 && scan.numbers[0].digits != 4 &&
           !scan.has_dots;
}

bool stamp_parse(Span text, Spelling *spelling, Stamp *stamp)
{
    if (spelling->kind == SPELLED_DATE || spelling->kind == SPELLED_TIME)
        return parse_text(text, spelling, stamp);
    double value;
    return parse_number(text, &value) && convert_number(value, spelling, stamp);
}

static void format_time(GString *text, const Spelling *spelling, Stamp stamp)
{
    int64_t time = stamp.local - day_of(stamp.local) * G_TIME_SPAN_DAY;
    int second = (int)(time / G_USEC_PER_SEC), offset = (int)(stamp.offset / G_TIME_SPAN_MINUTE);
    g_string_append_printf(text, "%02d:%02d", second / 3600, second / 60 % 60);
    if (spelling->precision == TO_SECOND)
        g_string_append_printf(text, ":%02d", second % 60);
    if (spelling->decimals > 0) {
        g_string_append_printf(text, ".%06d", (int)(time % G_USEC_PER_SEC));
        g_string_truncate(text, text->len - 6 + spelling->decimals);
    }
    if (spelling->zone == 'Z')
        g_string_append_c(text, 'Z');
    else if (spelling->zone)
        g_string_append_printf(text, "%c%02d:%02d", offset < 0 ? '-' : '+', abs(offset) / 60,
                               abs(offset) % 60);
}

static bool format_date(GString *text, const Spelling *spelling, Stamp stamp)
{
    GDate date = date_of(stamp.local);
    int year = g_date_get_year(&date), month = g_date_get_month(&date);
    if (spelling->precision == TO_QUARTER)
        g_string_append_printf(text, "%04d-Q%d", year, (month + 2) / 3);
    else
        g_string_append_printf(text, "%04d-%02d", year, month);
    if (spelling->precision >= TO_DAY)
        g_string_append_printf(text, "-%02d", g_date_get_day(&date));
    if (spelling->precision >= TO_MINUTE) {
        g_string_append_c(text, spelling->joiner);
        format_time(text, spelling, stamp);
    }
    return year <= LAST_YEAR;
}

static bool format_parts(GString *text, const Spelling *spelling, Stamp stamp)
{
    GDate date = date_of(stamp.local);
    int year = g_date_get_year(&date), month = g_date_get_month(&date), day = g_date_get_day(&date);
    int second = (int)((stamp.local - time_of(&date)) / G_USEC_PER_SEC);
    int parts[MOST_TIME_PARTS] = {year, month, day, second / 3600, second / 60 % 60, second % 60};
    if (spelling->order != ORDER_UNKNOWN) {
        parts[spelling->order == DAY_FIRST] = month;
        parts[spelling->order != DAY_FIRST] = day;
        parts[2] = year;
    }
    for (int i = 0; i < MIN(spelling->parts, MOST_TIME_PARTS); i++)
        g_string_append_printf(text, i > 0 ? ",%d" : "%d", parts[i]);
    return year <= LAST_YEAR;
}

bool stamp_format(GString *text, const Spelling *spelling, Stamp stamp)
{
    if (spelling->parts > 0)
        return format_parts(text, spelling, stamp);
    if (spelling->kind == SPELLED_TIME)
        format_time(text, spelling, stamp);
    else if (spelling->kind == SPELLED_EPOCH && spelling->unit < 1) // more digits than a double has
        g_string_append_printf(text, "%" G_GINT64_FORMAT "000", stamp.local);
    else if (spelling->kind == SPELLED_NUMBER || spelling->kind == SPELLED_EPOCH)
        g_string_append_printf(text, spelling->unit > 1 ? "%.15g" : "%.0f",
                               (double)stamp.local / spelling->unit);
    else
        return format_date(text, spelling, stamp);
    return true;
}
