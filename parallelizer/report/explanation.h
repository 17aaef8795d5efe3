// What --explain prints.
#pragma once

#include "parallelize.h"

#include <json-glib/json-glib.h>

// The word for a kind, in JSON and on the page.
const char *remark_kind_name(RemarkKind kind);

// As a compiler's remarks, on standard output.
void print_explanation(const Parallelization *parallelization);

// As JSON: each file adds its nests to one list.
void add_explanation(JsonArray *nests, const Parallelization *parallelization);
GString *explanation_text(JsonArray *nests);
