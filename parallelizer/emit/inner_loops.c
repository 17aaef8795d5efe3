#include "emit/inner_loops.h"

#include "emit/masks.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/propagate.h"
#include "schedule/lockstep.h"

typedef struct {
    const Strip *strip;
    const GPtrArray *inner; // the loop, as a list
} Hoisting;

static bool is_repeated_load(const Expr *expr, const void *data)
{
    const Hoisting *hoisting = data;
    return is_reference(expr) && type_is_arithmetic(expr->type) && expr_loads(expr) &&
           !expr->is_bit_field && expr_mentions(expr, hoisting->strip->loop->counter) &&
           is_invariant(expr, hoisting->inner) && !expr_any(expr, is_stored_by, hoisting->inner);
}

static Node *if_it_runs(Unit *unit, const Node *loop)
{
    Node *guard = in_lockstep(node_new(unit, NODE_IF, loop->place));
    guard->value = make_comparison(unit, OP_LESS, loop->begin, loop->end);
    return guard;
}

// Only what the first iteration surely reads may be read early.
static Node *hoist_loads(Strip *strip, Node *inner)
{
    Unit *unit = strip->unit;
    GPtrArray *loads = unit_list(unit);
    FOR_EACH (Node, node, inner->body)
        if (node->value && !nodes_escape(inner->body))
            find_sure(node->value, is_repeated_load, &(Hoisting){strip, list_of(unit, inner)},
                      loads);
    if (inner->total)
        g_ptr_array_add(loads, inner->total);
    if (!loads->len)
        return inner;
    Node *guard = if_it_runs(unit, inner), *store = NULL;
    FOR_EACH (Expr, load, loads) {
        Expr *held =
            new_private(strip, load->kind == EXPR_MEMBER ? load->text : "held", load->type);
        g_ptr_array_add(guard->body, node_assign(unit, inner->place, held, load));
        nodes_replace(unit, inner->body, load, held);
        if (load == inner->total)
            store = node_assign(unit, inner->place, load, held);
    }
    g_ptr_array_add(guard->body, inner);
    if (store)
        g_ptr_array_add(guard->body, store);
    return guard;
}

// Appends the part of the loop that every lane has, and the rest, which the lanes run in turn.
static void split_prefix(Strip *strip, Node *inner, GPtrArray *out)
{
    Unit *unit = strip->unit;
    Node *prefix = node_copy(unit, inner);
    prefix->style = LOOP_LOCKSTEP;
    prefix->end =
        expr_replace(unit, inner->end, expr_variable(unit, strip->loop->counter), strip->first);
    g_ptr_array_add(out, hoist_loads(strip, prefix));
    inner->style = LOOP_PLAIN;
    inner->begin = make_maximum(unit, inner->begin, prefix->end);
    g_ptr_array_add(out, inner);
    strip->is_ordered = true;
}

// Appends what finds the least or the greatest of the lanes' bounds, and returns its variable.
static Expr *common_bound(Strip *strip, const Node *inner, bool is_end, GPtrArray *out)
{
    Unit *unit = strip->unit;
    const Type *type = inner->counter->type;
    Expr *common = new_common(strip, is_end ? "common_end" : "common_begin", type);
    Expr *weakest = expr_integer(unit, type, is_end ? type_highest(type) : -type_highest(type));
    Expr *tighter =
        is_end ? make_minimum(unit, common, inner->end) : make_maximum(unit, common, inner->begin);
    g_ptr_array_add(out, in_lockstep(node_assign(unit, inner->place, common, weakest)));
    Expr *in_range =
        is_end ? make_maximum(unit, common, inner->begin) : make_minimum(unit, common, inner->end);
    g_ptr_array_add(out, node_assign(unit, inner->place, common, tighter));
    g_ptr_array_add(out, in_lockstep(node_assign(unit, inner->place, common, in_range)));
    return common;
}

// Appends the range that all lanes share, and each lane's own rest before or after it.
static void split_ragged(Strip *strip, Node *inner, GPtrArray *out)
{
    Unit *unit = strip->unit;
    bool end_moves = expr_any(inner->end, is_own, strip);
    Expr *common = common_bound(strip, inner, end_moves, out);
    Node *shared = in_lockstep(node_copy(unit, inner));
    inner->style = LOOP_PLAIN;
    *(end_moves ? &shared->end : &shared->begin) = common;
    *(end_moves ? &inner->begin : &inner->end) = common;
    g_ptr_array_add(out, end_moves ? hoist_loads(strip, shared) : inner);
    g_ptr_array_add(out, end_moves ? inner : hoist_loads(strip, shared));
}

typedef struct {
    const Variable *counters[2];
} Diagonal;

static bool counts_as(Expr *expr, const Variable *counter)
{
    while (expr->kind == EXPR_CAST && type_is_integer(expr->type) &&
           expr->type->size >= counter->type->size)
        expr = expr->operands[0];
    return is_variable(expr, counter);
}

static bool tests_diagonal(const Expr *expr, const void *data)
{
    const Variable *const *counters = ((const Diagonal *)data)->counters;
    if (!is_comparison(expr) || (expr->op != OP_EQUAL && expr->op != OP_NOT_EQUAL))
        return false;
    int side = counts_as(expr->operands[1], counters[0]);
    return counts_as(expr->operands[side], counters[0]) &&
           counts_as(expr->operands[1 - side], counters[1]);
}

