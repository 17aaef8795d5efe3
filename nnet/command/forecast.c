// bpar-nnet forecast
#include "command/forecasting.h"
#include "common/memory.h"
#include "common/progress.h"
#include "common/team.h"
#include "forecast/forecaster/checkpoint.h"
#include "forecast/series/writer.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { LEAST_OPENING = 16, CHECKPOINT_OPENING = 64, SAVE_TIME_SHARE = 20 };

typedef struct {
    Forecasting shared;
    char *checkpoint, *method_name;
    Method method;
    int every;
} Request;

static void request_clear(Request *request)
{
    forecasting_clear(&request->shared);
    g_free(request->checkpoint);
    g_free(request->method_name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

typedef struct {
    const Request *request;
    Series series;
    Reader *reader;
    Forecaster *forecaster;
    bool has_header, is_saved;
    gint64 save_time, report_time; // when each is next due
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->reader, reader_free);
    g_clear_pointer(&run->forecaster, forecaster_free);
    columns_clear(&run->series.columns);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

// ---- Checkpoints ----

static volatile sig_atomic_t stop_signal;

static void take_signal(int number)
{
    stop_signal = number;
}

// A second signal ends the process at once. Under mpirun the other ranks do not wait to be saved.
static void stop_gently(ReaderOptions *options)
{
    struct sigaction action = {.sa_handler = take_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    if (team_size() > 1)
        return;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    options->stop = &stop_signal;
}

static bool save(Run *run, GError **error)
{
    const Request *request = run->request;
    if (!request->checkpoint || run->is_saved)
        return true;
    if (run->series.columns.time_count > 0 && run->series.steps < 2) {
        note("%s is not written, since one row does not show the step", request->checkpoint);
        return true;
    }
    gint64 start = g_get_monotonic_time();
    run->is_saved = checkpoint_save(request->checkpoint, &run->series, &request->shared.design,
                                    run->forecaster, error);
    run->save_time =
        start + MAX(G_USEC_PER_SEC, SAVE_TIME_SHARE * (g_get_monotonic_time() - start));
    return run->is_saved;
}

// A stream is saved about once a second, and also when it has fallen silent.
static bool save_if_due(Run *run, GError **error)
{
    if (!run->request->checkpoint || !reader_is_stream(run->reader))
        return true;
    gint64 wait = (run->save_time - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
    return (wait > 0 && reader_wait(run->reader, (int)wait)) || save(run, error);
}

// ---- Forecasts ----

static void note_empty_channels(const Run *run, const double *values)
{
    const Columns *columns = &run->series.columns;
    for (int c = 0; c < columns_channels(columns); c++)
        if (isnan(values[(long)c * run->request->shared.horizon])) {
            g_autofree char *name = columns_channel_name(columns, c);
            note("%s has no recent values, and so no forecast", name);
        }
}

static bool add_forecast(Run *run, GString *text, GError **error)
{
    const Request *request = run->request;
    long horizon = request->shared.horizon;
    g_autofree double *values =
        ZEROED_NEW(double, columns_channels(&run->series.columns) * horizon);
    if (!forecaster_predict(run->forecaster, request->method, horizon, values, error))
        return false;
    if (!run->has_header) {
        note_empty_channels(run, values);
        writer_add_header(text, &run->series, request->every > 0);
    }
    run->has_header = true;
    return writer_add_rows(text, &run->series, values, horizon, request->every > 0, error) ||
           reader_place_error(run->reader, error);
}

static bool print(const GString *text, GError **error)
{
    progress_clear();
    return (fwrite(text->str, 1, text->len, stdout) == text->len && fflush(stdout) == 0) ||
           fail(error, "cannot write standard output: %s", g_strerror(errno));
}

// A gap may pass over the very step that was due.
static bool forecast_if_due(Run *run, const Row *row, GError **error)
{
    long every = run->request->every, steps = run->series.steps;
    if (every == 0 || steps / every == (steps - row->gap - 1) / every ||
        !forecaster_check_history(run->forecaster, run->request->shared.horizon, NULL))
        return true;
    if (g_get_monotonic_time() >= run->report_time) {
        reader_report(run->reader);
        run->report_time = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    return add_forecast(run, text, error) && print(text, error);
}

// ---- The run ----

static bool start(Run *run, GError **error)
{
    const Request *request = run->request;
    const Forecasting *shared = &request->shared;
    ReaderOptions options = shared->reader;
    options.stream_opening = request->every        ? MAX(request->every, LEAST_OPENING)
                             : request->checkpoint ? CHECKPOINT_OPENING
                                                   : 0;
    if (request->checkpoint)
        stop_gently(&options);
    run->is_saved = request->checkpoint && g_file_test(request->checkpoint, G_FILE_TEST_EXISTS);
    if (run->is_saved && !(run->forecaster = checkpoint_load(request->checkpoint, &run->series,
                                                             &shared->design, error)))
        return false;
    if (!(run->reader = reader_open(shared->path, &options, &run->series, error)))
        return false;
    if (!run->forecaster)
        run->forecaster = forecaster_new(&shared->design, columns_channels(&run->series.columns),
                                         &run->series.clock);
    run->save_time = g_get_monotonic_time() + G_USEC_PER_SEC;
    return true;
}

static bool learn(Run *run, GError **error)
{
    for (Row row; reader_next(run->reader, &row, error);) {
        run->is_saved = false;
        if (!forecaster_add(run->forecaster, &row, error) || !forecast_if_due(run, &row, error) ||
            !save_if_due(run, error))
            return false;
    }
    reader_report(run->reader);
    return !*error;
}

static bool forecast(void *request, GError **error)
{
    g_auto(Run) run = {.request = request};
    if (!start(&run, error) || !learn(&run, error))
        return false;
    if (stop_signal)
        return save(&run, error) && raise(stop_signal) == 0;
    if (!forecaster_check_history(run.forecaster, run.request->shared.horizon, error))
        return reader_place_error(run.reader, error);
    g_autoptr(GString) text = g_string_new(NULL);
    return (run.request->every > 0 || add_forecast(&run, text, error)) && save(&run, error) &&
           print(text, error);
}

bool forecast_command(char **words, GError **error)
{
    static const char *const methods[] = {"blend", "network", NULL};
    g_auto(Request) request = {0};
    const GOptionEntry options[] = {
        {"every", 0, 0, G_OPTION_ARG_INT, &request.every,
         "Forecast after every N steps, and not at the end", "N"},
        {"checkpoint", 0, 0, G_OPTION_ARG_FILENAME, &request.checkpoint,
         "Go on from this file if it exists, and keep it up to date", "FILE"},
        {"method", 0, 0, G_OPTION_ARG_FILENAME, &request.method_name,
         "blend (default), or network for the network alone", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    int method;
    if (!forecasting_parse(words, "Learns a CSV of time series, and prints the rows to come.",
                           options, &request.shared, error) ||
        !command_choose("method", request.method_name, methods, &method, error))
        return false;
    request.method = method;
    return (request.every >= 0 || fail_usage(error, "--every must be 1 or more")) &&
           forecasting_run(forecast, &request, error);
}
