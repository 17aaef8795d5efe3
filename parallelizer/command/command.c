#include "command/command.h"

#include "frontend/frontend.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

G_DEFINE_QUARK(bpar_command_error, command_error)

typedef struct {
    Command *command;
    char **words;
    GError *error;
    int status;
} Run;

static void *run_command(void *data)
{
    Run *run = data;
    run->status = run->command(run->words, &run->error);
    return NULL;
}

static void run_on_deep_stack(Run *run)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, FRONTEND_STACK_BYTES);
    int code = pthread_create(&thread, &attributes, run_command, run);
    if (code == 0)
        pthread_join(thread, NULL);
    else
        g_set_error(&run->error, COMMAND_ERROR, COMMAND_ERROR_REFUSED,
                    "cannot reserve a stack of %d MiB: %s", FRONTEND_STACK_BYTES >> 20,
                    g_strerror(code));
    pthread_attr_destroy(&attributes);
}

int command_main(const char *name, Command *command, char **words)
{
    Run run = {.command = command, .words = words};
    run_on_deep_stack(&run);
    g_autoptr(GError) error = run.error;
    if (!error && fflush(stdout) != 0)
        g_set_error(&error, COMMAND_ERROR, COMMAND_ERROR_REFUSED, "cannot write standard output");
    if (!error)
        return run.status;
    if (error->domain == FRONTEND_ERROR) // these name their own places
        fprintf(stderr, "%s\n", error->message);
    else
        fprintf(stderr, "%s: error: %s\n", name, error->message);
    return g_error_matches(error, COMMAND_ERROR, COMMAND_ERROR_USAGE) ? 2 : EXIT_FAILURE;
}

char *path_between(const char *from, const char *to)
{
    g_auto(GStrv) here = g_strsplit(from, "/", -1), there = g_strsplit(to, "/", -1);
    size_t shared = 0;
    while (here[shared] && there[shared] && g_str_equal(here[shared], there[shared]))
        shared++;
    GString *path = g_string_new("");
    for (char **part = here + shared; *part; part++)
        g_string_append(path, **part ? "../" : "");
    for (char **part = there + shared; *part; part++)
        g_string_append_printf(path, "%s%s", *part, **part ? "/" : "");
    return g_string_free(path, false);
}

char *real_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    char *real = realpath(folder, NULL);
    return real ? real : g_canonicalize_filename(folder, NULL);
}
