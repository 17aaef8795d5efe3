// bpar-nnet infer. Rank 0 reads and checks everything before the other ranks are given work.
#include "command/command.h"
#include "command/printer.h"
#include "common/file.h"
#include "common/progress.h"
#include "common/team.h"
#include "engine/engine.h"
#include "engine/strategy.h"
#include "mapping/mapper.h"
#include "readers/csv_lines.h"
#include "tokens/token_engine.h"

typedef enum { MAPPED, BURAN, NO_ENGINE } EngineKind;
typedef enum { AUTOMATIC, BY_SAMPLES, BY_NEURONS } Split;

static const char *const engines[] = {"mapped", "buran", NULL};
static const char *const splits[] = {"auto", "samples", "neurons", NULL};

typedef struct {
    char **operands, *engine_name, *split_name, *mapping_path, *output;
    int engine, split, batch;
    ModelOptions model;
    gboolean lists_categories;
} Request;

static void request_clear(Request *request)
{
    g_strfreev(request->operands);
    g_strfreev(request->model.tensors);
    g_free(request->engine_name);
    g_free(request->split_name);
    g_free(request->mapping_path);
    g_free(request->output);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool parse(char **words, Request *request, GError **error)
{
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request->output,
         "Write to a file, which is faster than printing through mpirun", "FILE"},
        {"engine", 0, 0, G_OPTION_ARG_FILENAME, &request->engine_name,
         "mapped (default), or buran for the dataflow machine", "NAME"},
        {"split", 0, 0, G_OPTION_ARG_FILENAME, &request->split_name,
         "What the ranks share out: auto (default), samples or neurons", "WHAT"},
        {"mapping", 0, 0, G_OPTION_ARG_FILENAME, &request->mapping_path,
         "Split the neurons as saved by map --output", "FILE"},
        {"batch", 0, 0, G_OPTION_ARG_INT, &request->batch,
         "How many rows run at once (1024 for each rank)", "N"},
        {"bias", 0, 0, G_OPTION_ARG_DOUBLE, &request->model.bias,
         "The bias of Graph Challenge layers, if not the Challenge's", "B"},
        {"categories", 0, 0, G_OPTION_ARG_NONE, &request->lists_categories,
         "Print only the numbers of the rows that end non-zero", NULL},
        TENSOR_OPTION(request->model),
        G_OPTION_ENTRY_NULL};
    Usage usage = {"MODEL INPUT", "Prints a CSV row of outputs for each row of INPUT.", options,
                   NULL};
    return command_parse(words, &usage, &request->operands, error);
}

static bool check(Request *request, GError **error)
{
    guint count = g_strv_length(request->operands);
    if (count < 1 || count > 2)
        return fail_usage(error, "infer takes a MODEL and an INPUT");
    if (request->batch < 1)
        return fail_usage(error, "--batch must be 1 or more");
    if (isinf((float)request->model.bias))
        return fail_usage(error, "--bias must be finite");
    if (!command_choose("engine", request->engine_name, engines, &request->engine, error) ||
        !command_choose("split", request->split_name, splits, &request->split, error))
        return false;
    if (request->split == BY_SAMPLES && (request->mapping_path || request->engine == BURAN))
        return fail_usage(error, "--split samples cannot go with --mapping or --engine buran");
    return true;
}

// ---- Preparing ----

typedef struct {
    Network *network;
    Mapping *mapping; // NULL if the samples are split
    Rows inputs;
    long batch;
} Job;

