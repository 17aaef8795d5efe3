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

void step_remodel(Step *step)
{
    model_free(step->model);
    step->model = model_new(step->analysis, step->body);
}

Node *step_loop(const Step *step)
{
    Node *only = step->body->len == 1 ? step->body->pdata[0] : NULL;
    return only && only->kind == NODE_LOOP ? only : NULL;
}

bool step_is_shared(const Step *step)
{
    return step->order == BPAR_PARALLEL || step->order == BPAR_PIPELINE;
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
