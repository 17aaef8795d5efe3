#include "forecast/statistics/repeats.h"

#include <math.h>

enum { LEAST_CHANGES = 12, LEAST_CONSTANT_RUN = 100 };

typedef struct {
    long length;
    long compared, changes; // pairs with no value missing, and those that differ from the next
} Run;

// Goes back from the newest value for as long as each equals the one a period before it.
static Run matching_run(Values values, long period)
{
    Run run = {0};
    double later = NAN;
    for (long i = values.count - 1; i >= period; i--, run.length++) {
        double value = values.at[i], before = values.at[i - period];
        if (isnan(value) || isnan(before))
            continue;
        if (value != before)
            break;
        run.changes += value != later && !isnan(later);
        run.compared++;
        later = value;
    }
    return run;
}

static bool is_beyond_chance(Run run, long period, long count)
{
    if (period == 1)
        return (run.length == count - 1 && 2 * run.compared >= run.length) ||
               run.compared >= MAX(count / 4, LEAST_CONSTANT_RUN);
    bool is_whole = run.length == count - period && run.compared >= period && run.changes > 0;
    return is_whole || (run.changes >= LEAST_CHANGES && 2 * run.compared >= period);
}

// By Fine and Wilf's theorem, a period within a run already found cannot have a longer one.
long repeats_find(Values values)
{
    long best = 0, longest = 0;
    for (long period = 1; period < values.count - longest;) {
        Run run = matching_run(values, period);
        if (run.length > longest && is_beyond_chance(run, period, values.count)) {
            best = period;
            longest = run.length;
        }
        period = 1 + MAX(period, run.compared / 2);
    }
    return best;
}
