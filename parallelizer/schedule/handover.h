// Cuts a loop whose iterations are tied only by its last statements, or only by its first, where
// those share numbers with the free ones. Each iteration hands its numbers over in a spare array.
#pragma once

#include "schedule/step.h"

typedef struct {
    Node *free, *tied; // new loops
    bool is_tied_first;
    GPtrArray *spares; // Capture: the arrays, which the nest has gained
} Handover;

// Returns false, with the nest unchanged, if there is no such cut or the free part does little.
bool find_handover(Step *step, Handover *handover);
// One or the other must follow.
void keep_handover(Analysis *analysis, const Handover *handover);
void drop_handover(Analysis *analysis, const Handover *handover);
