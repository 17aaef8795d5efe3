// Puts launches, acquires and brackets into the functions of a file that has sites.
#pragma once

#include "host/program.h"

void instrument(Program *program, Edits *edits);