static void job_clear(Job *job)
{
    g_clear_pointer(&job->network, network_free);
    g_clear_pointer(&job->mapping, mapping_free);
    rows_clear(&job->inputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static bool splits_neurons(const Request *request, const Job *job)
{
    if (request->split != AUTOMATIC || request->engine == BURAN)
        return request->split != BY_SAMPLES;
    Strategy strategy = strategy_choose(job->network, job->inputs.count, job->batch, team_size(),
                                        strategy_memory());
    int ranks =
        strategy.splits_neurons ? team_size() : engine_sample_ranks(job->network, job->batch);
    if (ranks == 1)
        note("running on 1 of %d ranks, because %s", team_size(), strategy.reason);
    else
        note("splitting the %s over %d ranks, because %s",
             strategy.splits_neurons ? "neurons" : "samples", ranks, strategy.reason);
    return strategy.splits_neurons;
}

static bool choose_mapping(const Request *request, Job *job, GError **error)
{
    const char *path = request->mapping_path;
    if (path && !(job->mapping = mapping_load(job->network, path, error)))
        return false;
    if (path && job->mapping->parts != team_size())
        return fail(error, "%s: the mapping has %d parts, so run it with mpirun -n %d, not on %d",
                    path, job->mapping->parts, job->mapping->parts, team_size());
    if (path || team_size() == 1 || !splits_neurons(request, job))
        return true;
    if (team_size() > MOST_PARTS)
        return fail(error, "neurons can be split over at most %d ranks", MOST_PARTS);
    MapperOptions options = mapper_defaults(team_size());
    job->mapping = map_network(job->network, &options);
    return true;
}

static bool prepare(const Request *request, Job *job, GError **error)
{
    const char *input_path = request->operands[1];
    if (request->output && !file_check_writable(request->output, error))
        return false;
    if (!(job->network = read_model(request->operands[0], &request->model, error)))
        return false;
    if (!input_path && job->network->input_count > 0)
        return fail_usage(error, "infer takes a MODEL and an INPUT");
    // Text is read faster than it crosses most networks, so only one host's ranks share it.
    if (!input_path)
        job->inputs.count = 1;
    else if (!read_inputs(input_path, job->network, team_host_size(), &job->inputs, error))
        return false;
    job->batch =
        request->batch == G_MAXINT ? strategy_batch(job->network, team_size()) : request->batch;
    job->batch = CLAMP(job->inputs.count, 1, job->batch);
    return choose_mapping(request, job, error);
}

// ---- Running ----

// One of the two is set.
typedef struct {
    Engine *mapped;
    TokenEngine *tokens;
} Engines;

static bool run_batches(const Job *job, Engines engine, Printer *printer, GError **error)
{
    for (long first = 0, total = job->inputs.count; first < total; first += job->batch) {
        Rows rows = rows_slice(&job->inputs, first, MIN(job->batch, total - first));
        const Results *results = engine.mapped ? engine_run(engine.mapped, &rows)
                                               : token_engine_run(engine.tokens, &rows, error);
        if (!results)
            return false;
        if (!printer_add(printer, results, rows.count))
            break; // main reports it
        progress_show("inferring", first + rows.count, total);
    }
    return true;
}

static bool run_mapped(Job *job, Printer *printer, GError **error)
{
    g_autoptr(Engine) engine = engine_new(job->network, job->mapping, job->batch);
    g_clear_pointer(&job->network, network_free);
    return run_batches(job, (Engines){.mapped = engine}, printer, error);
}

static bool run_tokens(Job *job, Printer *printer, GError **error)
{
    if (!job->mapping)
        job->mapping = mapping_new(job->network, 1);
    job->batch = MIN(job->batch, token_engine_batch(job->network));
    g_autoptr(TokenEngine) engine = token_engine_new(job->network, job->mapping, error);
    return engine && run_batches(job, (Engines){.tokens = engine}, printer, error);
}

// The outputs go to `text`, or to standard output if that is NULL.
static bool run(const Request *request, Job *job, GString *text, GError **error)
{
    g_autoptr(Printer) printer = printer_new(job->network->output_count, job->network->output_rows,
                                             request->lists_categories, text);
    return (request->engine == MAPPED ? run_mapped : run_tokens)(job, printer, error);
}

static bool lead(const Request *request, GError **error)
{
    g_auto(Job) job = {0};
    bool is_prepared = prepare(request, &job, error);
    EngineKind kind = is_prepared ? (EngineKind)request->engine : NO_ENGINE;
    csv_lines_dismiss();
    team_share(&kind, sizeof kind);
    if (!is_prepared)
        return false;
    g_autoptr(GString) text = request->output ? g_string_new("") : NULL;
    return run(request, &job, text, error) && (!text || file_write(request->output, text, error));
}

static bool serve(void)
{
    EngineKind kind = NO_ENGINE;
    csv_lines_serve();
    team_share(&kind, sizeof kind);
    if (kind == MAPPED)
        engine_serve();
    else if (kind == BURAN)
        token_engine_serve();
    return true;
}

bool infer_command(char **words, GError **error)
{
    g_auto(Request) request = {.batch = G_MAXINT, .model.bias = NAN};
    return parse(words, &request, error) && check(&request, error) &&
           (team_rank() == 0 ? lead(&request, error) : serve());
}
