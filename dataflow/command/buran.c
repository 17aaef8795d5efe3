// buran: runs a DFL program on MPI ranks, or counts its ticks on a model. See docs/dataflow.md.
#include "base/embedded.h"
#include "base/sharing.h"
#include "command/csv.h"
#include "command/inputs.h"
#include "command/report.h"
#include "common/error.h"
#include "common/progress.h"
#include "model/model.h"

#include <bpar/bpar.h>

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_UNMATCHED = 3 };

// Prints how a command ended, and returns the exit status.
static int conclude(GError **error, const char *unmatched)
{
    if (!*error && (fflush(stdout) != 0 || ferror(stdout)))
        fail(error, "cannot write the output: %s", g_strerror(errno));
    if (*error || !unmatched)
        return error_report(*error);
    note("error: %s", unmatched);
    return EXIT_UNMATCHED;
}

// Only rank 0 opens files, so ranks need not share a file system.
static BuranProgram *compile_on_ranks(const Options *options, GError **error)
{
    char *own = bpar_rank() == 0 ? buran_read_program(options->program, error) : NULL;
    if (!buran_agree(error))
        return NULL;
    g_autoptr(GBytes) text =
        buran_broadcast(0, own ? g_bytes_new_take(own, strlen(own) + 1) : NULL);
    return buran_compile(options->program, g_bytes_get_data(text, NULL),
                         (const char **)options->settings, error);
}

// Returns the report on unmatched tokens, if there is one.
static char *run_on_ranks(const Options *options, GError **error)
{
    g_autoptr(BuranProgram) program = compile_on_ranks(options, error);
    g_auto(Inputs) inputs = {0};
    if (program && bpar_rank() == 0)
        buran_inputs_read(&inputs, program, options, error);
    if (!buran_agree(error))
        return NULL;
    g_autoptr(BuranMachine) machine = buran_machine_new(program, options->window);
    if (bpar_rank() == 0)
        buran_inputs_feed(&inputs, machine);
    if (!buran_run(machine, error))
        return NULL;
    char *unmatched = buran_unmatched(machine);
    if (bpar_rank() == 0)
        buran_write_results(machine, options->output, error);
    return unmatched;
}

static int run(const Options *options)
{
    g_autoptr(GError) error = NULL;
    bpar_init();
    // mpirun gives a rank a terminal, which would be written a line at a time.
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    g_autofree char *unmatched = run_on_ranks(options, &error);
    int status = bpar_rank() == 0 ? conclude(&error, unmatched) : EXIT_SUCCESS;
    bpar_finalize();
    return status;
}

static char *simulate_each(const Options *options, GError **error)
{
    Timing timing;
    g_autofree char *text = buran_read_program(options->program, error);
    if (!text || !buran_read_timing(options->timing, &timing, error))
        return NULL;
    g_autoptr(BuranProgram) program =
        buran_compile_for_model(options->program, text, (const char **)options->settings, error);
    g_auto(Inputs) inputs = {0};
    if (!program || !buran_inputs_read(&inputs, program, options, error))
        return NULL;
    g_autoptr(GString) report = g_string_new(NULL);
    g_autofree char *unmatched = NULL;
    for (guint i = 0; i < options->cores->len; i++) {
        int cores = g_array_index(options->cores, int, i);
        g_autoptr(BuranMachine) model = buran_model_new(program, cores, options->window, &timing);
        buran_inputs_feed(&inputs, model);
        if (!buran_run(model, error))
            return NULL;
        buran_report_model(report, model, cores, options->json);
        unmatched = unmatched ? unmatched : buran_unmatched(model);
    }
    fputs(report->str, stdout);
    return g_steal_pointer(&unmatched);
}

static int simulate(const Options *options)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *unmatched = simulate_each(options, &error);
    return conclude(&error, unmatched);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(Options) options = {0};
    setlocale(LC_CTYPE, "");
    if (!buran_parse_options(&options, argc, argv, &error)) {
        int status = error_report(error);
        note("try 'buran --help'");
        return status;
    }
    if (options.action == ACTION_RUN)
        return run(&options);
    if (options.action == ACTION_SIMULATE)
        return simulate(&options);
    fputs(options.action == ACTION_TIMING ? buran_timing_text : "buran " BPAR_VERSION "\n", stdout);
    return conclude(&error, NULL);
}
