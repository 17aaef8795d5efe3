// bpar-nnet backtest
#include "forecast/forecaster/backtest.h"
#include "command/forecasting.h"
#include "common/chart.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/progress.h"

#include <math.h>
#include <stdio.h>

enum { REPORT_VERSION = 1, MOST_CHARTS = 16, HORIZONS_OF_HISTORY = 3, LEAST_HISTORY = 48 };

static const char *const entrant_names[ENTRANT_COUNT] = {"blend", "network", "ridge",
                                                         "seasonal-naive", "long-naive"};

typedef struct {
    Forecasting shared;
    int learned, first, last, origins, season;
    char *chart;
    gboolean as_json;
} Request;

typedef struct {
    const Series *series;
    const Record *record;
    const Backtest *backtest;
} Result;

// ---- Reports ----

static double mase_of(const Result *result, Entrant entrant, int channel)
{
    return result->backtest->mase[entrant * result->record->channels + channel];
}

// Over the channels that have one.
static double mean_mase(const Result *result, Entrant entrant)
{
    double sum = 0, count = 0;
    for (int c = 0; c < result->record->channels; c++)
        if (!isnan(mase_of(result, entrant, c))) {
            sum += mase_of(result, entrant, c);
            count++;
        }
    return sum / count;
}

// The channel -1 stands for their mean.
static void print_row(const Result *result, int channel)
{
    g_autofree char *name =
        channel < 0 ? g_strdup("mean") : columns_channel_name(&result->series->columns, channel);
    for (int entrant = 0; entrant < ENTRANT_COUNT; entrant++) {
        double mase = channel < 0 ? mean_mase(result, entrant) : mase_of(result, entrant, channel);
        int width = (int)MAX(strlen(entrant_names[entrant]), 7);
        if (isnan(mase))
            printf("%*s  ", width, "-");
        else
            printf("%*.3f  ", width, mase);
    }
    puts(name);
}

static void print_text(const Result *result)
{
    const Plan *plan = &result->backtest->plan;
    printf("MASE over %ld steps from %ld origin%s, after steps %ld to %ld\n", plan->horizon,
           plan->origins, plan->origins == 1 ? "" : "s", plan->first, plan->last);
    printf("The season is %ld step%s, and the long one %ld.\n\n", plan->season,
           plan->season == 1 ? "" : "s", result->backtest->long_season);
    for (int entrant = 0; entrant < ENTRANT_COUNT; entrant++)
        printf("%7s  ", entrant_names[entrant]);
    puts("channel");
    for (int c = 0; c < result->record->channels; c++)
        print_row(result, c);
    if (result->record->channels > 1)
        print_row(result, -1);
}

static void print_json_number(const char *before, double value)
{
    if (isfinite(value))
        printf("%s%.6g", before, value);
    else
        printf("%snull", before);
}

static void print_json(const Result *result)
{
    const Plan *plan = &result->backtest->plan;
    printf("{\"version\": %d, \"horizon\": %ld, \"origins\": %ld, \"first\": %ld, \"last\": %ld,\n",
           REPORT_VERSION, plan->horizon, plan->origins, plan->first, plan->last);
    printf(" \"season\": %ld, \"long_season\": %ld", plan->season, result->backtest->long_season);
    for (int entrant = 0; entrant < ENTRANT_COUNT; entrant++) {
        printf(",\n \"%s\": ", entrant_names[entrant]);
        print_json_number("{\"mase\": ", mean_mase(result, entrant));
        for (int c = 0; c < result->record->channels; c++)
            print_json_number(c == 0 ? ", \"channels\": [" : ", ", mase_of(result, entrant, c));
        fputs("]}", stdout);
    }
    puts("}");
}

// ---- The chart ----

static bool has_dates(const Series *series)
{
    return series->calendar.kind == STEPS_OF_TIME || series->calendar.kind == STEPS_OF_MONTHS;
}

// In seconds since 1970, or else in steps.
static double place_of(const Series *series, long step)
{
    Stamp stamp = series->last;
    if (!has_dates(series) ||
        !calendar_advance(&series->calendar, &stamp, step + 1 - series->steps))
        return (double)step + 1;
    return (double)stamp.local / G_USEC_PER_SEC;
}

enum { CHART_LINES = 5 };

