#include "emit/branches.h"

#include "nest/algebra.h"
#include "nest/flow.h"
#include "schedule/traits.h"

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

static bool is_common_load(const Expr *expr, const void *data)
{
    const Strip *strip = data;
    return is_reference(expr) && type_is_arithmetic(expr->type) && expr_loads(expr) &&
           !expr->is_bit_field && !expr_any(expr, is_own, strip) &&
           !expr_any(expr, is_stored_by, strip->loop->body);
}

// Expr: those that any lane that enters the nodes makes.
static GPtrArray *common_loads(const Strip *strip, const GPtrArray *nodes)
{
    GPtrArray *loads = unit_list(strip->unit);
    FOR_EACH (Node, node, nodes)
        if (node->value)
            find_sure(node->value, is_common_load, strip, loads);
    return loads;
}

static bool needs_opening(const Strip *strip, const GPtrArray *branch)
{
    FOR_EACH (Node, node, branch)
        if (node->kind == NODE_IF &&
            (needs_opening(strip, node->body) || needs_opening(strip, node->otherwise)))
            return true;
    return common_loads(strip, branch)->len || nodes_any_expr(branch, is_root, NULL);
}

static void open_under(Strip *strip, const GPtrArray *nodes, Expr *mask, GPtrArray *out);

// The strip skips a branch that no lane takes, so one that it enters may make the common loads.
static void open_branch(Strip *strip, GPtrArray *branch, Expr *mask, GPtrArray *out)
{
    Unit *unit = strip->unit;
    if (!needs_opening(strip, branch)) {
        open_under(strip, branch, mask, out);
        return;
    }
    Place place = strip->loop->place;
    Node *guard = in_lockstep(node_new(unit, NODE_IF, place));
    Expr *any = guard->value = new_common(strip, "any_lane", type_int(unit));
    g_ptr_array_add(out,
                    in_lockstep(node_assign(unit, place, any, expr_integer(unit, any->type, 0))));
    g_ptr_array_add(
        out, node_assign(unit, place, any, expr_binary(unit, any->type, OP_BIT_OR, any, mask)));
    g_ptr_array_add(out, guard);
    GPtrArray *loads = common_loads(strip, branch);
    FOR_EACH (Expr, load, loads) {
        Expr *held = new_common(strip, "common", load->type);
        g_ptr_array_add(guard->body, in_lockstep(node_assign(unit, place, held, load)));
        nodes_replace(unit, branch, load, held);
    }
    open_under(strip, branch, mask, guard->body);
}

// The statements of a branch that is opened each run under a variable, the mask.
static void open_if(Strip *strip, const Node *node, Expr *mask, GPtrArray *out)
{
    Unit *unit = strip->unit;
    Expr *taken = new_private(strip, "taken", type_int(unit)),
         *skipped = new_private(strip, "skipped", type_int(unit));
    g_ptr_array_add(out, node_assign(unit, node->place, taken,
                                     make_and(unit, mask, make_truth(unit, node->value))));
    if (node->otherwise->len)
        g_ptr_array_add(out, node_assign(unit, node->place, skipped,
                                         make_and(unit, mask, make_not(unit, taken))));
    open_branch(strip, node->body, taken, out);
    open_branch(strip, node->otherwise, skipped, out);
}

// Parting the statements of a branch would reorder the lanes' updates of what they share.
static bool can_open(const Strip *strip, Node *node)
{
    GPtrArray *whole = list_of(strip->unit, node);
    return node->kind == NODE_IF && node->style != LOOP_LOCKSTEP && !nodes_escape(whole) &&
           !nodes_any_expr(whole, is_shared_by_lanes, strip);
}

static void open_under(Strip *strip, const GPtrArray *nodes, Expr *mask, GPtrArray *out)
{
    FOR_EACH (Node, node, nodes) {
        GPtrArray *roots = unit_list(strip->unit);
        if (node->value && node->style != LOOP_LOCKSTEP)
            find_sure(node->value, is_simple_root, strip, roots);
        FOR_EACH (Expr, root, roots)
            take_root(strip, node, root, mask, out);
        if (can_open(strip, node) &&
            (needs_opening(strip, node->body) || needs_opening(strip, node->otherwise)))
            open_if(strip, node, mask, out);
        else
            add_under(strip->unit, mask, node, out);
    }
}

void open_branches(Strip *strip, GPtrArray *nodes)
{
    if (!nodes)
        return;
    FOR_EACH (Node, node, nodes)
        if (node->style == LOOP_LOCKSTEP) {
            open_branches(strip, node->body);
            open_branches(strip, node->otherwise);
        }
    GPtrArray *opened = unit_list(strip->unit);
    open_under(strip, nodes, NULL, opened);
    list_replace(nodes, opened);
}
