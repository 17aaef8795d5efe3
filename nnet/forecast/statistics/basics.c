#include "forecast/statistics/basics.h"

#include "common/memory.h"

// Separate partial sums fill the vector lanes, and add up alike on every processor.
enum { LANES = 8 };

static inline double total_of(const double *lanes)
{
    double total = 0;
    for (int lane = 0; lane < LANES; lane++)
        total += lanes[lane];
    return total;
}

FOR_WIDE_VECTORS static double sum_products(const double *left, const double *right, long count)
{
    double lanes[LANES] = {0};
    long i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += left[i + lane] * right[i + lane];
    for (; i < count; i++)
        lanes[0] += left[i] * right[i];
    return total_of(lanes);
}

double dot(const double *left, const double *right, long count)
{
    return sum_products(left, right, count);
}

double mean_of(Values values)
{
    double lanes[LANES] = {0};
    long i = 0;
    for (; i + LANES <= values.count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += values.at[i + lane];
    for (; i < values.count; i++)
        lanes[0] += values.at[i];
    return total_of(lanes) / (double)values.count;
}

double variance_of(Values values)
{
    double mean = mean_of(values), sum = 0;
    for (long i = 0; i < values.count; i++)
        sum += (values.at[i] - mean) * (values.at[i] - mean);
    return sum / (double)values.count;
}

Line line_through(Values values)
{
    double count = (double)values.count, middle = (count - 1) / 2, mean = mean_of(values), sum = 0;
    for (long i = 0; i < values.count; i++)
        sum += ((double)i - middle) * (values.at[i] - mean);
    double slope = values.count > 1 ? 12 * sum / (count * (count * count - 1)) : 0;
    return (Line){mean - slope * middle, slope};
}

void subtract_block_trend(double *values, long count, long block)
{
    long blocks = count / block, first = count - blocks * block;
    g_autofree double *means = ZEROED_NEW(double, blocks);
    for (long k = 0; k < blocks; k++)
        means[k] = mean_of((Values){values + first + k * block, block});
    for (long k = 0, i = 0; k + 1 < blocks; k++) {
        double middle = (double)(first + k * block) + (double)(block - 1) / 2;
        double slope = (means[k + 1] - means[k]) / (double)block;
        for (long end = k + 2 < blocks ? (long)middle + block : count; i < end; i++)
            values[i] -= means[k] + slope * ((double)i - middle);
    }
}

// Moves the values below the pivot to the front, without a branch, and counts them.
static long partition(double *values, long count, double pivot, bool takes_equal)
{
    long below = 0;
    for (long i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += takes_equal ? value <= pivot : value < pivot;
    }
    return below;
}

static double select_rank(double *values, long count, long rank)
{
    for (;;) {
        double pivot = values[count * 5 / 13];
        long below = partition(values, count, pivot, false);
        if (rank < below) {
            count = below;
            continue;
        }
        long passed = below + partition(values + below, count - below, pivot, true);
        if (rank < passed || passed == below)
            return pivot;
        values += passed;
        count -= passed;
        rank -= passed;
    }
}

static void place_between(double *values, long first, long end, const long *ranks, int rank_count)
{
    if (rank_count == 0 || first == end)
        return;
    int middle = rank_count / 2;
    long rank = CLAMP(ranks[middle], first, end - 1); // a repeated one is in place already
    select_rank(values + first, end - first, rank - first);
    place_between(values, first, rank, ranks, middle);
    place_between(values, rank + 1, end, ranks + middle + 1, rank_count - middle - 1);
}

void place_ranks(double *values, long count, const long *ranks, int rank_count)
{
    place_between(values, 0, count, ranks, rank_count);
}

double median_of(double *values, long count)
{
    double upper = select_rank(values, count, count / 2), lower = values[0];
    for (long i = 1; i < count / 2; i++)
        lower = MAX(lower, values[i]);
    return count % 2 ? upper : (lower + upper) / 2;
}
