// Networks that rank 0 drives and all ranks run. Only rank 0 sees the series, so no other can
// disagree with it about what comes next. A delay line on a device stays on rank 0.
#pragma once

#include <bpar/rnn.h>

// What the other ranks do, until rank 0 calls crew_dismiss.
void crew_serve(void);
void crew_dismiss(void);

typedef struct CrewNetwork CrewNetwork;

// For rank 0 alone, and otherwise as in <bpar/rnn.h>.
CrewNetwork *crew_new(const bpar_rnn_design *design, GError **error);
void crew_free(CrewNetwork *network);
bool crew_run(CrewNetwork *network, const bpar_rnn_ticks *ticks, bool learns, GError **error);
GBytes *crew_save(CrewNetwork *network, GError **error);
bool crew_restore(CrewNetwork *network, GBytes *saved, GError **error);
