// Reads DFL: programs, files of tokens, and the names of targets.
#pragma once

#include "base/lines.h"
#include "language/tree.h"

// `settings` is NULL, or "NAME=VALUE" for some parameters and then NULL.
Program *dfl_parse(const char *name, const char *text, size_t bytes, const char *const *settings,
                   GError **error);

// A resolved send whose value, fields and multiplicity are constants. It lives for this call.
typedef bool DflSendVisitor(const Send *send, void *context, GError **error);

// Reads `send` statements in constant memory, and closes `lines`. A field that one masks is dropped
// from its node's default distribution, just as for a send in the program.
bool dfl_parse_tokens(Program *program, Lines lines, DflSendVisitor *visit, void *context,
                      GError **error);

bool dfl_parse_target(const Program *program, const char *text, int *node, Entry *entry,
                      GError **error);
