#include "stats/timeline.h"

#include "base/integers.h"

#include <string.h>

// Viewers give up on larger files.
enum { MOST_RANK_BYTES = 64 << 20, MOST_FILE_BYTES = 512 << 20 };

const char bpar_timeline_head[] =
    "{\"otherData\": {\"version\": 1}, \"displayTimeUnit\": \"ns\", \"traceEvents\": [\n";

bool bpar_tracing;
static bpar_text events;
static int own_rank;
static long most_bytes;

void bpar_timeline_open(int rank, int ranks)
{
    own_rank = rank;
    most_bytes = bpar_min(MOST_RANK_BYTES, MOST_FILE_BYTES / ranks);
    bpar_text_open(&events);
    fprintf(events.file,
            "{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\","
            "\"args\":{\"name\":\"rank %d\"}}",
            rank + 1, rank);
    bpar_tracing = true;
}

static void print_event(FILE *file, const bpar_event *event)
{
    fprintf(file, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"cat\":\"%s\",\"name\":", own_rank + 1,
            event->category);
    bpar_json_string(file, event->name, (long)strlen(event->name));
    fputs(",\"ts\":", file);
    bpar_json_microseconds(file, event->start);
    fputs(",\"dur\":", file);
    bpar_json_microseconds(file, event->end - event->start);
    if (*event->notes)
        fprintf(file, ",\"args\":{%s}", event->notes + 1);
    fputc('}', file);
}

void bpar_timeline_add(const bpar_event *event)
{
    print_event(events.file, event);
    if (ftell(events.file) < most_bytes)
        return;
    print_event(events.file,
                &(bpar_event){"the timeline is full", "notice", event->end, .end = event->end});
    bpar_tracing = false;
}

bpar_text bpar_timeline_close(void)
{
    bpar_tracing = false;
    bpar_text_close(&events);
    return events;
}
