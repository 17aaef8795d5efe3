#include "emit/lanes.h"

#include "emit/masks.h"
#include "emit/wavefront.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "schedule/vector.h"

typedef struct {
    Nest *nest;
    Unit *unit;
    const Node *loop;
    GPtrArray *private;  // Variable: those of which each lane has its own
    GPtrArray *segments; // Node: the loops over lanes
    GPtrArray *arrays;   // Node: declarations of the arrays with an element for each lane
    Variable *lane;
    Expr *count;
    Expr *first;     // the counter's value in the first lane
    bool is_ordered; // after a prefix, each lane may need what those before it wrote
} Strip;

static Expr *new_private(Strip *strip, const char *name, const Type *type)
{
    Variable *variable = nest_variable(strip->nest, name, type);
    g_ptr_array_add(strip->private, variable);
    return expr_variable(strip->unit, variable);
}

// A new array with an element for each lane, as a pointer to the first.
static Expr *new_lane_array(Strip *strip, const char *name, const Type *element)
{
    Unit *unit = strip->unit;
    Variable *array = nest_variable(strip->nest, unit_format(unit, "%s_lanes", name),
                                    type_array(unit, element, strip->loop->width));
    Node *declaration = node_new(unit, NODE_DECLARE, strip->loop->place);
    declaration->target = expr_variable(unit, array);
    g_ptr_array_add(strip->arrays, declaration);
    return expr_cast(unit, type_pointer(unit, element), declaration->target);
}

static Expr *own_element(const Strip *strip, Expr *array)
{
    return make_index(strip->unit, array, expr_variable(strip->unit, strip->lane));
}

// ---- Loads that a loop repeats, each lane from its own place, are made once before it ----

typedef struct {
    const Strip *strip;
    const GPtrArray *inner; // the loop, as a list
} Hoisting;

static bool is_stored(const Expr *expr, const void *nodes)
{
    return expr->kind == EXPR_VARIABLE && nodes_store_through(nodes, expr->variable);
}

static bool is_repeated_load(const Expr *expr, const void *data)
{
    const Hoisting *hoisting = data;
    return is_reference(expr) && type_is_arithmetic(expr->type) && expr_loads(expr) &&
           !expr->is_bit_field && expr_mentions(expr, hoisting->strip->loop->counter) &&
           is_invariant(expr, hoisting->inner) && !expr_any(expr, is_stored, hoisting->inner);
}

// Only what the first iteration surely reads may be read early.
static void find_sure(Expr *expr, ExprTest *test, const void *data, GPtrArray *found)
{
    if (test(expr, data)) {
        if (find_equal(found, expr) < 0)
            g_ptr_array_add(found, expr);
        return;
    }
    bool is_guarding = expr->kind == EXPR_CONDITIONAL ||
                       (expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR));
    for (int k = 0; k < (is_guarding ? 1 : expr->operand_count); k++)
        find_sure(expr->operands[k], test, data, found);
}

static Node *hoist_loads(Strip *strip, Node *inner)
{
    Unit *unit = strip->unit;
    GPtrArray *loads = unit_list(unit);
    FOR_EACH (Node, node, inner->body)
        if (node->value && !nodes_escape(inner->body))
            find_sure(node->value, is_repeated_load, &(Hoisting){strip, list_of(unit, inner)},
                      loads);
    if (!loads->len)
        return inner;
    Node *guard = node_new(unit, NODE_IF, inner->place);
    guard->style = LOOP_LOCKSTEP;
    guard->value = make_comparison(unit, OP_LESS, inner->begin, inner->end);
    FOR_EACH (Expr, load, loads) {
        Expr *held =
            new_private(strip, load->kind == EXPR_MEMBER ? load->text : "held", load->type);
        g_ptr_array_add(guard->body, node_assign(unit, inner->place, held, load));
        nodes_replace(unit, inner->body, load, held);
    }
    g_ptr_array_add(guard->body, inner);
    return guard;
}

// ---- Square roots: errno keeps compilers from vectorising them, so the runtime takes a strip's
// ----

static bool is_shared_by_lanes(const Expr *expr, const void *data)
{
    const Strip *strip = data;
    return expr->kind == EXPR_VARIABLE && !list_has(strip->private, expr->variable) &&
           nodes_assign(strip->loop->body, expr->variable) && type_is_arithmetic(expr->type);
}

