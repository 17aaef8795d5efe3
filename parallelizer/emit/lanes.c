#include "emit/lanes.h"

#include "emit/branches.h"
#include "emit/inner_loops.h"
#include "emit/jam.h"
#include "emit/strip.h"
#include "emit/wavefront.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/generators.h"
#include "schedule/traits.h"

static bool does_work(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->kind != NODE_DECLARE;
}

static void end_segment(Strip *strip, GPtrArray *plain, GPtrArray *out)
{
    if (nodes_any(plain, does_work, NULL)) {
        Node *segment = node_new(strip->unit, NODE_LOOP, strip->loop->place);
        segment->counter = strip->lane;
        segment->begin = expr_integer(strip->unit, type_int(strip->unit), 0);
        segment->end = strip->count;
        list_append(segment->body, plain);
        g_ptr_array_add(strip->segments, segment);
        g_ptr_array_add(out, segment);
    }
    g_ptr_array_set_size(plain, 0);
}

// Random numbers are looked up one by one, in the order of their sequence. What follows need not
// be.
static void end_segments(Strip *strip, GPtrArray *plain, GPtrArray *out)
{
    GPtrArray *start = unit_list(strip->unit);
    while (nodes_any_expr(plain, is_lookup, NULL))
        g_ptr_array_add(start, g_ptr_array_steal_index(plain, 0));
    end_segment(strip, start, out);
    end_segment(strip, plain, out);
}

static GPtrArray *spread(Strip *strip, const GPtrArray *nodes)
{
    if (!nodes)
        return NULL;
    Unit *unit = strip->unit;
    GPtrArray *out = unit_list(unit), *plain = unit_list(unit);
    FOR_EACH (Node, node, nodes) {
        if (node->style != LOOP_LOCKSTEP) {
            g_ptr_array_add(plain, node);
            continue;
        }
        end_segments(strip, plain, out);
        node->body = spread(strip, node->body);
        node->otherwise = spread(strip, node->otherwise);
        g_ptr_array_add(out, node);
    }
    end_segments(strip, plain, out);
    return out;
}

// A variable that passes from one segment to another needs an element for each lane.
static void expand_variables(Strip *strip, GPtrArray *body)
{
    FOR_EACH (Variable, variable, strip->private) {
        bool passes = false;
        FOR_EACH (Node, segment, strip->segments)
            passes |= nodes_use(segment->body, variable);
        if (passes)
            nodes_replace(
                strip->unit, body, expr_variable(strip->unit, variable),
                own_element(strip, new_lane_array(strip, variable->name, variable->type)));
    }
}

static bool is_lane_array(const Strip *strip, const Variable *variable)
{
    FOR_EACH (Node, declaration, strip->arrays)
        if (declaration->target->variable == variable)
            return true;
    return false;
}

static LoopStyle segment_style(const Strip *strip, const Node *segment)
{
    if (nodes_have_loop(segment->body) || nodes_any_expr(segment->body, is_lookup, NULL))
        return LOOP_PLAIN;
    if (strip->loop->style != LOOP_LANES)
        return LOOP_UNROLLED;
    FOR_EACH (Variable, variable, strip->nest->variables)
        if (nodes_write(segment->body, variable) && !is_lane_array(strip, variable) &&
            (!type_is_arithmetic(variable->type) ||
             (!type_is_integer(variable->type) && loop_carries(segment, variable))))
            return LOOP_PLAIN;
    return LOOP_VECTOR;
}

// Each lane draws all of its numbers first, so that the strip goes through the sequence once.
static void draw_first(Strip *strip, GPtrArray *nodes)
{
    Unit *unit = strip->unit;
    GPtrArray *lookups = unit_list(unit), *draws = unit_list(unit);
    FOR_EACH (Node, node, nodes)
        if (node->value)
            find_sure(node->value, is_lookup, NULL, lookups);
    if (lookups->len < 2)
        return;
    FOR_EACH (Expr, lookup, lookups) {
        if (!is_invariant(lookup, nodes))
            continue;
        Expr *drawn = new_private(strip, "drawn", lookup->type);
        nodes_replace(unit, nodes, lookup, drawn);
        g_ptr_array_add(draws, node_assign(unit, strip->loop->place, drawn, lookup));
    }
    list_append(draws, nodes);
    list_replace(nodes, draws);
}

