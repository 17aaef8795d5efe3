// Small structs, such as vectors that functions take and return by value.
#pragma once

#include "nest/tree.h"

// Gives each member of the nest's own structs a variable, which can have vector lanes.
void split_records(Nest *nest);
