#include "emit/wavefront.h"

#include "nest/algebra.h"

// A strip of rows, each of which is `skew` columns behind the last.
typedef struct {
    Nest *nest;
    const Node *rows, *columns;
    Expr *first_row;
} Front;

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

static Node *guard_for(const Front *front, Expr *row, Expr *column)
{
    Unit *unit = front->nest->unit;
    Node *guard = node_new(unit, NODE_IF, front->rows->place);
    guard->value =
        make_and(unit,
                 make_and(unit, make_comparison(unit, OP_LESS, row, front->rows->end),
                          make_comparison(unit, OP_GREATER_EQUAL, column, front->columns->begin)),
                 make_comparison(unit, OP_LESS, column, front->columns->end));
    return guard;
}

// Counters keep the source's types, so that the compiler can tell which subscripts are equal.
static void advance(const Front *front, Expr *begin, Expr *end, bool is_ragged, GPtrArray *out)
{
    Nest *nest = front->nest;
    Unit *unit = nest->unit;
    Expr *row = expr_variable(unit, front->rows->counter);
    Expr *column = expr_variable(unit, front->columns->counter);
    Node *places =
        counted(nest, "front", is_ragged ? type_long(unit) : column->type, begin, end, out);
    Node *lanes = counted(nest, "lane", type_int(unit), make_long(unit, 0),
                          make_long(unit, front->rows->width), places->body);
    lanes->style = is_ragged ? LOOP_PLAIN : LOOP_UNROLLED;
    Expr *lane = expr_variable(unit, lanes->counter);
    Expr *own_row = make_sum(
        unit, is_ragged ? front->first_row : make_cast(unit, row->type, front->first_row), lane);
    Expr *own_column = make_difference(
        unit, expr_variable(unit, places->counter),
        make_product(unit, lane, expr_integer(unit, type_int(unit), front->rows->skew)));
    Node *holder = is_ragged ? guard_for(front, own_row, own_column) : lanes;
    holder->body = nodes_copy(unit, front->columns->body);
    nodes_replace(unit, holder->body, row, make_cast(unit, row->type, own_row));
    nodes_replace(unit, holder->body, column, make_cast(unit, column->type, own_column));
    if (is_ragged)
        g_ptr_array_add(lanes->body, holder);
}

// Between its ragged ends a whole strip needs no tests, and its values can stay in registers.
Node *skew_rows(Nest *nest, const Node *rows)
{
    Unit *unit = nest->unit;
    const Type *wide = type_long(unit);
    const Node *columns = node_inner_loop(rows);
    Node *strips = counted(nest, unit_format(unit, "%s_strip", rows->counter->name), wide,
                           rows->begin, rows->end, NULL);
    strips->stride = rows->width;
    Front front = {nest, rows, columns, expr_variable(unit, strips->counter)};
    int trail = rows->skew * (rows->width - 1);
    Expr *begin = make_cast(unit, wide, columns->begin), *end = make_cast(unit, wide, columns->end);
    Expr *is_whole = make_comparison(unit, OP_LESS_EQUAL,
                                     make_offset(unit, front.first_row, rows->width), rows->end);
    Expr *steady = expr_variable(unit, nest_variable(nest, "steady", wide));
    g_ptr_array_add(
        strips->body,
        node_assign(unit, rows->place, steady,
                    make_choice(unit, is_whole,
                                make_minimum(unit, make_offset(unit, begin, trail), end), end)));
    advance(&front, begin, steady, true, strips->body);
    advance(&front, steady, end, false, strips->body);
    advance(&front, end, make_offset(unit, end, trail), true, strips->body);
    return strips;
}