static GPtrArray *strip_body(Strip *strip)
{
    Unit *unit = strip->unit;
    GPtrArray *ordered = unit_list(unit), *nodes = strip->loop->body;
    guint in_order = strip->loop->free_start ? nodes->len - strip->loop->free_start : 0;
    draw_first(strip, nodes);
    // Masks must keep what the ordered nodes read, so these are taken off only afterwards.
    prepare_inner_loops(strip, nodes);
    while (ordered->len < in_order)
        g_ptr_array_insert(ordered, 0, g_ptr_array_steal_index(nodes, nodes->len - 1));
    if (strip->loop->style == LOOP_LANES && !strip->is_ordered)
        open_branches(strip, strip->loop->body);
    GPtrArray *body = spread(strip, strip->loop->body);
    guint free_segments = strip->segments->len;
    end_segment(strip, ordered, body);
    expand_variables(strip, body);
    Variable *counter = strip->loop->counter;
    nodes_replace(unit, body, expr_variable(unit, counter),
                  make_sum(unit, strip->first, expr_variable(unit, strip->lane)));
    g_ptr_array_set_size(strip->segments, (int)free_segments);
    FOR_EACH (Node, segment, strip->segments)
        segment->style = segment_style(strip, segment);
    list_append(strip->arrays, body);
    return strip->arrays;
}

// The loop over strips that a loop becomes. With `is_full` they all have its width.
static Node *strips_of(Nest *nest, const Node *original, const GPtrArray *private, bool is_full)
{
    Unit *unit = nest->unit;
    Node *loop = node_copy(unit, original), *strips = node_new(unit, NODE_LOOP, loop->place);
    const char *name = loop->counter->name;
    strips->counter = nest_variable(nest, unit_format(unit, "%s_strip", name), type_long(unit));
    strips->stride = loop->width;
    strips->begin = make_cast(unit, type_long(unit), loop->begin);
    strips->end = make_offset(unit, make_cast(unit, type_long(unit), loop->end),
                              is_full ? 1 - loop->width : 0);
    Strip strip = {nest,
                   unit,
                   loop,
                   unit_list(unit),
                   unit_list(unit),
                   unit_list(unit),
                   nest_variable(nest, "lane", type_int(unit)),
                   .count = expr_integer(unit, type_int(unit), loop->width)};
    list_append(strip.private, private);
    Expr *start = expr_variable(unit, strips->counter);
    strip.first = new_common(&strip, unit_format(unit, "%s_first", name), loop->counter->type);
    g_ptr_array_add(strips->body, node_assign(unit, loop->place, strip.first,
                                              make_cast(unit, strip.first->type, start)));
    if (!is_full) {
        Expr *remaining = make_minimum(unit, make_difference(unit, loop->end, start), strip.count);
        strip.count = new_common(&strip, "lanes", type_int(unit));
        g_ptr_array_add(strips->body, node_assign(unit, loop->place, strip.count,
                                                  make_cast(unit, type_int(unit), remaining)));
    }
    list_append(strips->body, strip_body(&strip));
    return strips;
}

// With a constant count the lanes' variables can stay in registers through an inner loop. The
// iterations left over then need a strip, or a plain loop, of their own.
static void spread_loop(Nest *nest, const Node *loop, const GPtrArray *private, GPtrArray *out)
{
    bool is_full = loop->width <= COMPUTING_LANES && nodes_have_loop(loop->body);
    g_ptr_array_add(out, strips_of(nest, loop, private, is_full));
    if (!is_full)
        return;
    Node *rest = node_copy(nest->unit, loop);
    rest->begin = last_boundary(nest->unit, loop);
    g_ptr_array_add(out, loop->style == LOOP_LANES ? strips_of(nest, rest, private, false) : rest);
}

static GPtrArray *private_variables(Nest *nest, const GPtrArray *root, const Node *loop,
                                    const GPtrArray *kept)
{
    GPtrArray *private = unit_list(nest->unit);
    FOR_EACH (Variable, variable, nest->variables)
        if (nodes_assign(loop->body, variable) &&
            !outlives_iteration(root, loop, variable, list_has(kept, variable)))
            g_ptr_array_add(private, variable);
    return private;
}

static void spread_within(Nest *nest, const GPtrArray *root, GPtrArray *nodes,
                          const GPtrArray *kept)
{
    GPtrArray *out = unit_list(nest->unit);
    FOR_EACH (Node, node, nodes) {
        if (node->style == LOOP_WAVEFRONT) {
            g_ptr_array_add(out, skew_rows(nest, node));
            continue;
        }
        if (node->style == LOOP_JAMMED) {
            jam_rows(nest, node, out);
            continue;
        }
        if (node->style == LOOP_LANES || node->style == LOOP_INTERLEAVED) {
            spread_loop(nest, node, private_variables(nest, root, node, kept), out);
            continue;
        }
        spread_within(nest, root, node->body, kept);
        spread_within(nest, root, node->otherwise, kept);
        g_ptr_array_add(out, node);
    }
    if (nodes)
        list_replace(nodes, out);
}

void spread_lanes(Nest *nest, GPtrArray *nodes, const GPtrArray *kept)
{
    spread_within(nest, nodes, nodes, kept);
}
