#include "forecast/series/reader.h"

#include "common/memory.h"
#include "common/progress.h"
#include "forecast/series/lines.h"

#include <math.h>

enum { MOST_TOP_LINES = 1000, OPENING_ROWS = 10000, OPENING_CELLS = 1 << 20 };

typedef struct {
    long count, first_line;
} Tally;

struct Reader {
    Lines lines;
    Series *series;
    Span *fields;
    double *values;
    long row_line;  // of the last row
    bool has_row;   // from this input
    Stamp previous; // that row's time, even if it was passed over
    Tally cells, gaps, known, repeated;
};

// ---- The opening rows ----

// A time of day that falls by half a day or more has passed midnight.
static void count_days(const Spelling *spelling, Stamp before, Stamp *stamp)
{
    if (spelling->kind != SPELLED_TIME)
        return;
    stamp->local += day_of(before.local) * G_TIME_SPAN_DAY;
    if (before.local - stamp->local >= G_TIME_SPAN_DAY / 2)
        stamp->local += G_TIME_SPAN_DAY;
}

// The opening rows, with their dates read in one order.
typedef struct {
    Calendar calendar;
    long rows, faults;
    double steps; // that they span
    Stamp first, last;
} Reading;

static Reading read_times(const Reader *reader, long rows, DateOrder order)
{
    const Columns *columns = &reader->series->columns;
    Spelling spelling = reader->series->spelling;
    spelling.order = order;
    g_autofree Stamp *stamps = ZEROED_NEW(Stamp, rows);
    Reading reading = {0};
    long count = 0;
    int needed = columns->time + columns->time_count;
    for (Table table = reader->lines.table; reading.rows < rows && table_next_line(&table);
         reading.rows++)
        if (table_fields(&table, reader->fields, needed) >= needed &&
            stamp_parse(columns_time_text(columns, reader->fields), &spelling, &stamps[count])) {
            count_days(&spelling, reading.last, &stamps[count]);
            reading.faults += count > 0 && stamps[count].local < reading.last.local;
            reading.last = stamps[count++];
        } else
            reading.faults++;
    reading.first = stamps[0];
    if (calendar_infer(&reading.calendar, stamps, count, spelling.kind != SPELLED_NUMBER))
        reading.steps = fabs(calendar_position(&reading.calendar, reading.last) -
                             calendar_position(&reading.calendar, reading.first));
    return reading;
}

// The right order has the fewest faults, and then the fewest gaps.
static DateOrder better_order(const Reading *day_first, const Reading *month_first)
{
    if (day_first->faults != month_first->faults)
        return day_first->faults < month_first->faults ? DAY_FIRST : MONTH_FIRST;
    if (fabs(day_first->steps - month_first->steps) > 0.5)
        return day_first->steps < month_first->steps ? DAY_FIRST : MONTH_FIRST;
    return ORDER_UNKNOWN;
}

static bool order_matters(const Reader *reader)
{
    Table table = reader->lines.table;
    const Columns *columns = &reader->series->columns;
    return table_next_line(&table) &&
           table_fields(&table, reader->fields, columns->count) > columns->time &&
           stamp_has_order(reader->fields[columns->time]);
}

static bool refuse_ambiguous_dates(const Reader *reader, GError **error)
{
    Table table = reader->lines.table;
    table_next_line(&table);
    table_fields(&table, reader->fields, reader->series->columns.count);
    return table_fail(&table, error,
                      "\"%.*s\" may have the day or the month first; say which with --dates dmy "
                      "or --dates mdy",
                      SPAN_TEXT(reader->fields[reader->series->columns.time]));
}

