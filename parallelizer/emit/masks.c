#include "emit/masks.h"

#include "emit/strip.h"
#include "nest/algebra.h"
#include "nest/flow.h"

typedef struct {
    Nest *nest;
    Unit *unit;
    const GPtrArray *body;
    const Node *scope;
    GPtrArray *private;
    Expr *active; // whether the lane is still in the scope
} Masking;

static Expr *both(Unit *unit, Expr *left, Expr *right)
{
    return right ? expr_binary(unit, type_int(unit), OP_BIT_AND, left, right) : left;
}

// 0 or 1, with no branch.
static Expr *branchless(Unit *unit, Expr *condition)
{
    if (condition->kind == EXPR_UNARY && condition->op == OP_NOT)
        return make_not(unit, branchless(unit, condition->operands[0]));
    if (condition->kind != EXPR_BINARY || (condition->op != OP_AND && condition->op != OP_OR))
        return make_truth(unit, condition);
    return expr_binary(unit, type_int(unit), condition->op == OP_AND ? OP_BIT_AND : OP_BIT_OR,
                       branchless(unit, condition->operands[0]),
                       branchless(unit, condition->operands[1]));
}

static Expr *new_mask(const Masking *masking, const char *name, Expr *value, GPtrArray *out)
{
    Variable *mask = nest_variable(masking->nest, name, type_int(masking->unit));
    g_ptr_array_add(masking->private, mask);
    g_ptr_array_add(out, node_assign(masking->unit, masking->scope->place,
                                     expr_variable(masking->unit, mask), value));
    return expr_variable(masking->unit, mask);
}

// A floating variable that nothing reads after the scope may run on; an integer might overflow.
static void mask_assignment(const Masking *masking, const Node *node, Expr *path, GPtrArray *out)
{
    Unit *unit = masking->unit;
    bool matters = type_is_integer(node->target->type) ||
                   is_live_after_node(masking->body, masking->scope, node->target->variable, false);
    Expr *mask = matters ? both(unit, masking->active, path) : path;
    g_ptr_array_add(
        out, node_assign(unit, node->place, node->target,
                         mask ? make_choice(unit, mask, node->value, node->target) : node->value));
}

// `path` tells whether the branches around the nodes are taken; NULL if there are none.
static void mask_nodes(const Masking *masking, const GPtrArray *nodes, Expr *path, GPtrArray *out);

static void mask_loop(const Masking *masking, const Node *loop, GPtrArray *out)
{
    Unit *unit = masking->unit;
    Expr *any = expr_variable(unit, nest_variable(masking->nest, "any_active", type_int(unit)));
    Node *masked = in_lockstep(node_with_body(unit, loop, unit_list(unit)));
    g_ptr_array_add(masked->body, in_lockstep(node_assign(unit, loop->place, any,
                                                          expr_integer(unit, any->type, 0))));
    mask_nodes(masking, loop->body, NULL, masked->body);
    g_ptr_array_add(masked->body,
                    node_assign(unit, loop->place, any,
                                expr_binary(unit, any->type, OP_BIT_OR, any, masking->active)));

    Node *scope = in_lockstep(node_new(unit, NODE_SCOPE, loop->place)),
         *exit = in_lockstep(node_new(unit, NODE_EXIT, loop->place));
    Node *test = in_lockstep(node_new(unit, NODE_IF, loop->place));
    scope->label = exit->label = ++masking->nest->labels;
    test->value = make_not(unit, any);
    g_ptr_array_add(test->body, exit);
    g_ptr_array_add(masked->body, test);
    g_ptr_array_add(scope->body, masked);
    g_ptr_array_add(out, scope);
}

static void mask_nodes(const Masking *masking, const GPtrArray *nodes, Expr *path, GPtrArray *out)
{
    Unit *unit = masking->unit;
    FOR_EACH (Node, node, nodes) {
        if (node->kind == NODE_ASSIGN) {
            mask_assignment(masking, node, path, out);
        } else if (node->kind == NODE_EXIT) {
            Expr *stays = path ? both(unit, masking->active, make_not(unit, path))
                               : expr_integer(unit, type_int(unit), 0);
            g_ptr_array_add(out, node_assign(unit, node->place, masking->active, stays));
        } else if (node->kind == NODE_IF) {
            Expr *taken =
                new_mask(masking, "taken", both(unit, branchless(unit, node->value), path), out);
            mask_nodes(masking, node->body, taken, out);
            mask_nodes(masking, node->otherwise, both(unit, make_not(unit, taken), path), out);
        } else if (node->kind != NODE_DECLARE) {
            mask_loop(masking, node, out);
        }
    }
}

void mask_scope(Nest *nest, const GPtrArray *body, const Node *scope, GPtrArray *private,
                GPtrArray *out)
{
    Masking masking = {nest, nest->unit, body, scope, private, NULL};
    masking.active =
        new_mask(&masking, "active", expr_integer(nest->unit, type_int(nest->unit), 1), out);
    mask_nodes(&masking, scope->body, NULL, out);
}
