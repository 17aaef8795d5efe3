// bpar: translates C files, or tells what would become of their loops.
#include "command/command.h"
#include "command/options.h"
#include "command/outputs.h"
#include "command/translate.h"
#include "report/explanation.h"
#include "report/report.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const Options *options;
    Outputs *outputs;
    Report *report;         // or NULL
    JsonArray *explanation; // of the nests so far
    const char *home;       // the folder that bpar was started in
} Run;

static GPtrArray *find_sources(const Options *options, GError **error)
{
    if (options->database)
        return database_read(options->database, options->inputs, error);
    GPtrArray *sources = g_ptr_array_new_with_free_func(compilation_free);
    FOR_EACH (char, input, options->inputs)
        g_ptr_array_add(sources, compilation_new(NULL, input, (char *[]){NULL}));
    return sources;
}

static bool enter(const char *folder, GError **error)
{
    return g_chdir(folder) == 0 || fail(error, "%s: %s", folder, g_strerror(errno));
}

// Sets *text if the translation has an output.
static bool examine(const Run *run, const Translation *translation, GString **text, GError **error)
{
    g_autoptr(Unit) unit = translation_read(translation, error);
    if (!unit)
        return false;
    const Parallelization *result =
        run->report ? report_parallelize(run->report, unit) : parallelize(unit, NULL);
    if (run->options->explain == EXPLAIN_TEXT)
        print_explanation(result);
    else if (run->options->explain == EXPLAIN_JSON)
        add_explanation(run->explanation, result);
    if (translation->output)
        *text = translation_text(translation, unit, result);
    return true;
}

static GStrv flags_for(const Run *run, const Compilation *source)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_addv(flags, (const char **)source->flags);
    g_strv_builder_addv(flags, (const char **)run->options->flags);
    return g_strv_builder_end(flags);
}

// The file is read in its compiler's folder, where the paths in its flags start.
static bool translate_source(const Run *run, const Compilation *source, const char *output,
                             GString **text, GError **error)
{
    bool is_moved = source->folder && output && !g_str_equal(output, "-");
    g_autofree char *target = is_moved ? real_path_of(NULL, output) : g_strdup(output);
    if (source->folder && !enter(source->folder, error))
        return false;
    g_autofree char *from = real_folder_of(target ? target : ".");
    g_autofree char *to = real_folder_of(source->input);
    g_autofree char *input_folder = path_between(from, to);
    g_auto(GStrv) flags = flags_for(run, source);
    bool is_done = examine(run,
                           &(Translation){.input = source->input,
                                          .output = target,
                                          .input_folder = input_folder,
                                          .flags = (const char *const *)flags},
                           text, error);
    return (!source->folder || enter(run->home, is_done ? error : NULL)) && is_done;
}

static bool take_source(const Run *run, const Compilation *source, GError **error)
{
    const Options *options = run->options;
    bool is_mirrored = options->output && !options->inputs->len;
    g_autofree char *output = is_mirrored ? outputs_mirror(run->outputs, options->output, source)
                                          : g_strdup(options->output);
    g_autoptr(GString) text = NULL;
    return translate_source(run, source, output, &text, error) &&
           (!text || outputs_add(run->outputs, output, is_mirrored, g_steal_pointer(&text), error));
}

// Like a compiler, it goes on after a file that fails, and so shows the errors of all.
static bool take_sources(const Run *run, const GPtrArray *sources)
{
    bool are_taken = true;
    FOR_EACH (Compilation, source, sources) {
        g_autoptr(GError) error = NULL;
        are_taken &= take_source(run, source, &error);
        command_report(error);
    }
    return are_taken;
}

static bool finish(const Run *run, GError **error)
{
    GString *page = run->report ? report_page(run->report, error) : NULL;
    if (run->report &&
        !(page && outputs_add(run->outputs, run->options->report, false, page, error)))
        return false;
    if (run->options->explain == EXPLAIN_JSON)
        outputs_add(run->outputs, "-", false, explanation_text(run->explanation), NULL);
    return outputs_write(run->outputs, error);
}

static bool carry_out(const Options *options, GError **error)
{
    g_autoptr(GPtrArray) sources = find_sources(options, error);
    if (!sources)
        return false;
    g_autoptr(Report) report =
        options->report ? report_new(options->ranks, options->sizes, options->stats, error) : NULL;
    if (options->report && !report)
        return false;
    g_auto(Outputs) outputs = outputs_new(sources);
    outputs_protect(&outputs, options->stats);
    outputs_protect(&outputs, options->database);
    g_autoptr(JsonArray) explanation = json_array_new();
    g_autofree char *home = g_get_current_dir();
    Run run = {options, &outputs, report, explanation, home};
    return take_sources(&run, sources) && finish(&run, error);
}

static int bpar(char **words, GError **error)
{
    static const char *const valued[] = {"-p", "--report", "--ranks", "--size", "--stats", NULL};
    g_auto(GStrv) expanded = arguments_expand(words, NULL);
    g_autoptr(GArray) arguments = arguments_parse_with(expanded, valued, error);
    if (!arguments)
        return EXIT_FAILURE;
    if (arguments_contain(arguments, "--help") || arguments_contain(arguments, "-h"))
        return fputs(BPAR_HELP, stdout) < 0;
    if (arguments_contain(arguments, "--version"))
        return puts("bpar " BPAR_VERSION) < 0;
    g_auto(Options) options = {0};
    return !(options_read(&options, arguments, error) && carry_out(&options, error));
}

int main(int argc, char **argv)
{
    return command_main("bpar", bpar, argv + (argc > 0));
}
