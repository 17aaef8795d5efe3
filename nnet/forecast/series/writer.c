#include "forecast/series/writer.h"

#include <math.h>
#include <string.h>

static void add_name(GString *text, const char *name)
{
    if (!strpbrk(name, ",\"\r\n")) {
        g_string_append(text, name);
        return;
    }
    g_autoptr(GString) escaped = g_string_new(name);
    g_string_replace(escaped, "\"", "\"\"", 0);
    g_string_append_printf(text, "\"%s\"", escaped->str);
}

void writer_add_header(GString *text, const Series *series, bool has_origin)
{
    if (!series->columns.names)
        return;
    g_string_append(text, has_origin ? "origin," : "");
    for (char **name = series->columns.names; *name; name++) {
        add_name(text, *name);
        g_string_append_c(text, name[1] ? ',' : '\n');
    }
}

static void add_origin(GString *text, const Series *series)
{
    Spelling spelling = series->spelling;
    spelling.joiner = (char)(spelling.joiner == ',' ? 'T' : spelling.joiner);
    spelling.parts = 0;
    if (series->columns.time_count > 0)
        stamp_format(text, &spelling, series->last);
    else
        g_string_append_printf(text, "%ld", series->steps);
    g_string_append_c(text, ',');
}

static bool add_time(GString *text, const Series *series, long steps)
{
    Stamp stamp = series->last;
    return calendar_advance(&series->calendar, &stamp, steps) &&
           stamp_format(text, &series->spelling, stamp);
}

static void add_value(GString *text, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isnan(value))
        g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.15g", value + 0.0));
}

bool writer_add_rows(GString *text, const Series *series, const double *values, long horizon,
                     bool has_origin, GError **error)
{
    const Columns *columns = &series->columns;
    for (long step = 0; step < horizon; step++) {
        if (has_origin)
            add_origin(text, series);
        for (int column = 0, channel = 0; column < columns->count;) {
            bool is_time = columns->time_count > 0 && column == columns->time;
            if (!is_time)
                add_value(text, values[channel++ * horizon + step]);
            else if (!add_time(text, series, step + 1))
                return fail(error, "the time %ld steps on is too far off to write", step + 1);
            column += is_time ? columns->time_count : 1;
            g_string_append_c(text, column < columns->count ? ',' : '\n');
        }
    }
    return true;
}
