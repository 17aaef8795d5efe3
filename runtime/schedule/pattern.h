// The parts of a chain, from what a launch describes. Nothing here looks at memory.
#pragma once

#include "schedule/chain.h"

// It has no touches yet. `number` is the kernel's.
bpar_pattern bpar_pattern_for(const bpar_step *step, const bpar_nest *nest, int number);
// The kernel's own iterations for a block of the pattern's domain.
bpar_block bpar_kernel_block(const bpar_pattern *pattern, const bpar_box *block);
// Takes from a block the part, at most so wide along axis 0, that comes first in the source's
// order.
bpar_box bpar_take_first(const bpar_pattern *pattern, bpar_box *rest, long width);
// Whether it is small enough for arithmetic on its iterations not to overflow.
bool bpar_domain_countable(const bpar_box *domain);

// The view of dimensions `from` on of an array, at a base.
bpar_view bpar_array_view(const bpar_array *array, int from, long base);

// Fills in a touch's zeroed span from an access's, with min and max narrowed to the domain's range.
void bpar_copy_span(bpar_span *to, const bpar_span *span, const bpar_pattern *pattern);
// Makes each open end of an inner dimension the end of the row. False if one is not near.
bool bpar_close_rows(const bpar_array *array, bpar_span *spans);
bool bpar_span_bounded(const bpar_span *span);
// Whether it stays as close to the base as a real footprint does.
bool bpar_span_near(const bpar_span *span, long stride);
bool bpar_spans_empty(const bpar_span *spans, int dims);
