#include "common/progress.h"

#include <glib.h>

#include <errno.h>
#include <stdio.h>

enum { FIRST_DELAY_MICROSECONDS = 500000, PERIOD_MICROSECONDS = 100000 };

static gint64 next_time = G_MAXINT64;
static bool is_shown;

void progress_enable(void)
{
    next_time = g_get_monotonic_time() + FIRST_DELAY_MICROSECONDS;
}

void progress_show(const char *task, long done, long total)
{
    if (next_time == G_MAXINT64 || g_get_monotonic_time() < next_time)
        return;
    next_time = g_get_monotonic_time() + PERIOD_MICROSECONDS;
    fprintf(stderr, "\r%s: %ld%%\033[K", task, 100 * done / MAX(total, 1));
    is_shown = true;
}

void progress_clear(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress_clear();
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}
