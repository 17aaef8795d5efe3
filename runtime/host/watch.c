#include "host/watch.h"

enum { MOST_WATCHES = 16 };

typedef struct {
    bpar_range range;
    long ticket;
} watch;

static watch watches[MOST_WATCHES];
static long last_ticket;
int bpar_watch_count;

long bpar_watch(bpar_range range)
{
    int oldest = 0;
    for (int i = 0; i < bpar_watch_count; i++) {
        if (watches[i].range.low == range.low && watches[i].range.high == range.high)
            return watches[i].ticket;
        oldest = watches[i].ticket < watches[oldest].ticket ? i : oldest;
    }
    watches[bpar_watch_count < MOST_WATCHES ? bpar_watch_count++ : oldest] =
        (watch){range, ++last_ticket};
    return last_ticket;
}

bool bpar_watch_holds(long ticket)
{
    for (int i = 0; i < bpar_watch_count; i++)
        if (watches[i].ticket == ticket)
            return true;
    return false;
}

void bpar_watches_disturb(bpar_range range)
{
    for (int i = bpar_watch_count - 1; i >= 0; i--)
        if (bpar_ranges_meet(watches[i].range, range))
            watches[i] = watches[--bpar_watch_count];
}

void bpar_watches_end(void)
{
    bpar_watch_count = 0;
}
