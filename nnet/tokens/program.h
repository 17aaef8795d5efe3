// The DFL program that runs any network. Its shape and weights are all in the tokens; only the
// activations are in the text.
//
//     Multiply   weight   {[0], source, core, [target], [target's core]}  <<inf>>
//                signal   {sample, source, core, 0, 0}                    <<fan-out>>
//     Activate   a finalizer, with the bias:
//                {sample, neuron, core, [fan-out], [kind], [is reported]} <<fan-in>>
//     the host   {sample, neuron}, for the neurons that are reported
//
// A product is made on its source's core, and summed on its target's.
#pragma once

#include "model/network.h"

enum { MOST_TOKEN_SAMPLES = 1 << 16 };

// Stores each layer's kind of activation in `kinds`. The caller frees the text.
char *program_text(const Network *network, int *kinds);
