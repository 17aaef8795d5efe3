// Calls between translated files. A *sibling* is a function that another of the user's files
// defines. A file *offers* each function that acquires for itself under a second name; a caller
// that finds this name linked leaves data where it is, and otherwise treats the call as foreign.
#pragma once

#include "host/program.h"

// Whether the file may call, or be called by, another translated one.
bool has_siblings(const Unit *unit);
// Whether the call is of a sibling, and may well stand for work on whole arrays.
bool is_worth_asking(const Function *caller, const Expr *call);
// Whether such a call, outside any loop, is too weak a sign of that to make its caller active.
bool is_incidental(const Function *caller, const Expr *call);
// Decides which functions are offered, and how those that are not active acquire. It makes
// summaries, which need program->renamed.
void choose_offers(Program *program);
// The test that all siblings among the calls (Expr) are offered, or NULL if there is none.
const char *offer_test(const Program *program, const GPtrArray *calls);
// For the top of the output, and for its end.
const char *sibling_declarations(const Program *program);
const char *offer_definitions(const Program *program);
