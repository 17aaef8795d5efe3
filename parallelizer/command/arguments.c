#include "command/arguments.h"

#include "command/command.h"

#include <string.h>

static bool takes_value(const char *word)
{
    static const char *const options[] = {
        "-o",        "-x",        "-D",           "-U",
        "-I",        "-L",        "-l",           "-B",
        "-T",        "-u",        "-e",           "-z",
        "-MF",       "-MT",       "-MQ",          "-include",
        "-imacros",  "-isystem",  "-iquote",      "-idirafter",
        "-isysroot", "-iprefix",  "-iwithprefix", "--sysroot",
        "--param",   "-Xlinker",  "-Xassembler",  "-Xpreprocessor",
        "-Xclang",   "-aux-info", "-dumpbase",    "-dumpdir",
        NULL};
    return g_strv_contains(options, word);
}

const char *argument_value(const Argument *argument, const char *option)
{
    if (argument->value)
        return g_str_equal(argument->word, option) ? argument->value : NULL;
    return g_str_has_prefix(argument->word, option) ? argument->word + strlen(option) : NULL;
}

GStrv arguments_expand(char **words, const char *folder)
{
    g_autoptr(GStrvBuilder) expanded = g_strv_builder_new();
    for (; *words; words++) {
        g_autofree char *path = **words == '@' ? real_path_of(folder, *words + 1) : NULL;
        g_autofree char *text = NULL;
        g_auto(GStrv) inner = NULL;
        if (path && g_file_get_contents(path, &text, NULL, NULL) &&
            g_shell_parse_argv(g_strdelimit(text, "\r", ' '), NULL, &inner, NULL))
            g_strv_builder_addv(expanded, (const char **)inner);
        else
            g_strv_builder_add(expanded, *words);
    }
    return g_strv_builder_end(expanded);
}

GArray *arguments_parse(char **words, GError **error)
{
    return arguments_parse_with(words, (const char *[]){NULL}, error);
}

GArray *arguments_parse_with(char **words, const char *const *valued, GError **error)
{
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(Argument));
    const char *language = "none";
    for (; *words; words++) {
        Argument argument = {.word = *words, .is_file = **words != '-' || g_str_equal(*words, "-")};
        if (takes_value(argument.word) || g_strv_contains(valued, argument.word))
            argument.value = *++words;
        if (!*words) {
            fail_usage(error, "%s needs a value", argument.word);
            return NULL;
        }
        if (argument_value(&argument, "-x"))
            language = argument_value(&argument, "-x");
        argument.is_c_source = *argument.word != '-' && (g_str_equal(language, "none")
                                                             ? g_str_has_suffix(argument.word, ".c")
                                                             : g_str_equal(language, "c"));
        g_array_append_val(arguments, argument);
    }
    return g_steal_pointer(&arguments);
}

bool arguments_contain(const GArray *arguments, const char *word)
{
    FOR_EACH_ARGUMENT (argument, arguments)
        if (g_str_equal(argument->word, word))
            return true;
    return false;
}

// gcc has many options that clang rejects, so only those known to matter are passed on.
static bool changes_reading(const char *word)
{
    static const char pattern[] =
        "^-([DUIO]|std=|include|imacros|isystem|iquote|idirafter|isysroot|-sysroot|march=)"
        "|^-(ansi|nostdinc|pthread|trigraphs|m32|m64|m(no-)?(avx|sse|ssse|fma|bmi|f16c|popcnt).*)$"
        "|^-f(no-)?(signed-char|unsigned-char|short-enums|short-wchar|pack-struct.*|ms-extensions"
        "|fast-math|associative-math|unsafe-math-optimizations|finite-math-only|math-errno|openmp"
        "|single-precision-constant|gnu89-inline|freestanding|asm|pic|PIC|pie|PIE)$";
    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

static void add_preprocessor_options(GStrvBuilder *flags, const char *list)
{
    g_auto(GStrv) options = g_strsplit(list, ",", -1);
    for (char **option = options; *option; option++)
        if (g_regex_match_simple("^-[DUI].", *option, G_REGEX_RAW, 0))
            g_strv_builder_add(flags, *option);
}

GStrv arguments_for_reading(const GArray *arguments)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    FOR_EACH_ARGUMENT (argument, arguments) {
        const char *joint = g_str_equal(argument->word, "--sysroot") ? "=" : "";
        g_autofree char *word = g_strconcat(argument->word, joint, argument->value, NULL);
        if (argument_value(argument, "-Wp,"))
            add_preprocessor_options(flags, argument_value(argument, "-Wp,"));
        else if (changes_reading(argument->word))
            g_strv_builder_add(flags, word);
    }
    return g_strv_builder_end(flags);
}
