// What bpar and bparcc share as processes.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define COMMAND_ERROR (command_error_quark())
GQuark command_error_quark(void);
typedef enum { COMMAND_ERROR_USAGE, COMMAND_ERROR_REFUSED } CommandError;

// Returns an exit status. `words` are the arguments after the program's name.
typedef int Command(char **words, GError **error);

// Runs the command on a stack that is deep enough for any tree, and reports its error.
int command_main(const char *name, Command *command, char **words);
// The path from one absolute folder to another, with its last slash; "" if they are the same.
char *path_between(const char *from, const char *to);
// The absolute folder that holds the file, without symbolic links if it exists.
char *real_folder_of(const char *path);
