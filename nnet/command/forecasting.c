#include "command/forecasting.h"

#include "common/team.h"
#include "forecast/learner/crew.h"
#include "forecast/network/design.h"
#include "gpu/command.h"

enum { USUAL_HORIZON = 72 };

static void add_options(GArray *all, const GOptionEntry *options)
{
    for (; options->long_name; options++)
        g_array_append_vals(all, options, 1);
}

static void add_series_options(GArray *all, Forecasting *forecasting)
{
    const GOptionEntry options[] = {
        {"horizon", 0, 0, G_OPTION_ARG_INT, &forecasting->horizon, "Steps to forecast (72)", "N"},
        {"time-column", 0, 0, G_OPTION_ARG_FILENAME, &forecasting->time_column,
         "Its name or number, or none, if it is not found rightly", "NAME"},
        {"dates", 0, 0, G_OPTION_ARG_FILENAME, &forecasting->dates,
         "dmy or mdy, for dates like 01/02/2024 that fit both", "ORDER"},
        DEVICE_OPTION(&forecasting->device),
        G_OPTION_ENTRY_NULL};
    add_options(all, options);
}

static void add_network_options(GArray *all, bpar_rnn_design *design, gboolean *keeps_all)
{
    const GOptionEntry options[] = {
        {"fields", 0, 0, G_OPTION_ARG_INT, &design->fields,
         "The network's fields, and so the steps that it sees (8)", "N"},
        {"grid-columns", 0, 0, G_OPTION_ARG_INT, &design->columns, "Fields side by side (4)", "N"},
        {"field-width", 0, 0, G_OPTION_ARG_INT, &design->field_width, "In neurons (18)", "N"},
        {"field-height", 0, 0, G_OPTION_ARG_INT, &design->field_height,
         "In neurons (18), or more if the inputs need it", "N"},
        {"gamma", 0, 0, G_OPTION_ARG_DOUBLE, &design->gamma,
         "How fast a weight grows with its counter (0.3)", "X"},
        {"alpha", 0, 0, G_OPTION_ARG_DOUBLE, &design->alpha,
         "How much weaker a distant synapse is (512, or more for many spikes)", "X"},
        {"root", 0, 0, G_OPTION_ARG_DOUBLE, &design->h, "The root h taken of a distance (16)", "X"},
        {"threshold", 0, 0, G_OPTION_ARG_DOUBLE, &design->threshold,
         "The potential above which a neuron fires (0.5)", "X"},
        {"bound", 0, 0, G_OPTION_ARG_INT, &design->bound, "The greatest counter (15)", "N"},
        {"refractory", 0, 0, G_OPTION_ARG_INT, &design->refractory,
         "Steps of rest after a spike (1)", "N"},
        {"forget-every", 0, 0, G_OPTION_ARG_INT, &design->forget_every,
         "Steps between decays of the counters (336); 0 for never", "N"},
        {"all-synapses", 0, 0, G_OPTION_ARG_NONE, keeps_all,
         "Update even the synapses that cannot change the forecast", NULL},
        G_OPTION_ENTRY_NULL};
    add_options(all, options);
}

static bool check_design(bpar_rnn_design design, GError **error)
{
    design.channels = 1;
    design.inputs = &(bpar_rnn_input){1, 1};
    design.field_height = design.field_height > 0 ? MAX(design.field_height, 16) : 0;
    if (rnn_design_check(&design, error))
        return true;
    (*error)->code = COMMAND_ERROR_USAGE;
    return false;
}

static bool check(const char *name, Forecasting *forecasting, GError **error)
{
    static const char *const orders[] = {"auto", "dmy", "mdy", NULL};
    int order;
    if (g_strv_length(forecasting->operands) != 1)
        return fail_usage(error, "%s takes one SERIES, or - for standard input", name);
    if (forecasting->horizon < 1 || forecasting->horizon > MOST_HORIZON)
        return fail_usage(error, "--horizon must be from 1 to %d", MOST_HORIZON);
    if (!command_choose("dates", forecasting->dates, orders, &order, error) ||
        !device_parse(forecasting->device, &forecasting->design.device, error))
        return false;
    forecasting->path = forecasting->operands[0];
    forecasting->reader =
        (ReaderOptions){.time_column = forecasting->time_column, .date_order = order};
    return check_design(forecasting->design, error);
}

bool forecasting_parse(char **words, const char *summary, const GOptionEntry *options,
                       Forecasting *forecasting, GError **error)
{
    *forecasting = (Forecasting){.horizon = USUAL_HORIZON, .design = forecaster_default_design()};
    gboolean keeps_all = false;
    g_autoptr(GArray) all = g_array_new(true, true, sizeof(GOptionEntry));
    add_series_options(all, forecasting);
    add_options(all, options);
    add_network_options(all, &forecasting->design, &keeps_all);
    Usage usage = {"SERIES", summary, (const GOptionEntry *)(void *)all->data, NULL};
    if (!command_parse(words, &usage, &forecasting->operands, error))
        return false;
    forecasting->design.keeps_all_synapses = keeps_all;
    return check(words[0], forecasting, error);
}

void forecasting_clear(Forecasting *forecasting)
{
    g_strfreev(forecasting->operands);
    g_free(forecasting->time_column);
    g_free(forecasting->dates);
    g_free(forecasting->device);
}

bool forecasting_run(bool (*job)(void *request, GError **error), void *request, GError **error)
{
    if (team_rank() > 0) {
        crew_serve();
        return true;
    }
    bool is_done = job(request, error);
    crew_dismiss();
    return is_done;
}
