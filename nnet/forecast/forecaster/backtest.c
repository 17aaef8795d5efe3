#include "forecast/forecaster/backtest.h"

#include "common/memory.h"
#include "common/progress.h"
#include "forecast/statistics/models.h"

#include <math.h>

enum { USUAL_ORIGINS = 20, MOST_VALUES = 1 << 27, MOST_STUDIED = 1 << 16 };

static const double ridge_penalty = 10;

// ---- Records ----

bool record_read(Record *record, Reader *reader, const Series *series, GError **error)
{
    *record = (Record){columns_channels(&series->columns), series->clock, NULL};
    record->values = g_new(GArray *, record->channels);
    for (int c = 0; c < record->channels; c++)
        record->values[c] = g_array_new(false, false, sizeof(double));
    for (Row row; reader_next(reader, &row, error);) {
        if (series->steps > MOST_VALUES / record->channels)
            return fail(error, "a backtest takes up to %d values, gaps included", MOST_VALUES) ||
                   reader_place_error(reader, error);
        for (int c = 0; c < record->channels; c++)
            for (long left = row.gap; left >= 0; left--)
                g_array_append_vals(record->values[c], left ? &(double){NAN} : &row.values[c], 1);
    }
    return !*error;
}

void record_clear(Record *record)
{
    for (int c = 0; c < record->channels; c++)
        g_array_unref(record->values[c]);
    g_free(record->values);
}

// ---- The plan ----

static long origin_of(const Plan *plan, long k)
{
    return plan->last -
           (plan->last - plan->first) * (plan->origins - 1 - k) / MAX(plan->origins - 1, 1);
}

static Values learned_before(const Record *record, const Plan *plan, int channel, long origin)
{
    Values before = {record_channel(record, channel).at, origin};
    return values_last(before, plan->learned ? plan->learned : origin);
}

static bool complete_origins(Plan *plan, long steps, GError **error)
{
    long latest = steps - plan->horizon;
    plan->last = plan->last ? MIN(plan->last, latest) : latest;
    if (!plan->first)
        plan->first = MIN(steps / 2, plan->last);
    plan->first = MAX(plan->first, MAX(plan->learned, 1));
    if (plan->first > plan->last)
        return fail(error,
                    "the history is too short: no origin has %ld steps before it and %ld after",
                    plan->first, plan->horizon);
    plan->origins =
        MIN(plan->origins ? plan->origins : USUAL_ORIGINS, plan->last - plan->first + 1);
    return true;
}

// The calendar's first period, or else the strongest in the first channel.
static void find_seasons(Backtest *backtest, const Record *record)
{
    Plan *plan = &backtest->plan;
    Values values = learned_before(record, plan, 0, origin_of(plan, 0));
    Study study;
    study_init(&study, values_last(values, MOST_STUDIED), record->clock.periods);
    long usual = study.repeat ? study.repeat : MAX(lround(study.cycles.periods[0]), 1);
    backtest->long_season = study.period;
    study_clear(&study);
    for (const long *period = record->clock.periods; *period && *period < values.count; period++) {
        usual = period == record->clock.periods || *period == record->clock.day ? *period : usual;
        backtest->long_season = *period;
    }
    plan->season = plan->season ? plan->season : usual;
    backtest->long_season = MAX(backtest->long_season, plan->season);
}

// ---- Origins ----

static bool feed(Forecaster *forecaster, const Record *record, long first, long end, GError **error)
{
    g_autofree double *values = ZEROED_NEW(double, record->channels);
    for (long step = first; step < end; step++) {
        for (int c = 0; c < record->channels; c++)
            values[c] = record_channel(record, c).at[step];
        if (!forecaster_add(forecaster, &(Row){0, values}, error))
            return false;
    }
    return true;
}

static double *forecast_of(const Backtest *backtest, const Record *record, Entrant entrant,
                           int channel)
{
    return backtest->forecasts + (entrant * record->channels + channel) * backtest->plan.horizon;
}

// A missing value takes the one a season before, or else the last.
static double *filled_copy(Values values, long season)
{
    double *filled = values_copy(values);
    long first = 0;
    while (first + 1 < values.count && isnan(filled[first]))
        first++;
    for (long i = 0; i < values.count; i++)
        if (isnan(filled[i]))
            filled[i] = filled[i < first ? first : i - (i - first >= season ? season : 1)];
    return filled;
}

