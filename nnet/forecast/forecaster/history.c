#include "forecast/forecaster/history.h"

#include "common/memory.h"

#include <math.h>
#include <string.h>

// The odd cache line keeps a row's values out of one cache set.
void history_init(History *history, int channels, long capacity)
{
    *history = (History){.channels = channels, .capacity = capacity, .room = capacity * 3 / 2 + 8};
    history->values = ZEROED_NEW(double, channels * history->room);
}

void history_clear(History *history)
{
    g_free(history->values);
}

static void drop_oldest(History *history)
{
    long dropped = history->room - history->capacity;
    for (int c = 0; c < history->channels; c++)
        memmove(history->values + c * history->room, history->values + c * history->room + dropped,
                sizeof(double) * history->capacity);
    history->first += dropped;
}

void history_add(History *history, const double *row)
{
    if (history->end - history->first == history->room)
        drop_oldest(history);
    for (int c = 0; c < history->channels; c++)
        history->values[c * history->room + history->end - history->first] = row ? row[c] : NAN;
    history->end++;
}

void history_restart(History *history, long steps)
{
    history->first = history->end += steps;
}

Stretch history_stretch(const History *history, int channel)
{
    long first = MAX(history->first, history->end - history->capacity);
    return (Stretch){first, history->end - first,
                     history->values + channel * history->room + first - history->first,
                     history->room};
}

void history_archive(History *history, Archive *archive)
{
    long count = history_stretch(history, 0).count;
    ARCHIVE(archive, history->end, 0, G_MAXLONG / 2);
    ARCHIVE(archive, count, 0, MIN(history->capacity, history->end));
    if (archive_is_reading(archive))
        history->first = history->end - count;
    for (int c = 0; c < history->channels; c++)
        archive_doubles(archive, (double *)history_stretch(history, c).values, count);
}