static bool is_simple_root(const Expr *expr, const void *strip)
{
    return is_root(expr, NULL) && !expr_any(expr->operands[1], is_root, NULL) &&
           !expr_any(expr, is_shared_by_lanes, strip);
}

static void add_under(Unit *unit, Expr *mask, Node *node, GPtrArray *out)
{
    Node *last = out->len ? out->pdata[out->len - 1] : NULL;
    if (mask && !(last && last->kind == NODE_IF && last->value == mask)) {
        last = node_new(unit, NODE_IF, node->place);
        last->value = mask;
        g_ptr_array_add(out, last);
    }
    g_ptr_array_add(mask ? last->body : out, node);
}

static void take_root(Strip *strip, Node *node, Expr *root, Expr *mask, GPtrArray *out)
{
    Unit *unit = strip->unit;
    Expr *array = new_lane_array(strip, "root", root->type), *own = own_element(strip, array);
    Expr *operand = make_cast(unit, root->type, root->operands[1]);
    if (mask)
        operand = make_choice(unit, mask, operand, make_cast(unit, root->type, make_long(unit, 1)));
    g_ptr_array_add(out, node_assign(unit, node->place, own, operand));
    Node *call = node_new(unit, NODE_CALL, node->place);
    call->style = LOOP_LOCKSTEP;
    call->value = make_call(unit, root->type->size == 4 ? "bpar_rootsf" : "bpar_roots",
                            type_int(unit), (Expr *[]){array, strip->count}, 2);
    g_ptr_array_add(out, call);
    node->value = expr_replace(unit, node->value, root, own);
}

static bool has_root(const Node *node)
{
    return nodes_any_expr(node->body, is_root, NULL) ||
           nodes_any_expr(node->otherwise, is_root, NULL);
}

// A branch that holds a root is opened up: its statements each run under a variable, the mask.
static void take_roots(Strip *strip, const GPtrArray *nodes, Expr *mask, GPtrArray *out)
{
    Unit *unit = strip->unit;
    FOR_EACH (Node, node, nodes) {
        GPtrArray *roots = unit_list(unit);
        if (node->value && node->style != LOOP_LOCKSTEP)
            find_sure(node->value, is_simple_root, strip, roots);
        FOR_EACH (Expr, root, roots)
            take_root(strip, node, root, mask, out);
        if (node->kind != NODE_IF || node->style == LOOP_LOCKSTEP || !has_root(node)) {
            add_under(unit, mask, node, out);
            continue;
        }
        Expr *taken = new_private(strip, "taken", type_int(unit)),
             *skipped = new_private(strip, "skipped", type_int(unit));
        g_ptr_array_add(out, node_assign(unit, node->place, taken,
                                         make_and(unit, mask, make_truth(unit, node->value))));
        if (node->otherwise->len)
            g_ptr_array_add(out, node_assign(unit, node->place, skipped,
                                             make_and(unit, mask, make_not(unit, taken))));
        take_roots(strip, node->body, taken, out);
        take_roots(strip, node->otherwise, skipped, out);
    }
}

// ---- Segments ----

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

static GPtrArray *spread(Strip *strip, const GPtrArray *nodes)
{
    if (!nodes)
        return NULL;
    Unit *unit = strip->unit;
    GPtrArray *out = unit_list(unit), *plain = unit_list(unit), *opened = unit_list(unit);
    if (strip->loop->style == LOOP_LANES && !strip->is_ordered)
        take_roots(strip, nodes, NULL, opened);
    else
        list_append(opened, nodes);
    FOR_EACH (Node, node, opened) {
        if (node->style != LOOP_LOCKSTEP) {
            g_ptr_array_add(plain, node);
            continue;
        }
        end_segment(strip, plain, out);
        node->body = spread(strip, node->body);
        node->otherwise = spread(strip, node->otherwise);
        g_ptr_array_add(out, node);
    }
    end_segment(strip, plain, out);
    return out;
}

// Appends the part of the loop that every lane has. What is left of it, the lanes run in turn.
static void split_prefix(Strip *strip, Node *inner, GPtrArray *out)
{
    Unit *unit = strip->unit;
    Node *prefix = node_copy(unit, inner);
    prefix->style = LOOP_LOCKSTEP;
    prefix->end =
        expr_replace(unit, inner->end, expr_variable(unit, strip->loop->counter), strip->first);
    g_ptr_array_add(out, prefix);
    inner->style = LOOP_PLAIN;
    inner->begin = make_maximum(unit, inner->begin, prefix->end);
    strip->is_ordered = true;
}

