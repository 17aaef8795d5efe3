// Changes single words of the user's code.
#pragma once

#include "host/program.h"

// Sends calls of malloc, free, exit and their kin to the runtime, and fills in program->renamed.
// In a file without sites, only the calls that end the process at once need it.
void rename_calls(Program *program, Edits *edits);
// What a call in program->renamed goes to.
const char *runtime_name(const Program *program, const Expr *call);
// Whether the name in a direct call is a word of the main file, and comes from no macro.
bool is_spelled_out(const Source *source, const Expr *call);
// Takes `register` from the variables whose addresses the sites take.
void remove_registers(const Parallelization *parallelization, Edits *edits);
// A site passes on every variable that its loop might read. Gives a value to those that may have
// none yet, since the loop reads them only under a condition.
void preset_locals(const Program *program, const Parallelization *parallelization, Edits *edits);
