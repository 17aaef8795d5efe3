#include "schedule/champion.h"

#include "nest/algebra.h"
#include "nest/flow.h"

static bool sets_positions(const Node *branch)
{
    FOR_EACH (Node, node, branch->body)
        if (node->kind != NODE_ASSIGN || node->target->kind != EXPR_VARIABLE ||
            !type_is_integer(node->target->type) || !is_invariant(node->value, branch->body))
            return false;
    return branch->body->len && !branch->otherwise->len && is_comparison(branch->value);
}

// Whether only the branch changes the value, and to that of its rival.
static bool is_champion(Unit *unit, const Node *branch, int side, GPtrArray *whole)
{
    Expr *champion = branch->value->operands[side], *next = champion;
    FOR_EACH (Node, node, branch->body)
        next = expr_replace(unit, next, node->target, node->value);
    GPtrArray *updates = unit_list(unit);
    list_append(updates, branch->body);
    g_ptr_array_set_size(branch->body, 0);
    bool is_steady = is_invariant(champion, whole) && !expr_any(champion, is_stored_by, whole);
    list_append(branch->body, updates);
    return is_steady && next != champion && expr_loads(champion) &&
           expr_equal(simplified(unit, next), simplified(unit, branch->value->operands[1 - side]));
}

// The loop changes the position, so the first read has a copy of it, which the launch knows. The
// copy stays if this cut is not adopted, since the analysis has made a parameter of it.
static Expr *at_start(Nest *nest, const Node *branch, Expr *champion)
{
    Unit *unit = nest->unit;
    FOR_EACH (Node, node, branch->body) {
        const Variable *position = node->target->variable;
        if (!expr_mentions(champion, position))
            continue;
        Expr *first =
            expr_variable(unit, nest_variable(nest, unit_format(unit, "first_%s", position->name),
                                              position->type));
        g_ptr_array_add(nest->prologue, node_assign(unit, node->place, first, node->target));
        champion = expr_replace(unit, champion, node->target, first);
    }
    return champion;
}

static Node *name_champion(Nest *nest, Node *branch, int side)
{
    Unit *unit = nest->unit;
    Expr *champion = branch->value->operands[side];
    Expr *name = expr_variable(unit, nest_variable(nest, "extreme", champion->type));
    Node *start = node_assign(unit, branch->place, name, at_start(nest, branch, champion));
    branch->value = expr_copy(unit, branch->value);
    branch->value->operands[side] = name;
    g_ptr_array_add(branch->body,
                    node_assign(unit, branch->place, name, branch->value->operands[1 - side]));
    return start;
}

// The first position need not be that of an element unless the loop is sure to read it.
static void name_within(Analysis *analysis, const Loop *original, const Node *loop,
                        GPtrArray *whole, GPtrArray *starts)
{
    FOR_EACH (Node, node, loop->body)
        for (int side = 0; side < 2 && node->kind == NODE_IF && sets_positions(node); side++)
            if (is_champion(analysis->nest->unit, node, side, whole)) {
                g_ptr_array_add(starts, name_champion(analysis->nest, node, side));
                analysis_forbid(analysis, isl_set_complement(isl_set_params(
                                              isl_set_copy(original->position.domain))));
            }
}

GPtrArray *name_champions(const Step *step, GPtrArray *live)
{
    Nest *nest = step->analysis->nest;
    GPtrArray *whole = nodes_copy(nest->unit, step->body), *pieces = unit_list(nest->unit);
    GPtrArray *nodes = nodes_flatten(nest->unit, whole);
    FOR_EACH (Loop, original, step->model->loops)
        FOR_EACH (Node, loop, nodes)
            if (original->is_exact && loop->counter == original->node->counter)
                name_within(step->analysis, original, loop, whole, pieces);
    if (!pieces->len)
        return NULL;
    FOR_EACH (Node, start, pieces)
        g_ptr_array_add(live, start->target->variable);
    list_append(pieces, whole);
    return pieces;
}
