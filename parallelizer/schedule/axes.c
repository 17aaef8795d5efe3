#include "schedule/axes.h"

#include "analysis/dependence.h"
#include "analysis/scratch.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "schedule/blame.h"
#include "schedule/cost.h"

// Below this many operations a term is as quickly computed as stored and fetched again.
enum { CHEAP_TERM = 16 };

static Unit *unit_of(const Step *step)
{
    return step->analysis->nest->unit;
}

static bool holds(const Node *outer, const Node *inner)
{
    return nodes_any(outer->body, is_same_node, inner);
}

GPtrArray *loops_around(const Step *step, const Node *node)
{
    GPtrArray *loops = unit_list(unit_of(step));
    FOR_EACH (Loop, loop, step->model->loops)
        if (holds(loop->node, node))
            g_ptr_array_add(loops, loop);
    return loops;
}

static bool is_inside_any(const GPtrArray *loops, const Node *node)
{
    FOR_EACH (Node, loop, loops)
        if (loop == node || holds(loop, node))
            return true;
    return false;
}

static bool assigns(const Node *node, const void *variable)
{
    return node->kind == NODE_ASSIGN && variable_of(node->target) == variable;
}

static bool assigns_part(const Node *node, const void *variable)
{
    return assigns(node, variable) && node->target->kind != EXPR_VARIABLE;
}

static Result *last_value(const Step *step, Variable *variable)
{
    Result *result = unit_allocate(unit_of(step), sizeof *result);
    *result = (Result){RESULT_LAST, variable, .updates = unit_list(unit_of(step))};
    GPtrArray *nodes = nodes_flatten(unit_of(step), step->body);
    FOR_EACH (Node, node, nodes)
        if (assigns(node, variable))
            g_ptr_array_add(result->updates, node);
    return nodes_any(step->body, assigns_part, variable) ? NULL : result;
}

// Reductions come first, since they claim their companions.
bool find_results(Step *step)
{
    Nest *nest = step->analysis->nest;
    g_ptr_array_set_size(step->results, 0);
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (Variable, variable, nest->variables) {
            if (!step_keeps(step, variable) || step_result(step, variable) ||
                nodes_use(step->body, variable) != (pass == 0))
                continue;
            Result *result =
                pass == 0 ? find_reduction(nest, step->body, variable) : last_value(step, variable);
            if (!result)
                return step_refuse(
                    step, ((Node *)step->body->pdata[0])->place,
                    "compute it from the loop's counter, or set it in each iteration",
                    unit_format(
                        nest->unit,
                        "it is a recurrence: '%s' carries a value from one iteration to the next",
                        variable->name));
            g_ptr_array_add(step->results, result);
        }
    return true;
}

static bool has_bounds(const Loop *loop)
{
    int depth = (int)loop->position.loops->len - 1;
    g_autoptr(isl_pw_aff) least = set_extreme(loop->position.domain, depth, false);
    g_autoptr(isl_pw_aff) greatest = set_extreme(loop->position.domain, depth, true);
    return loop->begin && loop->end && least && greatest && !loop->is_in_repeat;
}

bool can_cut(const Step *step, const GPtrArray *loops)
{
    FOR_EACH (Node, loop, loops)
        if (nodes_escape(loop->body) || !has_bounds(model_loop(step->model, loop)))
            return false;
    return true;
}

// Each variable is a result, or is private to an iteration, or is the same in every block.
static bool variables_allow(const Step *step, const GPtrArray *loops)
{
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        FOR_EACH (Node, loop, loops)
            if (!step_result(step, variable) &&
                outlives_iteration(step->body, loop, variable, false))
                return false;
    bool is_outermost = loops->pdata[0] == step_loop(step);
    FOR_EACH (Result, result, step->results)
        FOR_EACH (Node, update, result->updates)
            if (!is_inside_any(loops, update) ||
                (!is_outermost && !is_commutative(unit_of(step), result)))
                return false;
    return true;
}

// Every block repeats what lies outside the loops, so that must write nothing and cost little.
static bool covers_the_work(const Step *step, const GPtrArray *loops)
{
    FOR_EACH (Access, access, step->model->accesses)
        if (access->is_write && position_depth(&access->position, loops) < 0)
            return false;
    GPtrArray *nodes = nodes_flatten(unit_of(step), step->body);
    FOR_EACH (Node, node, nodes) {
        bool encloses = false;
        FOR_EACH (Node, loop, loops)
            encloses |= holds(node, loop);
        if ((node->kind == NODE_LOOP || node->kind == NODE_REPEAT) && !encloses &&
            !is_inside_any(loops, node))
            return false;
    }
    return true;
}

bool could_be_axis(const Step *step, const GPtrArray *loops)
{
    return can_cut(step, loops) && covers_the_work(step, loops) && variables_allow(step, loops);
}

GPtrArray *candidates_of(const Step *step)
{
    GPtrArray *candidates = unit_list(unit_of(step));
    FOR_EACH (Loop, loop, step->model->loops) {
        GPtrArray *namesakes = NULL;
        FOR_EACH (GPtrArray, known, candidates)
            if (g_str_equal(((Node *)known->pdata[0])->counter->name, loop->node->counter->name))
                namesakes = known;
        if (namesakes)
            g_ptr_array_add(namesakes, loop->node);
        else if (!is_short_loop(loop->node) || loop->node == step_loop(step))
            g_ptr_array_add(candidates, list_of(unit_of(step), loop->node));
    }
    return candidates;
}

