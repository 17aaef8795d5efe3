#include "command/command.h"
#include "common/progress.h"
#include "engine/team.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name, *summary;
    Command *run;
} commands[] = {
    {"map", "place a network's neurons on parts, and report how good that is", map_command},
    {"infer", "run a network on rows of inputs, alone or under mpirun", infer_command},
};

static void print_overview(void)
{
    puts("Usage: bpar-nnet COMMAND [OPTION...]\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  %-10s%s\n", commands[i].name, commands[i].summary);
    puts("\nbpar-nnet COMMAND --help lists a command's options.");
}

static bool run(char **words, GError **error)
{
    const char *name = words[0] ? words[0] : "";
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i].name))
            return commands[i].run(words, error);
    bool wants_version = g_str_equal(name, "--version");
    if (!wants_version && !g_str_equal(name, "--help") && !g_str_equal(name, "-h"))
        return fail_usage(error, "%s%s; bpar-nnet --help lists them",
                          *name ? name : "no command is given", *name ? " is not a command" : "");
    if (team_rank() == 0 && wants_version)
        puts("bpar-nnet " BPAR_VERSION);
    else if (team_rank() == 0)
        print_overview();
    return true;
}

int main(G_GNUC_UNUSED int count, char **words)
{
    g_autoptr(GError) error = NULL;
    team_start();
    if (run(words + 1, &error) && (fflush(stdout) != 0 || ferror(stdout)))
        fail(&error, "cannot write standard output: %s", g_strerror(errno));
    progress_clear();
    int status = team_rank() == 0 ? error_report(error) : EXIT_SUCCESS;
    team_stop();
    return status;
}
