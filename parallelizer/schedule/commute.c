#include "schedule/commute.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "nest/flow.h"

typedef struct {
    const Expr *element;
    bool keeps_larger;
} Extreme;

// Whether the element becomes `taken` just when the condition says that this is on one side of it.
static bool is_comparison_with(const Expr *condition, const Expr *taken, bool when,
                               Extreme *extreme)
{
    if (!is_comparison(condition) || condition->op == OP_EQUAL || condition->op == OP_NOT_EQUAL ||
        expr_any(taken, is_same, extreme->element))
        return false;
    int side = expr_equal(condition->operands[1], taken);
    bool left_is_larger =
        (condition->op == OP_GREATER || condition->op == OP_GREATER_EQUAL) == when;
    extreme->keeps_larger = left_is_larger == (side == 0);
    return expr_equal(condition->operands[side], taken) &&
           expr_equal(condition->operands[1 - side], extreme->element);
}

// `e = x > e ? x : e` and `if (x > e) e = x`, in any of their spellings.
static bool match_extreme(const Node *node, Extreme *extreme)
{
    const Node *update = node->kind == NODE_IF && node->body->len == 1 && !node->otherwise->len
                             ? node->body->pdata[0]
                             : node;
    if (update->kind != NODE_ASSIGN || !type_is_integer(update->target->type) ||
        update->target->kind != EXPR_INDEX)
        return false;
    extreme->element = update->target;
    if (update != node)
        return is_comparison_with(node->value, update->value, true, extreme);
    const Expr *choice = update->value;
    if (choice->kind != EXPR_CONDITIONAL)
        return false;
    bool when = expr_equal(choice->operands[2], extreme->element);
    return expr_equal(choice->operands[1 + when], extreme->element) &&
           is_comparison_with(choice->operands[0], choice->operands[2 - when], when, extreme);
}

static bool are_updates_of(const GPtrArray *nodes, const Extreme *wanted)
{
    FOR_EACH (Node, node, nodes) {
        Extreme found;
        if (match_extreme(node, &found) ? !expr_equal(found.element, wanted->element) ||
                                              found.keeps_larger != wanted->keeps_larger
                                        : (node->kind != NODE_IF && node->kind != NODE_LOOP) ||
                                              node_any_expr(node, is_same, wanted->element) ||
                                              !are_updates_of(node->body, wanted) ||
                                              !are_updates_of(node->otherwise, wanted))
            return false;
    }
    return true;
}

static bool can_advance(const Model *model, const Node *loop)
{
    const Node *last = loop->body->len > 1 ? loop->body->pdata[loop->body->len - 1] : NULL;
    Extreme extreme;
    if (!last || last->kind != NODE_LOOP || last->body->len != 1 ||
        !match_extreme(last->body->pdata[0], &extreme) ||
        !is_invariant(extreme.element, loop->body) || !are_updates_of(loop->body, &extreme))
        return false;
    int depth = (int)model_loop(model, loop)->position.loops->len;
    FOR_EACH (Access, access, model->accesses)
        if (access->is_write && position_depth_of(&access->position, loop) >= 0 &&
            !has_no_alias(model, loop, depth, access))
            return false;
    return true;
}

bool advance_inner_loops(const Step *step)
{
    bool has_moved = false;
    FOR_EACH (Loop, loop, step->model->loops)
        if (can_advance(step->model, loop->node)) {
            GPtrArray *body = loop->node->body;
            g_ptr_array_insert(body, 0, g_ptr_array_steal_index(body, body->len - 1));
            has_moved = true;
        }
    return has_moved;
}