// Looks further ahead for as long as both orders fit.
static bool find_date_order(Reader *reader, long *rows, GError **error)
{
    Spelling *spelling = &reader->series->spelling;
    if (spelling->kind != SPELLED_DATE || !order_matters(reader))
        return true;
    while (spelling->order == ORDER_UNKNOWN) {
        Reading day_first = read_times(reader, *rows, DAY_FIRST);
        Reading month_first = read_times(reader, *rows, MONTH_FIRST);
        if ((spelling->order = better_order(&day_first, &month_first)))
            break;
        if (day_first.rows < *rows || *rows >= 100 * OPENING_ROWS)
            return refuse_ambiguous_dates(reader, error);
        *rows *= 2;
        if (!lines_look_ahead(&reader->lines, *rows, error))
            return false;
    }
    return true;
}

static void find_calendar(Reader *reader, long rows)
{
    Series *series = reader->series;
    Reading reading = read_times(reader, rows, series->spelling.order);
    series->calendar = reading.calendar;
    if (series->calendar.kind == STEPS_UNTIMED) // no two rows are in order, which is soon refused
        series->calendar = (Calendar){.kind = STEPS_OF_NUMBERS, .step = 1};
    series->clock = calendar_clock(&series->calendar, reading.first);
}

static bool check_same_columns(const Reader *reader, const Columns *found, GError **error)
{
    const Columns *known = &reader->series->columns;
    const char *path = reader->lines.table.path;
    if (found->names ? found->count != known->count : found->count > known->count)
        return fail(error, "%s: there are %d columns, and the checkpoint has %d", path,
                    found->count, known->count);
    for (int i = 0; found->names && known->names && i < known->count; i++)
        if (g_ascii_strcasecmp(found->names[i], known->names[i]) != 0)
            return fail(error, "%s: column %d is \"%s\", and in the checkpoint it is \"%s\"", path,
                        i + 1, found->names[i], known->names[i]);
    return true;
}

// Awaits no more lines than it takes to reach the data.
static bool find_columns(Reader *reader, long rows, Columns *columns, GError **error)
{
    Lines *lines = &reader->lines;
    for (long ahead = MIN(rows, 16); ahead <= MOST_TOP_LINES; ahead++) {
        if (!lines_look_ahead(lines, ahead, error))
            return false;
        Table table = lines->table;
        if (columns_find(columns, &table, MIN(rows, 16)) || lines->has_ended) {
            lines->table = table;
            return columns->count <= MOST_COLUMNS ||
                   fail(error, "%s: there are more than %d columns", table.path, MOST_COLUMNS);
        }
    }
    return fail(error, "%s: the first %d lines hold no row of numbers", lines->table.path,
                MOST_TOP_LINES);
}

static bool start_series(Reader *reader, const ReaderOptions *options, long *rows, GError **error)
{
    Series *series = reader->series;
    const Table *table = &reader->lines.table;
    if (!find_columns(reader, *rows, &series->columns, error))
        return false;
    if (series->columns.count == 0)
        return fail(error, "%s: there is no row of numbers", table->path);
    reader->lines.table.has_one_column = series->columns.count == 1;
    *rows = MIN(*rows, MAX(OPENING_CELLS / series->columns.count, 100));
    return lines_look_ahead(&reader->lines, *rows, error) &&
           columns_find_time(&series->columns, &series->spelling, *table, *rows,
                             options->time_column, error) &&
           (columns_channels(&series->columns) > 0 ||
            fail(error, "%s: there are times, but no column of values", table->path));
}

static bool resume_series(Reader *reader, GError **error)
{
    Columns found = {0};
    reader->lines.table.has_one_column = reader->series->columns.count == 1;
    bool is_same =
        find_columns(reader, 1, &found, error) && check_same_columns(reader, &found, error);
    columns_clear(&found);
    return is_same;
}

