// What a block of iterations touches: as subscripts, as bytes, and as boxes of an allocation.
#pragma once

#include "schedule/chain.h"

// The subscripts of one span. `tables` is what its `via` refers to.
bpar_bounds bpar_span_range(const bpar_span *span, const bpar_bounds *tables,
                            const bpar_box *block);
// Those of `dims` spans. The box may be empty.
bpar_box bpar_spans_range(const bpar_span *spans, int dims, const bpar_bounds *tables,
                          const bpar_box *block);
bpar_box bpar_touch_range(const bpar_chain *chain, const bpar_touch *touch, const bpar_box *block);
// The subscripts of the whole step, for which no arithmetic is needed.
bpar_box bpar_touch_extent(const bpar_touch *touch, int dims);

// The subscripts are not empty.
bpar_strided bpar_view_bytes(const bpar_view *view, const bpar_box *subscripts);
double bpar_view_volume(const bpar_view *view, const bpar_box *subscripts);
// Replaces `boxes`. Returns false if they hold more than the elements.
bool bpar_view_boxes(const bpar_view *view, const bpar_shape *shape, const bpar_box *subscripts,
                     bpar_box_vector *boxes);
// Whether distinct subscripts within the box are distinct boxes of the shape.
bool bpar_view_regular(const bpar_view *view, const bpar_shape *shape, const bpar_box *subscripts);

// The value for a pattern's `cuttable`. `shapes` is by slot.
unsigned bpar_cuttable_axes(const bpar_chain *chain, const bpar_pattern *pattern,
                            const bpar_shape *const *shapes);
