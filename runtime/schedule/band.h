// Pivot batches: steps in which each row needs only itself and a few pivot rows, as in shortest
// paths and eliminations.
//
// The pivot rows of a batch make a band. Every rank first runs all the steps on the band, and keeps
// each pivot as its step saw it. The other rows then need no exchange, and each tile of them takes
// all the steps while it is in the cache.
#pragma once

#include "schedule/group.h"
#include "schedule/machine.h"

// Makes a pivot batch of some of the steps first..end, which stand on `template`, if that pays.
// Returns where it ends, which is `first` if there is none.
long bpar_form_band(const bpar_grouping *grouping, const bpar_template *template,
                    const bpar_machine *machine, long first, long end, bpar_beat *beats);

// Whether all iterations along `axis` read the same subscripts through a touch.
bool bpar_reads_pivot(const bpar_chain *chain, const bpar_touch *touch, int axis);
