#include "emit/jam.h"

#include "emit/strip.h"
#include "nest/algebra.h"

void jam_rows(Nest *nest, const Node *rows, GPtrArray *out)
{
    Unit *unit = nest->unit;
    Node *groups = node_copy(unit, rows), *rest = node_copy(unit, rows);
    groups->style = rest->style = LOOP_PLAIN;
    groups->stride = rows->width;
    groups->end = rest->begin = last_boundary(unit, rows);
    // One row may now write what another has read.
    node_inner_loop(groups)->is_repeatable = false;
    Expr *counter = expr_variable(unit, rows->counter);
    for (int row = 1; row < rows->width; row++) {
        GPtrArray *copy = nodes_copy(unit, node_inner_loop(rows)->body);
        nodes_replace(unit, copy, counter,
                      make_cast(unit, counter->type, make_offset(unit, counter, row)));
        list_append(node_inner_loop(groups)->body, copy);
    }
    g_ptr_array_add(out, groups);
    g_ptr_array_add(out, rest);
}
