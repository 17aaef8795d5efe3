#include "emit/wavefront.h"

#include "nest/algebra.h"

static Node *counted(Nest *nest, const char *name, const Type *type, Expr *begin, Expr *end,
                     GPtrArray *parent)
{
    Node *loop = node_new(nest->unit, NODE_LOOP, nest->stmt->place);
    loop->counter = nest_variable(nest, name, type);
    loop->begin = make_cast(nest->unit, type, begin);
    loop->end = make_cast(nest->unit, type, end);
    if (parent)
        g_ptr_array_add(parent, loop);
    return loop;
}

// The tests for the wavefront's ragged ends are predictable, and cost nothing beside the latency.
Node *skew_rows(Nest *nest, const Node *rows)
{
    Unit *unit = nest->unit;
    const Type *wide = type_long(unit);
    const Node *columns = node_inner_loop(rows);
    Node *strips = counted(nest, unit_format(unit, "%s_strip", rows->counter->name), wide,
                           rows->begin, rows->end, NULL);
    strips->stride = rows->width;
    Expr *last =
        make_offset(unit, make_cast(unit, wide, columns->end), rows->skew * (rows->width - 1));
    Node *fronts = counted(nest, "front", wide, columns->begin, last, strips->body);
    Node *lanes = counted(nest, "lane", type_int(unit), make_long(unit, 0),
                          make_long(unit, rows->width), fronts->body);
    lanes->style = LOOP_UNROLLED;

    Expr *lane = expr_variable(unit, lanes->counter);
    Expr *row = make_sum(unit, expr_variable(unit, strips->counter), lane);
    Expr *column = make_difference(unit, expr_variable(unit, fronts->counter),
                                   make_product(unit, lane, make_long(unit, rows->skew)));
    Node *guard = node_new(unit, NODE_IF, rows->place);
    guard->value =
        make_and(unit,
                 make_and(unit, make_comparison(unit, OP_LESS, row, rows->end),
                          make_comparison(unit, OP_GREATER_EQUAL, column, columns->begin)),
                 make_comparison(unit, OP_LESS, column, columns->end));
    guard->body = nodes_copy(unit, columns->body);
    nodes_replace(unit, guard->body, expr_variable(unit, rows->counter),
                  make_cast(unit, rows->counter->type, row));
    nodes_replace(unit, guard->body, expr_variable(unit, columns->counter),
                  make_cast(unit, columns->counter->type, column));
    g_ptr_array_add(lanes->body, guard);
    return strips;
}
