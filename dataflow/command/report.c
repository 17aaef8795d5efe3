#include "command/report.h"

#include "model/model.h"

static CoreLoad total_load(const BuranMachine *model, int cores)
{
    CoreLoad total = {0};
    for (int core = 0; core < cores; core++) {
        CoreLoad load = buran_model_load(model, core);
        total.tokens += load.tokens;
        total.packets += load.packets;
        total.peak_tokens += load.peak_tokens;
    }
    return total;
}

static void report_json(GString *report, const BuranMachine *model, int cores)
{
    CoreLoad total = total_load(model, cores);
    g_string_append_printf(report,
                           "{\"version\": 1, \"cores\": %d, \"ticks\": %.0f, \"tokens\": %ld, "
                           "\"packets\": %ld, \"peak_tokens\": %ld, \"load\": [",
                           cores, buran_model_ticks(model), total.tokens, total.packets,
                           total.peak_tokens);
    for (int core = 0; core < cores; core++) {
        CoreLoad load = buran_model_load(model, core);
        g_string_append_printf(report,
                               "%s{\"tokens\": %ld, \"packets\": %ld, \"matcher_ticks\": %.0f, "
                               "\"executor_ticks\": %.0f, \"peak_tokens\": %ld}",
                               core ? ", " : "", load.tokens, load.packets, load.matcher_ticks,
                               load.executor_ticks, load.peak_tokens);
    }
    g_string_append(report, "]}\n");
}

static void report_table(GString *report, const BuranMachine *model, int cores)
{
    CoreLoad total = total_load(model, cores);
    double ticks = buran_model_ticks(model), percent = ticks ? 100 / ticks : 0;
    g_string_append_printf(report, "%.0f ticks on %d core%s\n%6s %12s %12s %8s %9s %12s\n", ticks,
                           cores, cores == 1 ? "" : "s", "core", "tokens", "packets", "matcher",
                           "executor", "peak tokens");
    for (int core = 0; core < cores; core++) {
        CoreLoad load = buran_model_load(model, core);
        g_string_append_printf(report, "%6d %12ld %12ld %7.1f%% %8.1f%% %12ld\n", core, load.tokens,
                               load.packets, load.matcher_ticks * percent,
                               load.executor_ticks * percent, load.peak_tokens);
    }
    g_string_append_printf(report, "%6s %12ld %12ld %31ld\n", "all", total.tokens, total.packets,
                           total.peak_tokens);
}

void buran_report_model(GString *report, const BuranMachine *model, int cores, bool json)
{
    (json ? report_json : report_table)(report, model, cores);
}
