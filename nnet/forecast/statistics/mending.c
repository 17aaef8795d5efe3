#include "forecast/statistics/mending.h"

#include "common/memory.h"

#include <math.h>

enum { NEAR = 5, AROUND = 48, LEAST_VALUES = 30, LEAST_LASTING = 24, MOST_JUMPS = 3 };

// In mean steps from one value to the next, which is 1.13 standard deviations of white noise.
static const double least_spike = 5, least_jump = 5;

static double mean_step(Values level)
{
    double slope = (level.at[level.count - 1] - level.at[0]) / (double)(level.count - 1), sum = 0;
    for (long i = 1; i < level.count; i++)
        sum += fabs(level.at[i] - level.at[i - 1] - slope);
    return sum / (double)(level.count - 1);
}

static double near_median(const double *first)
{
    double near[NEAR];
    for (int i = 0; i < NEAR; i++)
        near[i] = first[i];
    return median_of(near, NEAR);
}

// What is left of a season shows again a period before or after.
static bool is_one_off(Values level, long i, long period, double size)
{
    for (long other = i - period; other <= i + period && period > 1; other += 2 * period)
        if (other > 0 && other < level.count &&
            (level.at[other] - level.at[other - 1]) / size > 0.25)
            return false;
    return true;
}

// The last values may be the start of a jump. They count as spikes only where there were others.
static bool flatten_spikes(double *level, long count, long period)
{
    double limit = least_spike * mean_step((Values){level, count});
    long spikes = 0;
    for (long i = 0; i < count - (spikes < 3 ? NEAR / 2 : 0); i++) {
        if (fabs(level[i] - level[i > 0 ? i - 1 : 1]) <= limit / 2)
            continue;
        double median = near_median(level + CLAMP(i - NEAR / 2, 0, count - NEAR));
        Values around = values_last((Values){level, MIN(i + AROUND / 2, count)}, AROUND);
        double size = level[i] - median;
        if (fabs(size) > fmax(limit, 0.8 * least_spike * mean_step(around)) &&
            is_one_off((Values){level, count}, i, period, size)) {
            level[i] = median;
            spikes++;
        }
    }
    return spikes > 0;
}

// The size of the jump to value i, if it lasts; or 0.
static double lasting_jump(Values level, long i, long period, double limit)
{
    long lasting = MAX(period, LEAST_LASTING);
    double step = level.at[i] - level.at[i - 1];
    if (fabs(step) <= limit || !is_one_off(level, i, period, step))
        return 0;
    Values before = values_last((Values){level.at, i}, lasting);
    Values after = {level.at + i, MIN(lasting, level.count - i)};
    double share = (mean_of(after) - mean_of(before)) / step;
    if (share < 0.5 || share > 2.5 || step * step < 4 * (variance_of(before) + variance_of(after)))
        return 0;
    Line early = line_through(before), late = line_through(after);
    return (late.start - early.start - early.slope * (double)before.count + step * share) / 2;
}

// A series with many jumps is left as it is, since they are its nature.
static bool close_jumps(double *level, long count, long period)
{
    Values values = {level, count};
    double limit = least_jump * mean_step(values), sizes[MOST_JUMPS];
    long places[MOST_JUMPS];
    int jumps = 0;
    for (long i = NEAR; i <= count - NEAR; i++) {
        double size = lasting_jump(values, i, period, limit);
        if (size == 0)
            continue;
        if (jumps == MOST_JUMPS)
            return false;
        places[jumps] = i;
        sizes[jumps++] = size;
        i += NEAR;
    }
    for (int jump = 0; jump < jumps; jump++)
        for (long i = 0; i < places[jump]; i++)
            level[i] += sizes[jump];
    return jumps > 0;
}

bool mend(double *values, const double *seasonal, long count, long period)
{
    if (count < LEAST_VALUES)
        return false;
    g_autofree double *level = ZEROED_NEW(double, count);
    for (long i = 0; i < count; i++)
        level[i] = values[i] - seasonal[i];
    if (mean_step((Values){level, count}) < 1e-7 * sqrt(variance_of((Values){values, count})))
        return false;
    bool has_changed = flatten_spikes(level, count, period);
    has_changed |= close_jumps(level, count, period);
    for (long i = 0; i < count && has_changed; i++)
        values[i] = level[i] + seasonal[i];
    return has_changed;
}
