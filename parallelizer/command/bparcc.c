// bparcc: a C compiler that translates each source file, and hands the rest to mpicc.
#include "command/arguments.h"
#include "command/command.h"
#include "command/translate.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

typedef struct {
    const GArray *arguments;
    GStrv compiler;
    GStrvBuilder *command;
    GPtrArray *temporaries; // paths, each folder before its file
    bool verifies;
} Build;

G_GNUC_PRINTF(2, 3) static void add(GStrvBuilder *command, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *word = g_strdup_vprintf(format, values);
    va_end(values);
    g_strv_builder_add(command, word);
}

static void add_argument(GStrvBuilder *command, const Argument *argument)
{
    if (!g_str_equal(argument->word, "--verify"))
        g_strv_builder_add_many(command, argument->word, argument->value, NULL);
}

static bool has_any(const Build *build, const char *pattern)
{
    FOR_EACH_ARGUMENT (argument, build->arguments)
        if (g_regex_match_simple(pattern, argument->word, G_REGEX_RAW, 0))
            return true;
    return false;
}

static int spawn(GStrvBuilder *command, GError **error)
{
    g_auto(GStrv) words = g_strv_builder_end(command);
    int status = 0;
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    if (!g_spawn_sync(NULL, words, NULL, flags, NULL, NULL, NULL, NULL, &status, error))
        return EXIT_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

// ---- The runtime ----

// `installed` is where the file was configured to go; the whole installation may have moved since.
static char *locate(const char *installed, const char *uninstalled)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = real_folder_of(program ? program : BPAR_BINDIR "/bparcc");
    g_autofree char *built = g_build_filename(folder, "../runtime/libbpar.a", NULL);
    g_autofree char *path = path_between(BPAR_BINDIR, installed);
    return g_canonicalize_filename(g_file_test(built, G_FILE_TEST_EXISTS) ? uninstalled : path,
                                   folder);
}

static void add_runtime(Build *build)
{
    g_autofree char *headers = locate(BPAR_INCLUDEDIR, BPAR_SOURCE_INCLUDEDIR);
    g_autofree char *libraries = locate(BPAR_LIBDIR, "../runtime");
    g_autofree char *archive = g_build_filename(libraries, "libbpar.a", NULL);
    // After every other folder, since the prefix may hold other projects' headers too.
    g_strv_builder_add_many(build->command, "-idirafter", headers, NULL);
    if (has_any(build, "^-[cSr]$"))
        return;
    if (has_any(build, "^-x"))
        g_strv_builder_add_many(build->command, "-x", "none", NULL);
    if (has_any(build, "^-shared$"))
        g_strv_builder_add_many(build->command, "-L", libraries, "-lbpar-shared", "-Xlinker",
                                "-rpath", "-Xlinker", libraries, NULL);
    else
        g_strv_builder_add_many(build->command, "-u", "bpar_executable_is_ready", archive, NULL);
    add(build->command, "-lm");
}

// ---- Sources ----

// Makes __FILE__ and debugging information name what they would without bparcc.
static void map_names(Build *build, const char *source, const char *scratch, const char *detour)
{
    const char *slash = strrchr(source, '/');
    int length = slash ? (int)(slash - source) + 1 : 0;
    add(build->command, "-ffile-prefix-map=%s/=%.*s", scratch, length, source);
    if (!strchr(detour, '='))
        add(build->command, "-ffile-prefix-map=%s=%.*s", detour, length, source);
}

// The translation has the source's own name, from which the compiler names its outputs.
static bool add_translated(Build *build, const char *source, GError **error)
{
    char *scratch = g_dir_make_tmp("bparcc-XXXXXX", error);
    if (!scratch)
        return false;
    g_autofree char *name = g_path_get_basename(source), *folder = real_folder_of(source);
    g_autofree char *detour = g_strconcat(folder, "/./", NULL);
    char *output = g_build_filename(scratch, name, NULL);
    g_ptr_array_add(build->temporaries, scratch);
    g_ptr_array_add(build->temporaries, output);
    map_names(build, source, scratch, detour);
    g_strv_builder_add(build->command, output);
    g_auto(GStrv) flags = arguments_for_reading(build->arguments);
    return translate(&(Translation){.input = source,
                                    .output = output,
                                    .input_folder = detour,
                                    .flags = (const char *const *)flags,
                                    .verifies = build->verifies},
                     error);
}

static bool is_for_dependencies(const Argument *argument)
{
    return g_str_has_prefix(argument->word, "-M") || g_str_has_prefix(argument->word, "-Wp,-M");
}

static int run_on_originals(Build *build, bool is_quiet, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)build->compiler);
    FOR_EACH_ARGUMENT (argument, build->arguments)
        add_argument(command, argument);
    if (is_quiet)
        g_strv_builder_add_many(command, "-fsyntax-only", "-w", NULL);
    return spawn(command, error);
}

// The compiler refuses this itself, but it is shown only the translations.
static bool check_output(const Build *build, GError **error)
{
    FOR_EACH_ARGUMENT (option, build->arguments) {
        const char *output = argument_value(option, "-o");
        FOR_EACH_ARGUMENT (source, build->arguments)
            if (output && source->is_c_source && !check_distinct(source->word, output, error))
                return false;
    }
    return true;
}

static int compile(Build *build, GError **error)
{
    if (!check_output(build, error))
        return EXIT_FAILURE;
    g_strv_builder_addv(build->command, (const char **)build->compiler);
    FOR_EACH_ARGUMENT (argument, build->arguments) {
        if (argument->is_c_source && !is_translated(argument->word)) {
            if (!add_translated(build, argument->word, error))
                return EXIT_FAILURE;
        } else if (!is_for_dependencies(argument)) {
            add_argument(build->command, argument);
        }
    }
    if (build->verifies) // else a kernel and its original may fuse different products
        g_strv_builder_add(build->command, "-ffp-contract=off");
    add_runtime(build);
    // Dependency files come from a pass of their own, so that they name the originals.
    int status = has_any(build, "^-(Wp,-)?MM?D") ? run_on_originals(build, true, error) : 0;
    return status ? status : spawn(build->command, error);
}

static bool makes_code(const Build *build)
{
    bool has_file = false;
    FOR_EACH_ARGUMENT (argument, build->arguments)
        has_file |= argument->is_file;
    return has_file && !has_any(build, "^-(E|M|MM|fsyntax-only)$");
}

// ---- The command line ----

static int run(char **words, GError **error)
{
    g_auto(GStrv) expanded = arguments_expand(words, NULL), compiler = NULL;
    g_autoptr(GArray) arguments = arguments_parse(expanded, error);
    const char *mpicc = g_getenv("MPICC");
    if (!arguments ||
        !g_shell_parse_argv(mpicc && *mpicc ? mpicc : "mpicc", NULL, &compiler, error))
        return EXIT_FAILURE;
    // Build scripts that set both CC and MPICC to bparcc would otherwise start it without end.
    g_unsetenv("MPICC");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autoptr(GPtrArray) temporaries = g_ptr_array_new_with_free_func(g_free);
    Build build = {arguments, compiler, command, temporaries,
                   arguments_contain(arguments, "--verify")};
    int status =
        makes_code(&build) ? compile(&build, error) : run_on_originals(&build, false, error);
    for (unsigned i = temporaries->len; i > 0; i--)
        g_remove(temporaries->pdata[i - 1]);
    return status;
}

int main(int argc, char **argv)
{
    return command_main("bparcc", run, argv + (argc > 0));
}
