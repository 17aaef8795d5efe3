// What a launch does besides under --verify: it names all that it writes.
#pragma once

#include "emit/inlets.h"

// Declares what the call needs, and returns the call that submits bpar_this.
const char *write_verified_submission(const Launch *launch);
// Precedes the stores of the nest's scalar results.
void write_verified_scalars(const Launch *launch);
