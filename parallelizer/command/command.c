#include "command/command.h"

#include "frontend/frontend.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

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
        fail(&run->error, "cannot reserve a stack of %d MiB: %s", FRONTEND_STACK_BYTES >> 20,
             g_strerror(code));
    pthread_attr_destroy(&attributes);
}

int command_report(const GError *error)
{
    if (!error || error->domain != FRONTEND_ERROR)
        return error_report(error);
    fprintf(stderr, "%s\n", error->message); // a compiler's diagnostics, which name their places
    return EXIT_FAILURE;
}

int command_main(const char *name, Command *command, char **words)
{
    program_invocation_short_name = (char *)name; // it may be called through a link, as cc
    Run run = {.command = command, .words = words};
    run_on_deep_stack(&run);
    g_autoptr(GError) error = run.error;
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        fail(&error, "cannot write standard output");
    return error ? command_report(error) : run.status;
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

char *real_path_of(const char *folder, const char *path)
{
    g_autofree char *whole =
        g_build_filename(!folder || g_path_is_absolute(path) ? "" : folder, path, NULL);
    char *real = realpath(whole, NULL);
    if (real)
        return real;
    g_autofree char *parent = g_path_get_dirname(whole), *name = g_path_get_basename(whole);
    g_autofree char *real_parent = g_str_equal(parent, whole) ? NULL : real_path_of(NULL, parent);
    return g_canonicalize_filename(name, real_parent);
}

char *real_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return real_path_of(NULL, folder);
}