static void forecast_baselines(Backtest *backtest, const Record *record, int channel, long origin)
{
    const Plan *plan = &backtest->plan;
    Values values = values_last(learned_before(record, plan, channel, origin), MOST_STUDIED);
    g_autofree double *filled = filled_copy(values, plan->season);
    values.at = filled;
    ridge_forecast(values, ridge_penalty, plan->horizon,
                   forecast_of(backtest, record, ENTRANT_RIDGE, channel));
    naive_forecast(values, plan->season, plan->horizon,
                   forecast_of(backtest, record, ENTRANT_SEASONAL_NAIVE, channel));
    naive_forecast(values, backtest->long_season, plan->horizon,
                   forecast_of(backtest, record, ENTRANT_LONG_NAIVE, channel));
}

// Over the pairs in which neither is missing.
static double mean_distance(const double *left, const double *right, long count)
{
    double sum = 0, pairs = 0;
    for (long i = 0; i < count; i++)
        if (!isnan(left[i] - right[i])) {
            sum += fabs(left[i] - right[i]);
            pairs++;
        }
    return sum / pairs;
}

// Adds to the sums in `mase`, and returns whether the origin counts.
static bool score(Backtest *backtest, const Record *record, int channel, long origin)
{
    const Plan *plan = &backtest->plan;
    Values past = learned_before(record, plan, channel, origin);
    long lag = plan->season < past.count ? plan->season : 1;
    double scale = mean_distance(past.at, past.at + lag, past.count - lag), errors[ENTRANT_COUNT];
    for (int entrant = 0; entrant < ENTRANT_COUNT; entrant++)
        errors[entrant] = mean_distance(forecast_of(backtest, record, entrant, channel),
                                        past.at + past.count, plan->horizon);
    if (!(scale > 0) || isnan(errors[ENTRANT_BLEND]))
        return false;
    for (int entrant = 0; entrant < ENTRANT_COUNT; entrant++)
        backtest->mase[entrant * record->channels + channel] += errors[entrant] / scale;
    return true;
}

static bool forecast_ours(Backtest *backtest, const Record *record, Forecaster *forecaster,
                          GError **error)
{
    long horizon = backtest->plan.horizon;
    return forecaster_check_history(forecaster, horizon, error) &&
           forecaster_predict(forecaster, METHOD_BLEND, horizon,
                              forecast_of(backtest, record, ENTRANT_BLEND, 0), error) &&
           forecaster_predict(forecaster, METHOD_NETWORK, horizon,
                              forecast_of(backtest, record, ENTRANT_NETWORK, 0), error);
}

static Forecaster *forecaster_from(const Record *record, const bpar_rnn_design *design, long start)
{
    Clock clock = record->clock;
    clock.weekday = clock.day ? (clock.weekday + start) % (7 * clock.day) : 0;
    return forecaster_new(design, record->channels, &clock);
}

static bool run_origins(Backtest *backtest, const Record *record, const bpar_rnn_design *design,
                        long *counted, GError **error)
{
    const Plan *plan = &backtest->plan;
    g_autoptr(Forecaster) forecaster = NULL;
    for (long k = 0, fed = 0; k < plan->origins; k++) {
        long origin = origin_of(plan, k);
        progress_show("backtest", k, plan->origins);
        if (plan->learned || !forecaster) {
            g_clear_pointer(&forecaster, forecaster_free);
            fed = plan->learned ? origin - plan->learned : 0;
            forecaster = forecaster_from(record, design, fed);
        }
        if (!feed(forecaster, record, fed, origin, error) ||
            !forecast_ours(backtest, record, forecaster, error))
            return fail_within(error, "at the origin after step %ld: ", origin);
        fed = origin;
        for (int c = 0; c < record->channels; c++) {
            forecast_baselines(backtest, record, c, origin);
            counted[c] += score(backtest, record, c, origin);
        }
    }
    return true;
}

bool backtest_run(Backtest *backtest, const Record *record, Plan plan,
                  const bpar_rnn_design *design, GError **error)
{
    *backtest = (Backtest){.plan = plan};
    if (!complete_origins(&backtest->plan, record_channel(record, 0).count, error))
        return false;
    find_seasons(backtest, record);
    long cells = (long)ENTRANT_COUNT * record->channels;
    backtest->mase = g_new0(double, cells);
    backtest->forecasts = g_new(double, cells *plan.horizon);
    g_autofree long *counted = ZEROED_NEW(long, record->channels);
    if (!run_origins(backtest, record, design, counted, error))
        return false;
    for (long i = 0; i < cells; i++)
        backtest->mase[i] /= (double)counted[i % record->channels];
    return true;
}

void backtest_clear(Backtest *backtest)
{
    g_free(backtest->mase);
    g_free(backtest->forecasts);
}
