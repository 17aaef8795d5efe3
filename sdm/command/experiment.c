#include "sdm/command/command.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/progress.h"
#include "sdm/experiment/report.h"

#include <stdio.h>
#include <string.h>

enum { MOST_STEPS = 10000 };

typedef struct {
    gint64 stored, sample;
    int steps, damage;
    double skew;
    gboolean has_other_values;
    char *decoders, *table, *chart, *device_name;
    bpar_device device;
} Settings;

static void settings_clear(Settings *settings)
{
    g_free(settings->decoders);
    g_free(settings->table);
    g_free(settings->chart);
    g_free(settings->device_name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

static bool parse_settings(char **words, Settings *settings, bpar_sdm_parameters *parameters,
                           GError **error)
{
    const GOptionEntry options[] = {
        {"stored", 0, 0, G_OPTION_ARG_INT64, &settings->stored, "Vectors to write (100000)", "N"},
        {"steps", 0, 0, G_OPTION_ARG_INT, &settings->steps, "Batches to write them in (5)", "N"},
        {"sample", 0, 0, G_OPTION_ARG_INT64, &settings->sample,
         "Read at most this many after a batch (all)", "N"},
        {"decoder", 0, 0, G_OPTION_ARG_STRING, &settings->decoders,
         "Decoders to compare, each perhaps with its own sample: amp,lp:200", "NAMES"},
        {"damage", 0, 0, G_OPTION_ARG_INT, &settings->damage, "Ones to clear or move in a cue (1)",
         "N"},
        {"skew", 0, 0, G_OPTION_ARG_DOUBLE, &settings->skew,
         "Draw positions by Zipf's law with this exponent, up to 2 (0)", "X"},
        {"other-values", 0, 0, G_OPTION_ARG_NONE, &settings->has_other_values,
         "Write at each address a vector that is unrelated to it", NULL},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &settings->table,
         "Write the table here (sdm-experiment.csv)", "FILE"},
        {"chart", 0, 0, G_OPTION_ARG_FILENAME, &settings->chart,
         "Write the chart here (sdm-experiment.svg)", "FILE"},
        DEVICE_OPTION(&settings->device_name),
        G_OPTION_ENTRY_NULL};
    Usage usage = {"",
                   "Writes random vectors in batches, and after each reads them by exact and by\n"
                   "damaged cues. Vectors have 600 bits and 16 ones unless you say otherwise.",
                   .options = options};
    g_auto(GStrv) operands = NULL;
    if (!parse_with_parameters(words, usage, 0, &operands, parameters, error) ||
        !device_parse(settings->device_name, &settings->device, error))
        return false;
    settings->table = settings->table ? settings->table : g_strdup("sdm-experiment.csv");
    settings->chart = settings->chart ? settings->chart : g_strdup("sdm-experiment.svg");
    return true;
}

static bool check_settings(const Settings *settings, const bpar_sdm_parameters *parameters,
                           GError **error)
{
    int ones = parameters->ones, length = parameters->length;
    int most_damage = ones ? MIN(ones, length - ones) : length / 2;
    if (settings->stored < 1 || settings->stored > INT32_MAX || settings->sample < 1)
        return fail_usage(error, "--stored and --sample take a number from 1 to %d", INT32_MAX);
    if (settings->steps < 1 || settings->steps > MOST_STEPS)
        return fail_usage(error, "--steps takes a number from 1 to %d", MOST_STEPS);
    if (settings->damage < 0 || settings->damage > most_damage)
        return fail_usage(error, "--damage takes a number from 0 to %d here", most_damage);
    if (!(settings->skew >= 0 && settings->skew <= 2))
        return fail_usage(error, "--skew takes a number from 0 to 2");
    return settings->skew == 0 || (ones > 0 && ones <= length / 4) ||
           fail_usage(error, "--skew needs sparse vectors, with at most %d ones", length / 4);
}

static bool choose_decoders(const Settings *settings, bpar_sdm *memory, GArray *decoders,
                            GError **error)
{
    bool is_classic = bpar_sdm_parameters_of(memory)->design != BPAR_SDM_CS;
    const char *best = decoder_names[is_classic ? BPAR_SDM_VOTES : BPAR_SDM_MESSAGE_PASSING];
    const char *names = settings->decoders;
    g_auto(GStrv) list = g_strsplit(names && *names ? names : best, ",", -1);
    for (char **name = list; *name; name++) {
        int index;
        bpar_sdm_error cause;
        gint64 sample = settings->sample;
        char *colon = strchr(*name, ':');
        if (colon && !g_ascii_string_to_signed(colon + 1, 10, 1, INT32_MAX, &sample, NULL))
            return fail_usage(error, "--decoder %s: a number of reads must follow the colon",
                              *name);
        if (colon)
            *colon = '\0';
        if (!command_choose("decoder", *name, decoder_names, &index, error))
            return false;
        if (!bpar_sdm_set_options(memory, &(bpar_sdm_options){.decoder = index}, &cause))
            return fail_usage(error, "--decoder %s: %s", *name, cause.message);
        g_array_append_vals(decoders, &(NamedDecoder){decoder_names[index], index, sample}, 1);
    }
    return true;
}

static bool publish(const Settings *settings, const Trial *trial, const GArray *scores,
                    GError **error)
{
    g_autoptr(GString) table = report_table(scores, ',');
    g_autoptr(GString) aligned = report_table(scores, ' ');
    g_autoptr(GString) chart = report_chart(trial, scores);
    if (!file_write(settings->table, table, error) || !file_write(settings->chart, chart, error))
        return false;
    progress_clear();
    fputs(aligned->str, stdout);
    return true;
}

bool experiment_command(char **words, GError **error)
{
    g_auto(Settings) settings = {.stored = 100000, .sample = INT32_MAX, .steps = 5, .damage = 1};
    bpar_sdm_parameters parameters = {.length = 600, .ones = 16};
    if (!parse_settings(words, &settings, &parameters, error))
        return false;
    bpar_sdm_error cause;
    g_autoptr(bpar_sdm) memory = bpar_sdm_new(&parameters, team_flags(), &cause);
    if (!memory)
        return relay(&cause, error);
    bool leads = team_rank() == 0;
    g_autoptr(GArray) decoders = ARRAY_NEW(NamedDecoder);
    if (!check_settings(&settings, &parameters, error) ||
        !choose_decoders(&settings, memory, decoders, error) ||
        !team_follow(!leads || (file_check_writable(settings.table, error) &&
                                file_check_writable(settings.chart, error))) ||
        !use_device(memory, settings.device, error))
        return false;
    g_autoptr(Workload) workload = workload_new(&parameters, settings.skew, settings.damage);
    Trial trial = {.memory = memory,
                   .leads = leads,
                   .workload = workload,
                   .stored = settings.stored,
                   .steps = (int)MIN(settings.steps, settings.stored),
                   .has_other_values = settings.has_other_values,
                   .decoders = decoders};
    g_autoptr(GArray) scores = ARRAY_NEW(Score);
    if (!trial_run(&trial, scores, &cause))
        return relay(&cause, error);
    return !leads || publish(&settings, &trial, scores, error);
}