static bool read_opening(Reader *reader, const ReaderOptions *options, GError **error)
{
    Series *series = reader->series;
    bool is_new = series->columns.count == 0;
    bool is_hurried = reader->lines.is_stream && options->stream_opening > 0;
    long rows = is_hurried ? MIN(options->stream_opening, OPENING_ROWS) : OPENING_ROWS;
    if (!(is_new ? start_series(reader, options, &rows, error) : resume_series(reader, error)))
        return false;
    reader->fields = g_new(Span, series->columns.count);
    reader->values = g_new(double, series->columns.count);
    if (options->date_order && series->spelling.parts == 0)
        series->spelling.order = options->date_order;
    if (series->columns.time_count == 0)
        return true;
    if (!find_date_order(reader, &rows, error))
        return false;
    if (is_new)
        find_calendar(reader, rows);
    return true;
}

Reader *reader_open(const char *path, const ReaderOptions *options, Series *series, GError **error)
{
    g_autoptr(Reader) reader = g_new0(Reader, 1);
    reader->series = series;
    if (!lines_open(&reader->lines, path, options->stop, error) ||
        !read_opening(reader, options, error))
        return NULL;
    return g_steal_pointer(&reader);
}

void reader_free(Reader *reader)
{
    lines_close(&reader->lines);
    g_free(reader->fields);
    g_free(reader->values);
    g_free(reader);
}

// ---- A row ----

static void tally(const Reader *reader, Tally *tally, long count)
{
    if (tally->count == 0)
        tally->first_line = reader->lines.table.line_number;
    tally->count += count;
}

// The table drops empty fields at the end of a line, but their separators still follow it.
static bool split_row(Reader *reader, GError **error)
{
    const Table *table = &reader->lines.table;
    int wanted = reader->series->columns.count, count = table_fields(table, reader->fields, wanted);
    for (const char *next = table->line.end; count < wanted && next < table->rest.begin; next++)
        if (*next == table->separator)
            reader->fields[count++] = (Span){table->line.end, table->line.end};
    return count == wanted || table_fail(table, error, "the row has %d column%s, and not %d", count,
                                         count == 1 ? "" : "s", wanted);
}

static bool read_values(Reader *reader, GError **error)
{
    const Columns *columns = &reader->series->columns;
    Table *table = &reader->lines.table;
    for (int channel = 0; channel < columns_channels(columns); channel++) {
        Span field = reader->fields[channel + (channel >= columns->time ? columns->time_count : 0)];
        if (table_number(table, field, &reader->values[channel]))
            continue;
        if (!is_missing_value(field)) {
            g_autofree char *name = columns_channel_name(columns, channel);
            return table_fail(table, error, "%s holds \"%.*s\", which is not a number%s", name,
                              SPAN_TEXT(field), table->point == ',' ? " with a decimal comma" : "");
        }
        reader->values[channel] = NAN;
        tally(reader, &reader->cells, 1);
    }
    return true;
}

// Where summer time ends, a clock with no zone repeats an hour of a Sunday night.
static bool may_be_repeated_hour(const Series *series, Stamp before, Stamp stamp)
{
    GDate date = date_of(stamp.local);
    int month = g_date_get_month(&date), day = g_date_get_day(&date);
    int64_t hour = (stamp.local - time_of(&date)) / G_TIME_SPAN_HOUR;
    bool is_last_of_summer =
        (month == 10 && day >= 25) || ((month == 11 || month == 4) && day <= 7);
    return series->spelling.kind == SPELLED_DATE && !series->spelling.zone && is_last_of_summer &&
           g_date_get_weekday(&date) == G_DATE_SUNDAY && hour >= 1 && hour <= 3 &&
           before.local - stamp.local < G_TIME_SPAN_HOUR;
}

static bool refuse_time(const Reader *reader, const char *cause, GError **error)
{
    return table_fail(&reader->lines.table, error, "the time \"%.*s\" %s",
                      SPAN_TEXT(columns_time_text(&reader->series->columns, reader->fields)),
                      cause);
}

