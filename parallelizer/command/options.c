#include "command/options.h"

#include "common/error.h"
#include "report/picture.h"

#include <string.h>

const char BPAR_HELP[] =
    "Usage: bpar FILE.c -o OUTPUT.c [COMPILER FLAG...]\n"
    "       bpar --explain FILE.c... [COMPILER FLAG...]\n"
    "       bpar --report PAGE.html FILE.c... [COMPILER FLAG...]\n"
    "       bpar -p compile_commands.json [FILE.c...] OPTION...\n"
    "\n"
    "Turns a sequential C program into an MPI program that behaves the same.\n"
    "\n"
    "  -o OUTPUT.c         write the translation; - is standard output\n"
    "  --explain[=json]    say for each loop nest how it is distributed, or why it is not\n"
    "  --report PAGE.html  show that beside the source, with pictures of the placements\n"
    "    --ranks P         draw for P ranks; the default is the run's count, or 4\n"
    "    --size NAME=N     draw for that value of a variable; may be repeated\n"
    "    --stats FILE      add the times of a run that had BPAR_STATS=FILE\n"
    "  -p PATH             take each file's flags from compile_commands.json, or its folder;\n"
    "                      with no FILE.c take all its C files, and -o names a folder\n"
    "  --help              show this text\n"
    "  --version           show the version\n"
    "\n"
    "Give the -I, -D, -U and -std flags that the file is compiled with. Then:\n"
    "  mpicc -O2 OUTPUT.c $(pkg-config --cflags --libs bpar) -o program\n"
    "  mpirun ./program\n"
    "bparcc translates, compiles and links in one step.\n";

static const gint64 LARGEST_SIZE = (gint64)1 << 40;

static bool misuse(GError **error, const char *problem, const char *word)
{
    return fail_usage(error, "%s%s; see bpar --help", problem, word);
}

// The value of --name VALUE or --name=VALUE, or NULL.
static const char *long_value(const Argument *argument, const char *name)
{
    const char *value = argument_value(argument, name);
    return !value || argument->value ? value : *value == '=' ? value + 1 : NULL;
}

static bool read_ranks(Options *options, const char *text, GError **error)
{
    gint64 ranks = 0;
    if (!g_ascii_string_to_signed(text, 10, 1, PICTURE_MOST_RANKS, &ranks, NULL))
        return fail_usage(error, "--ranks: '%s' is not a number from 1 to %d", text,
                          PICTURE_MOST_RANKS);
    options->ranks = (int)ranks;
    return true;
}

static bool read_size(Options *options, const char *text, GError **error)
{
    const char *equals = strchr(text, '=');
    gint64 value = 0;
    if (!equals || equals == text ||
        !g_ascii_string_to_signed(equals + 1, 10, -LARGEST_SIZE, LARGEST_SIZE, &value, NULL))
        return fail_usage(
            error, "--size: '%s' is not a name and a whole number within 2^40, as in n=2000", text);
    g_hash_table_insert(options->sizes, g_strndup(text, equals - text),
                        g_memdup2(&value, sizeof value));
    return true;
}

static bool read_argument(Options *options, const Argument *argument, GError **error)
{
    const char *word = argument->word, *value = NULL;
    if (argument->is_file)
        g_ptr_array_add(options->inputs, (char *)word);
    else if ((value = argument_value(argument, "-o")))
        options->output = value;
    else if (g_str_equal(word, "-p"))
        options->database = argument->value;
    else if (g_str_equal(word, "--explain") || g_str_equal(word, "--explain=text"))
        options->explain = EXPLAIN_TEXT;
    else if (g_str_equal(word, "--explain=json"))
        options->explain = EXPLAIN_JSON;
    else if ((value = long_value(argument, "--report")))
        options->report = value;
    else if ((value = long_value(argument, "--stats")))
        options->stats = value;
    else if ((value = long_value(argument, "--ranks")))
        return read_ranks(options, value, error);
    else if ((value = long_value(argument, "--size")))
        return read_size(options, value, error);
    else if (g_str_has_prefix(word, "--") && !g_str_has_prefix(word, "--sysroot") &&
             !g_str_has_prefix(word, "--param"))
        return misuse(error, "unknown option ", word);
    return true;
}

static bool check_options(const Options *options, GError **error)
{
    // `bpar --report a.c b.c` would otherwise put the page in the place of a source.
    if (options->report && g_regex_match_simple("\\.[ch]$", options->report, G_REGEX_RAW, 0))
        return misuse(error, "--report takes the name of the page, not ", options->report);
    if (!options->inputs->len && !options->database)
        return misuse(error, "no input file", "");
    if (options->output && options->inputs->len > 1)
        return misuse(error, "-o takes one file at a time, but there is also ",
                      options->inputs->pdata[1]);
    if (!options->output && !options->explain && !options->report)
        return misuse(error, "neither -o OUTPUT.c, --explain nor --report is given", "");
    if (!options->report && (options->stats || options->ranks || g_hash_table_size(options->sizes)))
        return misuse(error, "--ranks, --size and --stats need --report", "");
    return true;
}

bool options_read(Options *options, const GArray *arguments, GError **error)
{
    options->inputs = g_ptr_array_new();
    options->flags = arguments_for_reading(arguments);
    options->sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    FOR_EACH_ARGUMENT (argument, arguments)
        if (!read_argument(options, argument, error))
            return false;
    return check_options(options, error);
}

void options_clear(Options *options)
{
    g_clear_pointer(&options->inputs, g_ptr_array_unref);
    g_clear_pointer(&options->flags, g_strfreev);
    g_clear_pointer(&options->sizes, g_hash_table_unref);
}
