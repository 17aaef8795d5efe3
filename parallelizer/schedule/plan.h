// Decides how a whole nest runs: as which steps, in which order.
#pragma once

#include "schedule/step.h"

typedef struct {
    Nest *nest;
    Analysis *analysis;
    GPtrArray *live;  // Variable: those whose values are needed after the body
    GPtrArray *steps; // Step
    // A loop that must be lowered without counting for the nest to have a plan, or NULL.
    Stmt *doubtful_loop;
} Plan;

// The nest has no obstacle yet. If it has none afterwards either, the plan has steps.
Plan *plan_new(Nest *nest, isl_ctx *isl);
void plan_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

// Whether ranks share any of its work.
bool plan_is_shared(const Plan *plan);