static bool refuse_step(const Reader *reader, double steps, GError **error)
{
    g_autofree char *step = calendar_describe(&reader->series->calendar);
    g_autofree char *cause =
        isnan(steps) ? g_strdup("is on a weekday or at an hour that the opening rows leave out")
        : steps < 1  ? g_strdup_printf("is too soon after the one before, for steps of %s", step)
                     : g_strdup_printf("is too long after the one before, for steps of %s", step);
    return refuse_time(reader, cause, error);
}

// The slip fades, so that a logger's clock may drift.
static bool count_steps(Reader *reader, Stamp stamp, long *steps, GError **error)
{
    Series *series = reader->series;
    double span = calendar_position(&series->calendar, stamp) -
                  calendar_position(&series->calendar, series->last) + series->slip;
    double whole = round(span);
    if (!(whole >= 1 && whole < 1e12))
        return refuse_step(reader, whole, error);
    series->slip = (span - whole) * 0.875;
    *steps = (long)whole;
    return true;
}

// Leaves `steps` at 0 for a row that is passed over.
static bool read_time(Reader *reader, long *steps, GError **error)
{
    Series *series = reader->series;
    Stamp stamp;
    if (!stamp_parse(columns_time_text(&series->columns, reader->fields), &series->spelling,
                     &stamp))
        return refuse_time(reader, "cannot be read as the others are", error);
    count_days(&series->spelling, series->last, &stamp);
    bool is_in_order = !reader->has_row || stamp_instant(stamp) > stamp_instant(reader->previous) ||
                       may_be_repeated_hour(series, reader->previous, stamp);
    bool is_repeat = stamp_instant(stamp) == stamp_instant(reader->previous);
    bool is_past = series->steps > 0 && stamp_instant(stamp) <= stamp_instant(series->last);
    reader->previous = stamp;
    *steps = !is_past;
    if (!is_in_order)
        return refuse_time(reader,
                           is_repeat ? "is out of order: it repeats the one before"
                                     : "is out of order: it is earlier than the one before",
                           error);
    if (is_past)
        tally(reader, reader->row_line ? &reader->repeated : &reader->known, 1);
    else if (series->steps > 0 && !count_steps(reader, stamp, steps, error))
        return false;
    series->last = is_past ? series->last : stamp;
    return true;
}

bool reader_next(Reader *reader, Row *row, GError **error)
{
    long steps = 0;
    for (; steps == 0; reader->has_row = true) {
        steps = 1;
        if (!lines_next(&reader->lines, error) || !split_row(reader, error) ||
            (reader->series->columns.time_count > 0 && !read_time(reader, &steps, error)))
            return false;
    }
    if (steps > 1)
        tally(reader, &reader->gaps, steps - 1);
    reader->row_line = reader->lines.table.line_number;
    reader->series->steps += steps;
    *row = (Row){steps - 1, reader->values};
    return read_values(reader, error);
}

bool reader_wait(Reader *reader, int milliseconds)
{
    return lines_wait(&reader->lines, milliseconds);
}

bool reader_is_stream(const Reader *reader)
{
    return reader->lines.is_stream;
}

// ---- Reports ----

static void report(const Reader *reader, Tally *tally, const char *thing, const char *what)
{
    if (tally->count > 0)
        note("%s: %ld %s%s %s line %ld", reader->lines.table.path, tally->count, thing,
             tally->count == 1 ? "" : "s", what, tally->first_line);
    *tally = (Tally){0};
}

void reader_report(Reader *reader)
{
    report(reader, &reader->known, "row", "passed over as known to the checkpoint, from");
    report(reader, &reader->cells, "value", "missing, first on");
    report(reader, &reader->gaps, "step", "missing in gaps, first before");
    report(reader, &reader->repeated, "row", "passed over where summer time ends, first on");
}

bool reader_place_error(const Reader *reader, GError **error)
{
    const Table *table = &reader->lines.table;
    return fail_within(error, "%s:%ld: ", table->path,
                       reader->row_line ? reader->row_line : MAX(table->line_number, 1));
}
