#include "forecast/forecaster/checkpoint.h"

#include "common/file.h"
#include "forecast/network/design.h"

#include <stdlib.h>
#include <string.h>

#define SIGNATURE "bpar forecast checkpoint "
#define FIRST_LINE SIGNATURE "1\n"

enum { SUM_CHARACTERS = 32 };

static const int64_t farthest_time = INT64_MAX / 4;

static void archive_columns(Archive *archive, Columns *columns)
{
    ARCHIVE(archive, columns->count, 1, MOST_COLUMNS);
    ARCHIVE(archive, columns->time_count, 0, MIN(MOST_TIME_PARTS, columns->count - 1));
    ARCHIVE(archive, columns->time, 0, columns->count - columns->time_count);
    if (!archive_integer(archive, columns->names != NULL, 0, 1))
        return;
    if (archive_is_reading(archive))
        columns->names = g_new0(char *, columns->count + 1);
    for (int i = 0; i < columns->count; i++)
        archive_string(archive, &columns->names[i]);
}

static void archive_spelling(Archive *archive, Spelling *spelling)
{
    ARCHIVE(archive, spelling->kind, SPELLED_DATE, SPELLED_DIGITS);
    ARCHIVE(archive, spelling->order, ORDER_UNKNOWN, MONTH_FIRST);
    archive_doubles(archive, &spelling->unit, 1);
    ARCHIVE(archive, spelling->precision, TO_QUARTER, TO_SECOND);
    ARCHIVE(archive, spelling->decimals, 0, 6);
    ARCHIVE(archive, spelling->joiner, 0, 'T');
    ARCHIVE(archive, spelling->zone, 0, 'Z');
    ARCHIVE(archive, spelling->parts, 0, MOST_TIME_PARTS);
}

static void archive_calendar(Archive *archive, Calendar *calendar, Clock *clock)
{
    ARCHIVE(archive, calendar->kind, STEPS_UNTIMED, STEPS_OF_MONTHS);
    bool has_hours = calendar->kind == STEPS_WHILE_OPEN;
    ARCHIVE(archive, calendar->step, calendar->kind != STEPS_UNTIMED, farthest_time);
    ARCHIVE(archive, calendar->open_days, has_hours, 0x7f);
    ARCHIVE(archive, calendar->opening, 0, G_TIME_SPAN_DAY);
    ARCHIVE(archive, calendar->day_steps, has_hours, G_TIME_SPAN_DAY);
    ARCHIVE(archive, calendar->month_day, calendar->kind == STEPS_OF_MONTHS, 31);
    for (int i = 0; i < CALENDAR_MOST_PERIODS; i++)
        ARCHIVE(archive, clock->periods[i], 0, CALENDAR_LONGEST_PERIOD);
    ARCHIVE(archive, clock->day, 0, G_TIME_SPAN_DAY);
    ARCHIVE(archive, clock->weekday, 0, 7 * G_TIME_SPAN_DAY);
}

static void archive_series(Archive *archive, Series *series)
{
    archive_columns(archive, &series->columns);
    archive_spelling(archive, &series->spelling);
    archive_calendar(archive, &series->calendar, &series->clock);
    ARCHIVE(archive, series->steps, 0, G_MAXLONG / 2);
    ARCHIVE(archive, series->last.local, -farthest_time, farthest_time);
    ARCHIVE(archive, series->last.offset, -G_TIME_SPAN_DAY, G_TIME_SPAN_DAY);
    archive_doubles(archive, &series->slip, 1);
}

// Returns whether the archived design is this one.
static bool archive_design(Archive *archive, const bpar_rnn_design *design)
{
    int64_t hash = (int64_t)(rnn_design_hash(design) + design->keeps_all_synapses);
    return archive_integer(archive, hash, INT64_MIN, INT64_MAX) == hash;
}

static char *sum_of(const char *begin, const char *end)
{
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)begin, end - begin);
}

// A link stays a link, and what it points to is replaced.
bool checkpoint_save(const char *path, Series *series, const bpar_rnn_design *design,
                     Forecaster *forecaster, GError **error)
{
    g_autoptr(GString) file = g_string_new(FIRST_LINE);
    Archive archive = {.written = file};
    archive_design(&archive, design);
    archive_series(&archive, series);
    if (!forecaster_archive(forecaster, &archive, error))
        return false;
    g_autofree char *sum = sum_of(file->str + strlen(FIRST_LINE), file->str + file->len);
    g_autofree char *target = realpath(path, NULL);
    return file_write(target ? target : path, g_string_append(file, sum), error);
}

static bool open_archive(Archive *archive, GBytes *bytes, GError **error)
{
    size_t size;
    const char *file = g_bytes_get_data(bytes, &size);
    if (!bytes_have_prefix(bytes, SIGNATURE))
        return fail(error, "this is not a checkpoint");
    if (size < strlen(FIRST_LINE) + SUM_CHARACTERS)
        return fail(error, "the checkpoint is damaged");
    if (!bytes_have_prefix(bytes, FIRST_LINE))
        return fail(error, "the checkpoint comes from another version of bpar");
    *archive = (Archive){.next = file + strlen(FIRST_LINE), .end = file + size - SUM_CHARACTERS};
    g_autofree char *sum = sum_of(archive->next, archive->end);
    return memcmp(sum, archive->end, SUM_CHARACTERS) == 0 ||
           fail(error, "the checkpoint is damaged");
}

static bool restore(GBytes *bytes, Series *series, const bpar_rnn_design *design,
                    Forecaster **forecaster, GError **error)
{
    Archive archive;
    if (!open_archive(&archive, bytes, error))
        return false;
    if (!archive_design(&archive, design))
        return fail(error, "the checkpoint was made with other options for the network");
    archive_series(&archive, series);
    *forecaster = forecaster_new(design, columns_channels(&series->columns), &series->clock);
    return forecaster_archive(*forecaster, &archive, error) &&
           ((!archive.is_damaged && archive.next == archive.end) ||
            fail(error, "the checkpoint is damaged"));
}

Forecaster *checkpoint_load(const char *path, Series *series, const bpar_rnn_design *design,
                            GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, error);
    g_autoptr(Forecaster) forecaster = NULL;
    if (bytes &&
        (restore(bytes, series, design, &forecaster, error) || fail_within(error, "%s: ", path)))
        return g_steal_pointer(&forecaster);
    return NULL;
}
