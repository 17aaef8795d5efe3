// bpar: translates one C file.
#include "command/arguments.h"
#include "command/command.h"
#include "command/translate.h"

#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: bpar FILE.c -o OUTPUT.c [COMPILER FLAG...]\n"
    "       bpar --explain FILE.c [COMPILER FLAG...]\n"
    "\n"
    "Turns a sequential C program into an MPI program that behaves the same.\n"
    "\n"
    "  -o OUTPUT.c   write the translation; - is standard output\n"
    "  --explain     say for each loop nest how it is distributed, or why it is not\n"
    "  --help        show this text\n"
    "  --version     show the version\n"
    "\n"
    "Give the -I, -D, -U and -std flags that the file is compiled with. Then:\n"
    "  mpicc -O2 OUTPUT.c $(pkg-config --cflags --libs bpar) -o program\n"
    "  mpirun ./program\n"
    "bparcc translates, compiles and links in one step.\n";

static bool misuse(GError **error, const char *problem, const char *word)
{
    g_set_error(error, COMMAND_ERROR, COMMAND_ERROR_USAGE, "%s%s; see bpar --help", problem, word);
    return false;
}

static bool is_unknown(const char *word)
{
    return g_str_has_prefix(word, "--") && !g_str_equal(word, "--explain") &&
           !g_str_has_prefix(word, "--sysroot") && !g_str_has_prefix(word, "--param");
}

static bool read_arguments(const GArray *arguments, Translation *translation, GError **error)
{
    FOR_EACH_ARGUMENT (argument, arguments) {
        if (is_unknown(argument->word))
            return misuse(error, "unknown option ", argument->word);
        if (argument->is_file && translation->input)
            return misuse(error, "one file at a time, but there is also ", argument->word);
        if (argument->is_file)
            translation->input = argument->word;
        if (argument_value(argument, "-o"))
            translation->output = argument_value(argument, "-o");
    }
    translation->explains = arguments_contain(arguments, "--explain");
    if (!translation->input)
        return misuse(error, "no input file", "");
    return translation->output || translation->explains ||
           misuse(error, "neither -o OUTPUT.c nor --explain is given", "");
}

static int run(char **words, GError **error)
{
    g_autoptr(GArray) arguments = arguments_parse(words, error);
    if (!arguments)
        return EXIT_FAILURE;
    if (arguments_contain(arguments, "--help") || arguments_contain(arguments, "-h"))
        return fputs(help, stdout) < 0;
    if (arguments_contain(arguments, "--version"))
        return puts("bpar " BPAR_VERSION) < 0;
    g_auto(GStrv) flags = arguments_for_reading(arguments);
    Translation translation = {.flags = (const char *const *)flags};
    if (!read_arguments(arguments, &translation, error))
        return EXIT_FAILURE;
    g_autofree char *from = real_folder_of(translation.output ? translation.output : ".");
    g_autofree char *to = real_folder_of(translation.input);
    g_autofree char *input_folder = path_between(from, to);
    translation.input_folder = input_folder;
    return !translate(&translation, error);
}

int main(int argc, char **argv)
{
    return command_main("bpar", run, argv + (argc > 0));
}