// In all pairs but i == j, the strip meets the diagonal only while j runs through its own lanes.
// Appends the loop before, during and after that, and returns whether it has such a test.
static bool split_diagonal(Strip *strip, const Node *inner, GPtrArray *out)
{
    Unit *unit = strip->unit;
    GPtrArray *tests = nodes_collect(unit, inner->body, tests_diagonal,
                                     &(Diagonal){{strip->loop->counter, inner->counter}});
    if (!tests->len || nodes_have_loop(inner->body))
        return false;
    Expr *cuts[] = {strip->first, make_sum(unit, strip->first, strip->count)};
    for (int k = 0; k < 3; k++) {
        Node *piece = node_copy(unit, inner);
        piece->begin = k > 0 ? make_maximum(unit, inner->begin, cuts[k - 1]) : inner->begin;
        piece->end = k < 2 ? make_minimum(unit, inner->end, cuts[k]) : inner->end;
        FOR_EACH (Expr, test, tests)
            if (k != 1)
                nodes_replace(unit, piece->body, test,
                              expr_integer(unit, test->type, test->op == OP_NOT_EQUAL));
        take_constant_branches(unit, piece->body);
        g_ptr_array_add(out, hoist_loads(strip, piece));
    }
    return true;
}

typedef struct {
    Expr *space;      // where the copies start
    Expr *bytes;      // that they take so far
    GPtrArray *nodes; // Node: those that make them
} Packing;

// Lanes' elements for one iteration lie side by side, and iterations one after another.
static void pack_elements(Strip *strip, const Node *parent, Node *inner, Packing *packing)
{
    Unit *unit = strip->unit;
    Expr *width = make_long(unit, strip->loop->width);
    Expr *trips =
        make_maximum(unit, make_difference(unit, inner->end, inner->begin), make_long(unit, 0));
    Expr *row = make_product(
        unit, make_difference(unit, expr_variable(unit, inner->counter), inner->begin), width);
    Node *copying = in_lockstep(node_with_body(unit, inner, unit_list(unit)));
    GPtrArray *elements = reread_elements(unit, strip->loop, parent, inner);
    FOR_EACH (Expr, load, elements) {
        const Type *type = type_pointer(unit, load->type);
        Expr *copies = new_common(strip, unit_format(unit, "%s_packed", root_of(load)->name), type);
        Expr *start =
            expr_binary(unit, packing->space->type, OP_ADD, packing->space, packing->bytes);
        Expr *copy =
            make_index(unit, copies, make_sum(unit, row, expr_variable(unit, strip->lane)));
        g_ptr_array_add(packing->nodes, in_lockstep(node_assign(unit, inner->place, copies,
                                                                expr_cast(unit, type, start))));
        packing->bytes =
            make_sum(unit, packing->bytes,
                     make_product(unit, trips,
                                  make_product(unit, width, make_long(unit, load->type->size))));
        g_ptr_array_add(copying->body, node_assign(unit, inner->place, copy, load));
        nodes_replace(unit, inner->body, load, copy);
    }
    g_ptr_array_add(packing->nodes, copying);
    in_lockstep(inner);
}

// Appends what makes the copies that the loops directly inside the parent read.
static void pack_for(Strip *strip, const Node *parent, GPtrArray *out)
{
    Unit *unit = strip->unit;
    const Type *pointer = type_pointer(unit, type_integer(unit, 1, false));
    Packing packing = {new_common(strip, "space", pointer), make_long(unit, 0), unit_list(unit)};
    FOR_EACH (Node, inner, parent->body)
        if (inner->style == LOOP_PACKED)
            pack_elements(strip, parent, inner, &packing);
    if (!packing.nodes->len)
        return;
    Node *guard = if_it_runs(unit, parent);
    g_ptr_array_add(
        out, in_lockstep(node_assign(unit, parent->place, packing.space,
                                     make_call(unit, "bpar_scratch", pointer, &packing.bytes, 1))));
    FOR_EACH (Node, node, packing.nodes)
        g_ptr_array_add(node->kind == NODE_LOOP ? guard->body : out, node);
    g_ptr_array_add(out, guard);
}

static void prepare_node(Strip *strip, Node *node, GPtrArray *out)
{
    if (node->style == LOOP_RAGGED) {
        split_ragged(strip, node, out);
    } else if (node->style == LOOP_PREFIX) {
        split_prefix(strip, node, out);
    } else if (node->style != LOOP_LOCKSTEP) {
        g_ptr_array_add(out, node);
    } else if (node->kind == NODE_SCOPE) {
        mask_scope(strip->nest, strip->loop->body, node, strip->private, out);
    } else if (node->kind != NODE_LOOP || !split_diagonal(strip, node, out)) {
        pack_for(strip, node, out);
        prepare_inner_loops(strip, node->body);
        prepare_inner_loops(strip, node->otherwise);
        g_ptr_array_add(out, node->kind == NODE_LOOP ? hoist_loads(strip, node) : node);
    }
}

void prepare_inner_loops(Strip *strip, GPtrArray *nodes)
{
    GPtrArray *prepared = unit_list(strip->unit);
    FOR_EACH (Node, node, nodes)
        prepare_node(strip, node, prepared);
    if (nodes)
        list_replace(nodes, prepared);
}
