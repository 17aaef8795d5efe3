#include "common/program.h"

#include "common/progress.h"
#include "common/team.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *program_name;

static void print_overview(const CommandEntry *entries)
{
    printf("Usage: %s COMMAND [OPTION...]\n\n", program_name);
    for (const CommandEntry *entry = entries; entry->name; entry++)
        printf("  %-12s%s\n", entry->name, entry->summary);
    printf("\n%s COMMAND --help lists a command's options.\n", program_name);
}

static bool dispatch(const CommandEntry *entries, char **words, GError **error)
{
    const char *name = words[0] ? words[0] : "";
    for (const CommandEntry *entry = entries; entry->name; entry++)
        if (g_str_equal(name, entry->name))
            return entry->run(words, error);
    bool wants_version = g_str_equal(name, "--version");
    if (!wants_version && !g_str_equal(name, "--help") && !g_str_equal(name, "-h"))
        return fail_usage(error, "%s%s; %s --help lists them", *name ? name : "no command is given",
                          *name ? " is not a command" : "", program_name);
    if (team_rank() == 0 && wants_version)
        printf("%s %s\n", program_name, BPAR_VERSION);
    else if (team_rank() == 0)
        print_overview(entries);
    return true;
}

int program_run(const char *name, const CommandEntry *entries, char **words)
{
    g_autoptr(GError) error = NULL;
    program_name = name;
    team_start();
    if (dispatch(entries, words + 1, &error) && (fflush(stdout) != 0 || ferror(stdout)))
        fail(&error, "cannot write standard output: %s", g_strerror(errno));
    progress_clear();
    int status = team_rank() == 0 ? error_report(error) : EXIT_SUCCESS;
    team_stop();
    return status;
}

bool command_parse(char **words, const Usage *usage, char ***operands, GError **error)
{
    gboolean wants_help = false, wants_progress = isatty(STDERR_FILENO);
    const GOptionEntry common[] = {
        {"progress", 0, 0, G_OPTION_ARG_NONE, &wants_progress,
         "Show progress even if standard error is no terminal", NULL},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, operands, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    g_autofree char *name = g_strconcat(program_name, " ", words[0], NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_help_enabled(context, false); // it would exit with MPI still running
    g_option_context_add_main_entries(context, usage->options, NULL);
    if (usage->more_options)
        g_option_context_add_main_entries(context, usage->more_options, NULL);
    g_option_context_add_main_entries(context, common, NULL);
    g_auto(GStrv) copy = g_strdupv(words);
    if (!g_option_context_parse_strv(context, &copy, error))
        return false;
    if (!*operands)
        *operands = g_new0(char *, 1);
    if (wants_help && team_rank() == 0) {
        g_autofree char *help = g_option_context_get_help(context, true, NULL);
        fputs(help, stdout);
    }
    if (wants_progress && team_rank() == 0)
        progress_enable();
    return !wants_help;
}

bool command_choose(const char *option, const char *word, const char *const *choices, int *choice,
                    GError **error)
{
    for (*choice = 0; choices[*choice]; ++*choice)
        if (!word || g_str_equal(word, choices[*choice]))
            return true;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return fail_usage(error, "--%s takes one of %s; not \"%s\"", option, list, word);
}
