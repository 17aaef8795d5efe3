// Peels the first and last iterations off an innermost loop whose boundary cases, such as clamped
// or periodic subscripts, would keep the rest from being vectorised.
#pragma once

#include "schedule/step.h"

// New trees (Node) for the start, the simplified interior and the end; NULL if nothing simplifies.
GPtrArray *peel_boundaries(const Step *step, const Node *loop);
// The same for a loop that slides an inner one along, as a filter does. Its margins are as wide as
// that window.
GPtrArray *peel_window(const Step *step, const Node *loop);
