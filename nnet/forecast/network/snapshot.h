// A state as bytes that depend on neither the ranks nor the padding. In order:
//
//   header    four little-endian 64-bit words: version, the design's hash, is_delay_line, tick
//   spikes    [layer][age][neuron]: 1 if it fired `age` ticks before the last, and else 0
//   counters  [layer][target][source], as signed bytes. A delay line has only layer 0, and only
//             the targets that are channels' neurons.
#pragma once

#include "forecast/network/state.h"

enum { RNN_SNAPSHOT_HEADER_BYTES = 32 };

// Both are collective, and have their bytes on rank 0 alone.
GBytes *rnn_snapshot_save(const RnnPlan *plan, const RnnState *state, uint64_t design_hash);
// On failure the state is as it was.
bool rnn_snapshot_restore(const RnnPlan *plan, RnnState *state, uint64_t design_hash, GBytes *saved,
                          GError **error);
