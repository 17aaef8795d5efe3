#include "schedule/step.h"

#include "nest/flow.h"

Step *step_new(Analysis *analysis, GPtrArray *body, const GPtrArray *live)
{
    Unit *unit = analysis->nest->unit;
    Step *step = g_new(Step, 1);
    *step = (Step){analysis,
                   live,
                   body,
                   model_new(analysis, body),
                   BPAR_SINGLE,
                   .panel_axis = NO_AXIS,
                   .results = unit_list(unit),
                   .scratch = unit_list(unit),
                   .tallies = unit_list(unit)};
    return step;
}

void step_free(void *step)
{
    if (((Step *)step)->tuned)
        step_free(((Step *)step)->tuned);
    model_free(((Step *)step)->model);
    g_free(step);
}

static void find_marked_axes(Step *step)
{
    for (int axis = 0; axis < step->axes.count; axis++)
        step->axes.loops[axis] = unit_list(step->analysis->nest->unit);
    FOR_EACH (Loop, loop, step->model->loops)
        if (loop->node->axis != NO_AXIS)
            g_ptr_array_add(step->axes.loops[loop->node->axis], loop->node);
}

void step_remodel(Step *step)
{
    model_free(step->model);
    step->model = model_new(step->analysis, step->body);
    find_marked_axes(step);
}

Step *step_like(const Step *step, GPtrArray *body)
{
    Step *copy = step_new(step->analysis, body, step->live);
    copy->order = step->order;
    copy->has_terms = step->has_terms;
    copy->axes.count = step->axes.count;
    find_marked_axes(copy);
    return copy;
}

Node *step_loop(const Step *step)
{
    Node *only = step->body->len == 1 ? step->body->pdata[0] : NULL;
    return only && only->kind == NODE_LOOP ? only : NULL;
}

bool step_is_shared(const Step *step)
{
    return step->order != BPAR_SINGLE && step->order != BPAR_RELAY;
}

const Result *step_result(const Step *step, const Variable *variable)
{
    FOR_EACH (Result, result, step->results)
        if (result->variable == variable || list_has(result->companions, variable))
            return result;
    return NULL;
}

bool step_keeps(const Step *step, const Variable *variable)
{
    return nodes_write(step->body, variable) &&
           (list_has(step->live, variable) || nodes_use(step->body, variable));
}

bool step_refuse(Step *step, Place place, const char *advice, const char *cause)
{
    if (!step->obstacle.cause)
        step->obstacle = (Obstacle){place, cause, advice};
    return false;
}
