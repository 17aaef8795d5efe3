// A command line in the manner of cc.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *word;
    const char *value; // the next word, if the option takes it
    bool is_file;
    bool is_c_source;
} Argument;

// Replaces each @file with the words in it. Its path starts at `folder`, or here if that is NULL.
GStrv arguments_expand(char **words, const char *folder);
// An array of Argument, which points into `words`.
GArray *arguments_parse(char **words, GError **error);
// The same for a command that has options of its own, `valued`, that take the next word.
GArray *arguments_parse_with(char **words, const char *const *valued, GError **error);
// The value of an option such as -o, whether joined to it or not; NULL for any other argument.
const char *argument_value(const Argument *argument, const char *option);
bool arguments_contain(const GArray *arguments, const char *word);
// The options that change how a source file reads, each as one word that libclang accepts.
GStrv arguments_for_reading(const GArray *arguments);

#define FOR_EACH_ARGUMENT(argument, arguments)                                                     \
    for (const Argument *(argument) = (const void *)(arguments)->data;                             \
         (argument) &&                                                                             \
         (argument) < (const Argument *)(const void *)(arguments)->data + (arguments)->len;        \
         (argument)++)
