// Matchers, execution units and links each serve one queue in order. So when a token arrives, it is
// known at once when its turn will come, when its packets will run, and when their tokens will
// leave. Arrivals are then the only events.
#include "model/model.h"

#include "machine/machine.h"

#include <math.h>

enum { NO_LINK = -1 };

typedef struct {
    Store store;
    double matcher_free, executor_free; // the ticks at which each finishes what it has been given
    CoreLoad load;
} Core;

typedef struct {
    BuranMachine machine;
    Timing timing;
    int module_cores;
    Core *cores;
    double *link_free; // for each module
    Agenda events;     // arrivals at `core`, or first at the link of module `via`
    double epoch, end; // when the host's tokens arrive; when the last unit finishes
    Core *running;     // NULL between arrivals
    BuranNodeCode *code;
} Model;

static void match_for(Core *core, double ticks)
{
    core->matcher_free += ticks;
    core->load.matcher_ticks += ticks;
}

// Also charges the operations that node code has counted since the last call.
static void execute_for(Model *model, double ticks)
{
    ticks += (double)model->machine.port.operations * model->timing.operation;
    model->machine.port.operations = 0;
    model->running->executor_free += ticks;
    model->running->load.executor_ticks += ticks;
}

static void depart(Model *model, Appointment *event)
{
    int from = (int)(model->running - model->cores), module = from / model->module_cores;
    execute_for(model, model->timing.output);
    event->turn = model->running->executor_free + (event->core == from ? 0 : model->timing.hop);
    if (event->core / model->module_cores != module)
        event->via = module;
}

static void post(BuranMachine *machine, int core, const Token *token)
{
    Model *model = (Model *)machine;
    Appointment event = {.turn = model->epoch, .token = *token, .core = core, .via = NO_LINK};
    if (model->running)
        depart(model, &event);
    if (token->node == TOKEN_RESULT)
        buran_keep_result(machine, token);
    else
        buran_agenda_add(&model->events, event);
}

static void run_packets(BuranPort *port, const BuranDatum *token, int input,
                        const BuranDatum *partners, long count)
{
    Model *model = (Model *)port;
    Core *core = model->running;
    for (long i = 0; i < count; i++) {
        match_for(core, model->timing.packet);
        core->executor_free = fmax(core->executor_free, core->matcher_free);
        execute_for(model, model->timing.execute);
        model->code(port, token, input, &partners[i], 1);
        execute_for(model, 0);
    }
    core->load.packets += count;
}

static void arrive(Model *model, const Appointment *event)
{
    const Token *token = &event->token;
    Core *core = model->running = &model->cores[event->core];
    long stored = core->store.count;
    core->load.tokens++;
    core->matcher_free = fmax(core->matcher_free, event->turn);
    match_for(core, model->timing.match + (token->entry >= ENTRY_ADDEND ? model->timing.add : 0));
    model->code = model->machine.program->nodes[token->node];
    buran_arrive(&model->machine, &core->store, token, run_packets);
    if (core->store.count > stored)
        match_for(core, model->timing.store);
    model->end = fmax(model->end, fmax(core->matcher_free, core->executor_free));
    model->running = NULL;
}

static void cross_link(Model *model, Appointment event)
{
    double *link_free = &model->link_free[event.via];
    *link_free = fmax(*link_free, event.turn) + model->timing.link;
    event.turn = *link_free + model->timing.crossing;
    event.via = NO_LINK;
    buran_agenda_add(&model->events, event);
}

static void run_events(BuranMachine *machine, const void *unused)
{
    (void)unused;
    Model *model = (Model *)machine;
    while (model->events.count) {
        Appointment event = buran_agenda_take(&model->events);
        if (event.via == NO_LINK)
            arrive(model, &event);
        else
            cross_link(model, event);
    }
    model->epoch = model->end;
}

static void settle(BuranMachine *machine)
{
    if (!machine->failed)
        buran_guard(machine, run_events, NULL);
}

static int64_t agree(BuranMachine *machine, int64_t value)
{
    (void)machine;
    return value;
}

static void find_leftovers(BuranMachine *machine, Leftovers *leftovers)
{
    for (int i = 0; i < machine->cores; i++)
        buran_leftovers_collect(leftovers, &((Model *)machine)->cores[i].store);
}

static void clear(BuranMachine *machine)
{
    Model *model = (Model *)machine;
    for (int i = 0; i < machine->cores; i++)
        buran_store_clear(&model->cores[i].store);
    buran_agenda_clear(&model->events);
    g_free(model->cores);
    g_free(model->link_free);
}

BuranMachine *buran_model_new(const BuranProgram *program, int cores, long window,
                              const Timing *timing)
{
    static const Fabric fabric = {
        post, post, settle, agree, find_leftovers, clear, .combines_addends = false};
    Model *model = g_new0(Model, 1);
    buran_machine_init(&model->machine, &fabric, program, cores, window);
    model->timing = *timing;
    model->module_cores = (int)timing->module_cores;
    model->cores = g_new0(Core, cores);
    model->link_free = g_new0(double, cores / model->module_cores + 1);
    for (int i = 0; i < cores; i++)
        buran_store_init(&model->cores[i].store, program->tree);
    return &model->machine;
}

double buran_model_ticks(const BuranMachine *machine)
{
    return ((const Model *)machine)->end;
}

CoreLoad buran_model_load(const BuranMachine *machine, int core)
{
    const Core *own = &((const Model *)machine)->cores[core];
    CoreLoad load = own->load;
    load.peak_tokens = own->store.peak;
    return load;
}
