// Changes single words of the user's code.
#pragma once

#include "host/program.h"

// Sends calls of malloc, free, exit and their kin to the runtime, and fills in program->renamed.
// In a file without sites, only the calls that end the process at once need it.
void rename_calls(Program *program, Edits *edits);
// Takes `register` from the variables whose addresses the sites take.
void remove_registers(const Parallelization *parallelization, Edits *edits);
