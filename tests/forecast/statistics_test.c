// The numerical parts, against their definitions.
#include "forecast/series/calendar.h"
#include "forecast/statistics/autoregression.h"
#include "forecast/statistics/fourier.h"
#include "forecast/statistics/periods.h"
#include "forecast/statistics/repeats.h"
#include "support/unit.h"

#include <math.h>

enum { COUNT = 600 };

// Nearly normal, with a variance of 1.
static double draw(Random *random)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += (double)random_between(random, -1000000, 1000000) / 1e6;
    return sum;
}

TEST(the_transform_equals_its_sum)
{
    Random random = {1};
    for (long count = 1; count <= 170; count++) {
        double complex values[170], transformed[170];
        for (long i = 0; i < count; i++)
            transformed[i] = values[i] = draw(&random) + I * draw(&random);
        fourier_transform(transformed, count);
        for (long k = 0; k < count; k += 1 + count / 20) {
            double complex sum = 0;
            for (long i = 0; i < count; i++)
                sum += values[i] * turned(-(double)(i * k) / (double)count);
            assert_true(cabs(sum - transformed[k]) < 1e-9);
        }
    }
}

static int compare(const void *left, const void *right)
{
    return (int)(*(const double *)left - *(const double *)right);
}

TEST(ranks_are_those_of_a_sort)
{
    Random random = {2};
    for (long count = 1; count < 200; count++) {
        double values[200], sorted[200];
        for (long i = 0; i < count; i++)
            sorted[i] = values[i] = (double)random_between(&random, 0, count % 3 ? 1000 : 3);
        qsort(sorted, count, sizeof *sorted, compare);
        const long ranks[] = {0, count / 7, count / 7, count / 2, count * 2 / 3, count - 1};
        place_ranks(values, count, ranks, G_N_ELEMENTS(ranks));
        for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++)
            assert_true(values[ranks[i]] == sorted[ranks[i]]);
        assert_true(median_of(values, count) == (sorted[(count - 1) / 2] + sorted[count / 2]) / 2);
    }
}

// At the least penalised squares, the errors sum to 0 and each weight's gradient is 0.
TEST(ridge_is_at_its_minimum)
{
    enum { LAGS = 30, ROWS = COUNT - LAGS };
    Random random = {3};
    double values[COUNT], errors[ROWS];
    for (int i = 0; i < COUNT; i++)
        values[i] = 50 + i / 100.0 + sin(i / 3.0) + draw(&random);
    Autoregression model = autoregression_by_ridge((Values){values, COUNT}, LAGS, 10);
    for (int row = 0; row < ROWS; row++) {
        autoregression_forecast(&model, (Values){values, row + LAGS}, 1, &errors[row]);
        errors[row] = values[row + LAGS] - errors[row];
    }
    double penalty = 10 * variance_of((Values){values, COUNT});
    assert_true(fabs(mean_of((Values){errors, ROWS})) < 1e-9);
    for (int lag = 0; lag < LAGS; lag++)
        assert_true(fabs(dot(errors, values + lag, ROWS) - penalty * model.weights[lag]) < 1e-6);
}

TEST(burg_finds_the_weights_of_a_process)
{
    Random random = {4};
    double values[COUNT] = {0};
    for (int i = 2; i < COUNT; i++)
        values[i] = 1.2 * values[i - 1] - 0.5 * values[i - 2] + draw(&random);
    Autoregression model = autoregression_by_burg((Values){values, COUNT}, 2);
    assert_true(fabs(model.weights[0] + 0.5) < 0.1 && fabs(model.weights[1] - 1.2) < 0.1);
    assert_true(fabs(model.variance - 1) < 0.15);
}

static Cycles cycles_of(const double *values)
{
    double seasonal[COUNT] = {0};
    return periods_find((Values){values, COUNT}, &(long){0}, seasonal);
}

TEST(periods_are_found_under_a_trend)
{
    Random random = {5};
    for (int period = 2; period < 150; period += 1 + period / 8) {
        double profile[150], values[COUNT], noise = period % 2 ? 0.02 : 0.5;
        for (int i = 0; i < period; i++)
            profile[i] = draw(&random) + 2 * (i == 0);
        for (int i = 0; i < COUNT; i++)
            values[i] = i / 20.0 + profile[i % period] + noise * draw(&random);
        assert_true(cycles_of(values).periods[0] == period);
    }
    double wave[COUNT];
    for (int i = 0; i < COUNT; i++)
        wave[i] = sin(2 * G_PI * i / 23.43) + 0.2 * draw(&random);
    assert_true(fabs(cycles_of(wave).periods[0] - 23.43) < 0.1);
}

TEST(noise_and_walks_rarely_show_periods)
{
    Random random = {6};
    int found = 0;
    for (int trial = 0; trial < 90; trial++) {
        double values[COUNT] = {0};
        for (int i = 1; i < COUNT; i++)
            values[i] = trial % 3 / 2.0 * values[i - 1] + draw(&random);
        found += cycles_of(values).count > 0;
        for (int i = 0; i < COUNT; i++)
            values[i] = random_between(&random, 0, 1 + trial % 9) == 0;
        assert_int_equal(repeats_find((Values){values, COUNT}), 0);
    }
    assert_in_range(found, 0, 9);
}

TEST(advancing_a_calendar_moves_its_position)
{
    const Calendar calendars[] = {
        {.kind = STEPS_OF_TIME, .step = 7 * G_TIME_SPAN_MINUTE},
        {STEPS_WHILE_OPEN, G_TIME_SPAN_HOUR, 0x1d, 9 * G_TIME_SPAN_HOUR, .day_steps = 8},
        {STEPS_OF_MONTHS, 3, .month_day = 31}};
    Random random = {7};
    for (int trial = 0; trial < 300; trial++) {
        const Calendar *calendar = &calendars[trial % 3];
        Stamp start = {.local = 10 * G_TIME_SPAN_HOUR}, end = start;
        long steps = random_between(&random, -2000, 2000);
        assert_true(calendar_advance(calendar, &end, steps));
        double moved = calendar_position(calendar, end) - calendar_position(calendar, start);
        assert_true(fabs(moved - (double)steps) < 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_transform_equals_its_sum),
        cmocka_unit_test(ranks_are_those_of_a_sort),
        cmocka_unit_test(ridge_is_at_its_minimum),
        cmocka_unit_test(burg_finds_the_weights_of_a_process),
        cmocka_unit_test(periods_are_found_under_a_trend),
        cmocka_unit_test(noise_and_walks_rarely_show_periods),
        cmocka_unit_test(advancing_a_calendar_moves_its_position),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
