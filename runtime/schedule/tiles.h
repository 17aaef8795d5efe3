// The shapes of cache tiles.
#pragma once

#include "schedule/group.h"
#include "schedule/machine.h"

// Along each dimension of a template. A width of 0 means no cut, and then any skew will do.
typedef struct {
    long width[BPAR_TEMPLATE_DIMS];
    long most_lag[BPAR_TEMPLATE_DIMS]; // beyond it, a tile's data no longer fits the cache
    long lag_unit[BPAR_TEMPLATE_DIMS]; // lags are multiples of it, which keeps vectors aligned
} bpar_tiling;

bpar_tiling bpar_tiling_for(const bpar_chain *chain, const bpar_group *group,
                            const bpar_template *template, const bpar_machine *machine);

// The number of tiles along axis 1 of a pipeline that `ranks` ranks run.
long bpar_pipeline_tiles(const bpar_pattern *pattern, int ranks, const bpar_machine *machine);
// Whether it has enough of them to keep all ranks at work for most of the time.
bool bpar_pipeline_fills(const bpar_pattern *pattern, const bpar_machine *machine);

// A step whose data outgrows the cache finds some of it there if it starts where the last step
// ended. Returns the width along axis 0 of slices that can run backwards, or 0 if that gains
// nothing.
long bpar_slice_width(const bpar_chain *chain, const bpar_pattern *pattern,
                      const bpar_machine *machine);
