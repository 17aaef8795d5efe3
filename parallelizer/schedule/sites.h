// Walks each function from the outside in. A loop that ranks can share becomes a site; otherwise
// the loops inside it are tried. Serial work among shared loops becomes a site too where it can,
// since a kernel runs where its data is, while serial code has all that it might touch brought
// home.
#pragma once

#include "schedule/plan.h"

// A statement that has been analysed.
typedef struct {
    Function *function;
    Stmt *stmt;
    Plan *plan;        // NULL if it has none
    Obstacle obstacle; // why it is not shared
    bool is_site;
} Candidate;

// Candidate: every loop outside the shared ones, those themselves, and the single statements that
// are sites. The list is in source order, and frees them.
GPtrArray *find_sites(Unit *unit, isl_ctx *isl);
