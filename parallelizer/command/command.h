// What bpar and bparcc share as processes.
#pragma once

#include "common/error.h"

// Returns an exit status. `words` are the arguments after the program's name.
typedef int Command(char **words, GError **error);

// Runs the command on a stack that is deep enough for any tree, and reports its error.
int command_main(const char *name, Command *command, char **words);
// Prints an error, if there is one, and returns the exit status for it.
int command_report(const GError *error);
// The path from one absolute folder to another, with its last slash; "" if they are the same.
char *path_between(const char *from, const char *to);
// An absolute path without symbolic links, to a file that need not exist. A relative one starts at
// `folder`, or here if that is NULL.
char *real_path_of(const char *folder, const char *path);
// The same for the folder that holds the file.
char *real_folder_of(const char *path);