static void prepare(Strip *strip, GPtrArray *nodes)
{
    GPtrArray *prepared = unit_list(strip->unit);
    FOR_EACH (Node, node, nodes) {
        if (node->style == LOOP_LOCKSTEP && node->kind == NODE_SCOPE) {
            mask_scope(strip->nest, strip->loop->body, node, strip->private, prepared);
            continue;
        }
        if (node->style == LOOP_PREFIX)
            split_prefix(strip, node, prepared);
        if (node->style == LOOP_LOCKSTEP) {
            prepare(strip, node->body);
            prepare(strip, node->otherwise);
        }
        g_ptr_array_add(prepared, node->style == LOOP_LOCKSTEP && node->kind == NODE_LOOP
                                      ? hoist_loads(strip, node)
                                      : node);
    }
    if (nodes)
        list_replace(nodes, prepared);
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
    if (nodes_have_loop(segment->body))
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

static GPtrArray *strip_body(Strip *strip)
{
    Unit *unit = strip->unit;
    prepare(strip, strip->loop->body);
    GPtrArray *body = spread(strip, strip->loop->body);
    expand_variables(strip, body);
    Variable *counter = strip->loop->counter;
    nodes_replace(unit, body, expr_variable(unit, counter),
                  make_sum(unit, strip->first, expr_variable(unit, strip->lane)));
    FOR_EACH (Node, segment, strip->segments)
        segment->style = segment_style(strip, segment);
    list_append(strip->arrays, body);
    return strip->arrays;
}

// Interleaved lanes need a constant count, so a plain loop takes the iterations left over.
static Node *leftover_loop(Unit *unit, const Node *loop)
{
    Node *leftover = node_copy(unit, loop);
    Expr *trips =
        make_maximum(unit, make_difference(unit, loop->end, loop->begin), make_long(unit, 0));
    Expr *done =
        make_product(unit, make_quotient(unit, trips, loop->width), make_long(unit, loop->width));
    leftover->style = LOOP_PLAIN;
    leftover->begin = make_cast(unit, loop->counter->type, make_sum(unit, loop->begin, done));
    return leftover;
}

static void spread_loop(Nest *nest, Node *loop, GPtrArray *private, GPtrArray *out)
{
    Unit *unit = nest->unit;
    bool is_interleaved = loop->style == LOOP_INTERLEAVED;
    Node *leftover = is_interleaved ? leftover_loop(unit, loop) : NULL;
    Node *strips = node_new(unit, NODE_LOOP, loop->place);
    strips->counter =
        nest_variable(nest, unit_format(unit, "%s_strip", loop->counter->name), type_long(unit));
    strips->stride = loop->width;
    strips->begin = make_cast(unit, type_long(unit), loop->begin);
    strips->end = make_offset(unit, make_cast(unit, type_long(unit), loop->end),
                              is_interleaved ? 1 - loop->width : 0);
    Expr *start = expr_variable(unit, strips->counter),
         *width = expr_integer(unit, type_int(unit), loop->width);
    Expr *first =
        expr_variable(unit, nest_variable(nest, unit_format(unit, "%s_first", loop->counter->name),
                                          loop->counter->type));
    g_ptr_array_add(strips->body,
                    node_assign(unit, loop->place, first, make_cast(unit, first->type, start)));

    Strip strip = {nest,
                   unit,
                   loop,
                   private,
                   unit_list(unit),
                   unit_list(unit),
                   nest_variable(nest, "lane", type_int(unit)),
                   width,
                   first,
                   false};
    if (!is_interleaved) {
        strip.count = expr_variable(unit, nest_variable(nest, "lanes", type_int(unit)));
        Expr *remaining = make_minimum(unit, make_difference(unit, loop->end, start), width);
        g_ptr_array_add(strips->body, node_assign(unit, loop->place, strip.count,
                                                  make_cast(unit, type_int(unit), remaining)));
    }
    list_append(strips->body, strip_body(&strip));
    g_ptr_array_add(out, strips);
    if (leftover)
        g_ptr_array_add(out, leftover);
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
        if (node->style == LOOP_LANES || node->style == LOOP_INTERLEAVED) {
            spread_loop(nest, node_copy(nest->unit, node),
                        private_variables(nest, root, node, kept), out);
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
