#include "command/command.h"

#include "common/progress.h"
#include "engine/team.h"

#include <stdio.h>
#include <unistd.h>

bool command_parse(char **words, const Usage *usage, char ***operands, GError **error)
{
    gboolean wants_help = false, wants_progress = isatty(STDERR_FILENO);
    const GOptionEntry common[] = {
        {"progress", 0, 0, G_OPTION_ARG_NONE, &wants_progress,
         "Show progress even if standard error is no terminal", NULL},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, operands, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    g_autofree char *name = g_strconcat("bpar-nnet ", words[0], NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_help_enabled(context, false); // it would exit with MPI still running
    g_option_context_add_main_entries(context, usage->options, NULL);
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
