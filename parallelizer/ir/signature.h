// What a function's parameters say of its work.
#pragma once

#include "ir/ir.h"

// It takes a struct with pointers, or one that is not known, and nothing that leads to numbers, as
// the functions of an interpreter or a parser do.
bool takes_only_handles(const Function *function);
// It takes any struct, and nothing that leads to numbers.
bool takes_only_structs(const Function *function);
// As takes_only_handles, for a call's arguments.
bool passes_only_handles(const Expr *call);