static void set_lines(ChartLine *lines, const Result *result, int channel, const double *places,
                      long history)
{
    const Plan *plan = &result->backtest->plan;
    const double *truth = record_channel(result->record, channel).at + plan->last;
    const double *forecast = result->backtest->forecasts + channel * plan->horizon;
    long stride = result->record->channels * plan->horizon;
    const double *ahead = places + history;
    lines[0] = (ChartLine){"history", places, truth - history, .count = history};
    lines[1] = (ChartLine){"forecast", ahead, forecast, .count = plan->horizon};
    lines[2] = (ChartLine){"network alone", ahead, forecast + ENTRANT_NETWORK * stride,
                           plan->horizon, .is_dashed = true};
    lines[3] = (ChartLine){"truth", ahead, truth, .count = plan->horizon};
    lines[4] = (ChartLine){"ridge", ahead, forecast + ENTRANT_RIDGE * stride, plan->horizon,
                           .is_dashed = true};
    for (int i = 1; i < CHART_LINES; i++)
        lines[i].has_markers = plan->horizon == 1;
}

static bool write_chart(const char *path, const Result *result, GError **error)
{
    const Plan *plan = &result->backtest->plan;
    long history = MIN(MAX(HORIZONS_OF_HISTORY * plan->horizon, LEAST_HISTORY), plan->last);
    g_autofree double *places = ZEROED_NEW(double, history + plan->horizon);
    for (long i = 0; i < history + plan->horizon; i++)
        places[i] = place_of(result->series, plan->last - history + i);
    ChartAxis axis = has_dates(result->series) ? (ChartAxis){.scale = CHART_DATES}
                                               : (ChartAxis){.label = "step"};
    int count = MIN(result->record->channels, MOST_CHARTS);
    g_auto(GStrv) names = ZEROED_NEW(char *, count + 1);
    Chart charts[MOST_CHARTS];
    ChartLine lines[MOST_CHARTS][CHART_LINES];
    for (int c = 0; c < count; c++) {
        names[c] = columns_channel_name(&result->series->columns, c);
        set_lines(lines[c], result, c, places, history);
        charts[c] = (Chart){names[c], axis, .lines = lines[c], .line_count = CHART_LINES};
    }
    g_autoptr(GString) svg = chart_draw(charts, count);
    return file_write(path, svg, error);
}

// ---- The command ----

static bool backtest_series(const Request *request, Series *series, GError **error)
{
    const Forecasting *shared = &request->shared;
    g_autoptr(Reader) reader = reader_open(shared->path, &shared->reader, series, error);
    g_auto(Record) record = {0};
    g_auto(Backtest) backtest = {0};
    if (!reader || !record_read(&record, reader, series, error))
        return false;
    reader_report(reader);
    Plan plan = {shared->horizon, request->learned, request->first,
                 request->last,   request->origins, request->season};
    if (!backtest_run(&backtest, &record, plan, &shared->design, error))
        return reader_place_error(reader, error);
    Result result = {series, &record, &backtest};
    if (request->chart && !write_chart(request->chart, &result, error))
        return false;
    progress_clear();
    (request->as_json ? print_json : print_text)(&result);
    return true;
}

static bool backtest(void *request, GError **error)
{
    Series series = {0};
    bool is_done = backtest_series(request, &series, error);
    columns_clear(&series.columns);
    return is_done;
}

static bool check(const Request *request, GError **error)
{
    return (request->learned >= 0 && request->first >= 0 && request->last >= 0 &&
            request->origins >= 0 && request->season >= 0) ||
           fail_usage(error, "--learn, --first, --last, --origins and --season must be 1 or more");
}

bool backtest_command(char **words, GError **error)
{
    Request request = {0};
    const GOptionEntry options[] = {
        {"learn", 0, 0, G_OPTION_ARG_INT, &request.learned,
         "Learn just N steps before each origin, not all", "N"},
        {"origins", 0, 0, G_OPTION_ARG_INT, &request.origins, "How many, evenly spaced (20)", "N"},
        {"first", 0, 0, G_OPTION_ARG_INT, &request.first,
         "The first origin follows this step (the middle one)", "STEP"},
        {"last", 0, 0, G_OPTION_ARG_INT, &request.last,
         "The last origin follows this step (a horizon before the end)", "STEP"},
        {"season", 0, 0, G_OPTION_ARG_INT, &request.season,
         "The period for seasonal-naive and MASE (the main one)", "N"},
        {"chart", 0, 0, G_OPTION_ARG_FILENAME, &request.chart,
         "Draw the last origin's history, forecast and truth as SVG", "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &request.as_json, "Report as JSON", NULL},
        G_OPTION_ENTRY_NULL};
    bool is_done =
        forecasting_parse(words,
                          "Scores forecasts from past origins, beside seasonal-naive and ridge.",
                          options, &request.shared, error) &&
        check(&request, error) && forecasting_run(backtest, &request, error);
    forecasting_clear(&request.shared);
    g_free(request.chart);
    return is_done;
}
