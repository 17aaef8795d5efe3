#include "command/options.h"

#include "common/error.h"
#include "model/model.h"

#include <string.h>

static const char summary[] =
    "Runs a DFL program on the Buran dataflow machine.\n"
    "\n"
    "  buran run PROGRAM.dfl       print the tokens sent to the host, as CSV; alone or under "
    "mpirun\n"
    "  buran simulate PROGRAM.dfl  count ticks on a model of the machine\n"
    "  buran timing                print the model's default constants, as a file for --timing";

static bool parse_cores(const char *list, GArray *cores, GError **error)
{
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    guint64 count;
    for (char **word = words;
         *word && g_ascii_string_to_unsigned(*word, 10, 1, BURAN_MOST_CORES, &count, NULL); word++)
        g_array_append_vals(cores, &(int){(int)count}, 1);
    return (cores->len && cores->len == g_strv_length(words)) ||
           fail_usage(error, "--cores takes numbers from 1 to %d, not '%s'", BURAN_MOST_CORES,
                      list);
}

static bool parse_action(Options *options, int argc, char **argv, GError **error)
{
    static const char *const names[] = {
        [ACTION_RUN] = "run", [ACTION_SIMULATE] = "simulate", [ACTION_TIMING] = "timing"};
    if (argc < 2)
        return fail_usage(error, "say what to do: run, simulate or timing");
    while (options->action <= ACTION_TIMING && strcmp(argv[1], names[options->action]) != 0)
        options->action++;
    if (options->action > ACTION_TIMING)
        return fail_usage(error, "'%s' is not run, simulate or timing", argv[1]);
    if (options->action == ACTION_TIMING)
        return argc == 2 || fail_usage(error, "'timing' takes no program");
    options->program = argv[2];
    return argc == 3 || fail_usage(error, "'%s' takes one program", argv[1]);
}

static int count_standard_inputs(const Options *options)
{
    int count = !g_strcmp0(options->program, "-") + !g_strcmp0(options->timing, "-");
    for (char **path = options->tokens; path && *path; path++)
        count += g_str_equal(*path, "-");
    for (char **binding = options->data; binding && *binding; binding++)
        count += g_str_has_suffix(*binding, "=-");
    return count;
}

static bool check_options(Options *options, const char *cores, GError **error)
{
    if (count_standard_inputs(options) > 1)
        return fail_usage(error, "only one file can be '-', the standard input");
    if (options->window < 0)
        return fail_usage(error, "--window cannot be negative");
    if (options->output && options->action != ACTION_RUN)
        return fail_usage(error, "--output is for 'run'");
    if (options->action == ACTION_SIMULATE)
        return parse_cores(cores ? cores : "1", options->cores, error);
    return !(cores || options->timing || options->json) ||
           fail_usage(error, "--cores, --timing and --json are for 'simulate'");
}

bool buran_parse_options(Options *options, int argc, char **argv, GError **error)
{
    g_autofree char *cores = NULL;
    gboolean version = false;
    *options = (Options){.cores = g_array_new(false, false, sizeof(int))};
    const GOptionEntry entries[] = {
        {"tokens", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->tokens,
         "Initial tokens, as send statements; may be repeated", "FILE"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->settings,
         "Set a parameter of the program", "NAME=VALUE"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->data,
         "Give the program a table of numbers", "NAME=FILE"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&options->output,
         "Write the results here, which is faster than through mpirun", "FILE"},
        {"window", 0, 0, G_OPTION_ARG_INT64, &options->window,
         "Admit so many priorities at a time (16)", "N"},
        {"cores", 0, 0, G_OPTION_ARG_FILENAME, (void *)&cores,
         "Simulate so many cores (1), or each of a list", "C[,C...]"},
        {"timing", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->timing,
         "Simulate with these constants", "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->json, "Report a simulation as JSON", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("run|simulate|timing [PROGRAM.dfl]");
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (version)
        options->action = ACTION_VERSION;
    return version ||
           (parse_action(options, argc, argv, error) && check_options(options, cores, error));
}

void buran_options_clear(Options *options)
{
    g_strfreev(options->tokens);
    g_free(options->output);
    g_free(options->timing);
    g_strfreev(options->settings);
    g_strfreev(options->data);
    g_array_unref(options->cores);
}
