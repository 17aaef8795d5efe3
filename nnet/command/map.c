// bpar-nnet map
#include "command/command.h"
#include "common/progress.h"
#include "common/team.h"
#include "mapping/mapper.h"
#include "mapping/metrics.h"

#include <stdio.h>

enum { REPORT_VERSION = 1, MOST_EFFORT = 10000 };
enum { BY_TIME_STEPS, ROUND_ROBIN };

static const char *const topologies[] = {"broadcast", "ring", "mesh", NULL};
static const char *const methods[] = {"time-steps", "round-robin", NULL};

typedef struct {
    char **operands, *layers, *topology, *method, *output;
    ModelOptions model;
    MapperOptions mapper;
    gboolean as_json;
} Request;

static void request_clear(Request *request)
{
    g_strfreev(request->operands);
    g_strfreev(request->model.tensors);
    g_free(request->layers);
    g_free(request->topology);
    g_free(request->method);
    g_free(request->output);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool parse(char **words, Request *request, GError **error)
{
    MapperOptions *mapper = &request->mapper;
    const GOptionEntry options[] = {
        {"parts", 'p', 0, G_OPTION_ARG_INT, &mapper->parts, "How many parts to make", "P"},
        {"layers", 0, 0, G_OPTION_ARG_FILENAME, &request->layers,
         "Map fully connected layers of these sizes, not a model", "3,4,3"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &request->as_json, "Report as JSON", NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request->output,
         "Save the mapping, for infer --mapping", "FILE"},
        {"topology", 0, 0, G_OPTION_ARG_FILENAME, &request->topology,
         "The costs to minimise: broadcast (default), ring or mesh", "NAME"},
        {"imbalance", 0, 0, G_OPTION_ARG_DOUBLE, &mapper->imbalance,
         "The bound on each step's K (0.03)", "K"},
        {"gamma", 0, 0, G_OPTION_ARG_DOUBLE, &mapper->gamma,
         "Stop searching once gamma is this low (0)", "G"},
        {"effort", 0, 0, G_OPTION_ARG_INT, &mapper->effort,
         "Sweeps of refinement (12); 0 is the time-step algorithm alone", "N"},
        {"method", 0, 0, G_OPTION_ARG_FILENAME, &request->method,
         "time-steps (default), or round-robin to compare with", "NAME"},
        TENSOR_OPTION(request->model),
        G_OPTION_ENTRY_NULL};
    Usage usage = {"(MODEL | --layers 3,4,3) --parts P",
                   "Places neurons so that each time step is balanced and few connections cross.",
                   options, NULL};
    return command_parse(words, &usage, &request->operands, error);
}

static bool check(Request *request, int *method, GError **error)
{
    MapperOptions *mapper = &request->mapper;
    int topology;
    if (g_strv_length(request->operands) != (request->layers ? 0 : 1))
        return fail_usage(error, "map takes either one MODEL or --layers");
    if (mapper->parts < 1 || mapper->parts > MOST_PARTS)
        return fail_usage(error, "map needs --parts, from 1 to %d", MOST_PARTS);
    if (mapper->effort < 0 || mapper->effort > MOST_EFFORT)
        return fail_usage(error, "--effort must be from 0 to %d", MOST_EFFORT);
    if (!(mapper->imbalance >= 0 && mapper->gamma >= 0))
        return fail_usage(error, "--imbalance and --gamma must be 0 or more");
    if (!command_choose("topology", request->topology, topologies, &topology, error))
        return false;
    mapper->topology = topology;
    return command_choose("method", request->method, methods, method, error);
}

typedef struct {
    const Network *network;
    const MapperOptions *options;
    Metrics metrics;
    double seconds;
} Report;

static void print_json(const Report *report)
{
    const Metrics *metrics = &report->metrics;
    Topology chosen = report->options->topology;
    printf(
        "{\"version\": %d, \"neurons\": %d, \"connections\": %ld, \"steps\": %d, \"parts\": %d,\n",
        REPORT_VERSION, report->network->neuron_count, network_connection_count(report->network),
        network_step_count(report->network), report->options->parts);
    printf(" \"topology\": \"%s\", \"gamma\": %.9g, \"values_sent\": %ld,\n", topologies[chosen],
           metrics->gamma[chosen], metrics->values_sent[chosen]);
    printf(" \"k_all\": %.9g, \"k_all_bound\": %.9g, \"seconds\": %.6f", metrics->k_all,
           metrics->k_all_bound, report->seconds);
    for (int topology = 0; topology < TOPOLOGY_COUNT; topology++)
        printf(",\n \"%s\": {\"gamma\": %.9g, \"values_sent\": %ld}", topologies[topology],
               metrics->gamma[topology], metrics->values_sent[topology]);
    puts("}");
}

static void print_text(const Report *report)
{
    const Metrics *metrics = &report->metrics;
    printf("%d neurons and %ld connections in %d steps, on %d parts\n",
           report->network->neuron_count, network_connection_count(report->network),
           network_step_count(report->network), report->options->parts);
    printf("K_all %.3f", metrics->k_all);
    if (metrics->k_all_bound >= 0.0005)
        printf(" (its heaviest neurons allow no less than %.3f)", metrics->k_all_bound);
    printf("\n\n%-10s %7s %12s\n", "costs", "gamma", "values sent");
    for (int topology = 0; topology < TOPOLOGY_COUNT; topology++)
        printf("%-10s %7.3f %12ld\n", topologies[topology], metrics->gamma[topology],
               metrics->values_sent[topology]);
}

static bool map(const Request *request, int method, GError **error)
{
    g_autoptr(Network) network = request->layers
                                     ? read_layer_sizes(request->layers, error)
                                     : read_model(request->operands[0], &request->model, error);
    if (!network)
        return false;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(Mapping) mapping = method == ROUND_ROBIN
                                     ? mapping_round_robin(network, request->mapper.parts)
                                     : map_network(network, &request->mapper);
    Report report = {network, &request->mapper, .seconds = g_timer_elapsed(timer, NULL)};
    if (request->output && !mapping_save(mapping, network, request->output, error))
        return false;
    report.metrics = metrics_of(network, mapping);
    progress_clear();
    (request->as_json ? print_json : print_text)(&report);
    return true;
}

bool map_command(char **words, GError **error)
{
    g_auto(Request)
        request = {.mapper = mapper_defaults(0), .model = {.needs_no_bias = true, .bias = NAN}};
    int method;
    return parse(words, &request, error) && check(&request, &method, error) &&
           (team_rank() > 0 || map(&request, method, error));
}