// Takes away the conflict if its array can be copied for each rank, or its cause ruled out.
static bool excuse(Step *step, const Conflict *conflict, GPtrArray *excused)
{
    Array *array = conflict->first->array;
    GPtrArray *kind = is_tally(step->model, array)     ? step->tallies
                      : is_scratch(step->model, array) ? step->scratch
                                                       : NULL;
    if (!kind)
        return assume_no_conflict(step->model, conflict);
    g_ptr_array_add(kind, array);
    g_ptr_array_add(excused, array);
    return true;
}

static bool outermost_is_independent(Step *step, const GPtrArray *loops)
{
    GPtrArray *excused = unit_list(unit_of(step));
    for (const Conflict *conflict = NULL;
         (conflict = conflict_across(step->model, loops, BACKWARD | FORWARD, excused));)
        if (!excuse(step, conflict, excused)) {
            g_ptr_array_set_size(step->scratch, 0);
            g_ptr_array_set_size(step->tallies, 0);
            return refuse_conflict(step, conflict);
        }
    return true;
}

void add_axis(Step *step, GPtrArray *loops)
{
    FOR_EACH (Node, loop, loops)
        loop->axis = step->axes.count;
    step->axes.loops[step->axes.count++] = loops;
}

void remove_axes(Step *step)
{
    FOR_EACH (Loop, loop, step->model->loops)
        loop->node->axis = NO_AXIS;
    step->axes.count = 0;
}

// Every rank would go through all of the loops around it for a few elements.
static bool is_narrow_inner_loop(const Step *step, const Node *loop)
{
    return loop != step_loop(step) && is_narrow_loop(loop);
}

static void find_parallel_axes(Step *step)
{
    GPtrArray *candidates = candidates_of(step);
    FOR_EACH (GPtrArray, loops, candidates) {
        if (step->axes.count == BPAR_MAX_AXES || step->scratch->len || step->tallies->len)
            return;
        if (could_be_axis(step, loops) &&
            (step->axes.count || !is_narrow_inner_loop(step, loops->pdata[0])) &&
            (loops->pdata[0] == step_loop(step)
                 ? outermost_is_independent(step, loops)
                 : !conflict_across(step->model, loops, BACKWARD | FORWARD, NULL)))
            add_axis(step, loops);
    }
}

static bool is_in_order(const Step *step, const Result *result)
{
    return result->kind == RESULT_FLOATING && !is_commutative(unit_of(step), result);
}

static bool is_repeat_around(const Node *node, const void *inner)
{
    return node->kind == NODE_REPEAT && holds(node, inner);
}

static bool terms_can_be_counted(const Step *step, const Node *update)
{
    GPtrArray *loops = loops_around(step, update);
    FOR_EACH (Loop, loop, loops)
        if (!has_bounds(loop))
            return false;
    return !nodes_any(step->body, is_repeat_around, update);
}

static bool writes_memory(const Step *step)
{
    FOR_EACH (Access, access, step->model->accesses)
        if (access->is_write)
            return true;
    return false;
}

// Computing the terms ahead pays if there is more to do than add.
bool plan_terms(Step *step)
{
    FOR_EACH (Result, result, step->results) {
        if (!is_in_order(step, result))
            continue;
        bool pays = writes_memory(step), is_countable = true;
        FOR_EACH (Node, update, result->updates) {
            GPtrArray *loops = loops_around(step, update);
            const GPtrArray *work = ((Loop *)loops->pdata[loops->len - 1])->node->body;
            pays |=
                nodes_have_loop(work) || nodes_cost(work) > CHEAP_TERM * (int)step->results->len;
            is_countable &= terms_can_be_counted(step, update);
        }
        if (!pays || !is_countable)
            return step_refuse(step, ((Node *)result->updates->pdata[0])->place,
                               "compile with -fassociative-math if its last bits may change",
                               unit_format(unit_of(step),
                                           "the floating reduction '%s' keeps its order",
                                           result->variable->name));
        step->has_terms = true;
    }
    return true;
}

bool make_parallel(Step *step)
{
    if (!step_loop(step))
        return step_refuse(step, step->analysis->nest->stmt->place,
                           "give it a counter with a constant step, and no early exit",
                           "its number of iterations is not known when it starts");
    if (!find_results(step))
        return false;
    find_parallel_axes(step);
    if (!step->axes.count || !plan_terms(step)) {
        remove_axes(step);
        g_ptr_array_set_size(step->scratch, 0);
        g_ptr_array_set_size(step->tallies, 0);
        step->has_terms = false;
        return step_refuse(step, step_loop(step)->place, "copy its bounds to variables first",
                           "its bounds are not affine");
    }
    step->is_uneven = is_uneven(step->analysis->nest, step->axes.loops[0]->pdata[0]);
    step->order = BPAR_PARALLEL;
    step->obstacle = (Obstacle){0};
    return true;
}
