#include "machine/machine.h"

enum { DEFAULT_WINDOW = 16 };
#define NOTHING_WAITS INT64_MAX

void buran_guard(BuranMachine *machine, void (*work)(BuranMachine *, const void *),
                 const void *context)
{
    jmp_buf escape, *outer = machine->escape;
    machine->escape = &escape;
    if (setjmp(escape) == 0)
        work(machine, context);
    machine->escape = outer;
}

void buran_abandon(BuranMachine *machine)
{
    machine->failed = true;
    longjmp(*machine->escape, 1);
}

// ---- Routing and admission ----

static inline void dispatch(BuranMachine *machine, const Token *token,
                            void (*carry)(BuranMachine *, int, const Token *))
{
    bool is_routed = machine->cores > 1 && token->node < TOKEN_RESULT;
    int core = is_routed ? buran_route(&machine->routes[token->node], token) : 0;
    if (core != EVERY_CORE)
        carry(machine, core, token);
    else
        for (core = 0; core < machine->cores; core++)
            carry(machine, core, token);
}

static bool is_void(const Token *token)
{
    return token->multiplicity == 0 && token->entry != ENTRY_FINALIZER;
}

void buran_post(BuranMachine *machine, const Token *token)
{
    if (is_void(token))
        return;
    int64_t priority = buran_priority(machine->tree, token);
    if (priority > machine->horizon)
        buran_agenda_add(&machine->held, (Appointment){.turn = (double)priority, .token = *token});
    else
        dispatch(machine, token, machine->fabric->post);
}

static void post_sum(void *machine, const Token *token)
{
    buran_post(machine, token);
}

static int64_t next_held(const BuranMachine *machine)
{
    return machine->held.count ? (int64_t)buran_agenda_next_turn(&machine->held) : NOTHING_WAITS;
}

// Collective. Lets the work finish, and admits a window from the least priority that waits on any
// rank. `wanted` is that of the token which the host holds. False if there is none, or on failure.
static bool admit_more(BuranMachine *machine, int64_t wanted)
{
    if (machine->all_failed)
        return false;
    machine->fabric->settle(machine);
    int64_t next = machine->fabric->agree(machine, MIN(wanted, next_held(machine)));
    machine->failed = machine->all_failed = machine->error != NULL;
    if (machine->failed || next == NOTHING_WAITS)
        return false;
    machine->horizon = next + machine->window - 1;
    while (next_held(machine) <= machine->horizon) {
        Appointment held = buran_agenda_take(&machine->held);
        dispatch(machine, &held.token, machine->fabric->feed);
    }
    return true;
}

void buran_catch_up(BuranMachine *machine)
{
    int64_t window_start = machine->horizon - machine->window + 1;
    if (!machine->failed)
        admit_more(machine, window_start);
}

bool buran_feed(BuranMachine *machine, const Token *token)
{
    int64_t priority = buran_priority(machine->tree, token);
    while (priority > machine->horizon && !machine->failed)
        admit_more(machine, priority);
    if (!machine->failed && !is_void(token))
        dispatch(machine, token, machine->fabric->feed);
    return !machine->failed;
}

bool buran_run(BuranMachine *machine, GError **error)
{
    while (admit_more(machine, NOTHING_WAITS))
        ;
    machine->horizon = machine->window - 1;
    return buran_pass_on(error, machine->error ? g_error_copy(machine->error) : NULL);
}

// ---- Arrival ----

// Two tokens that were both copied would meet on every core. Each core gets both, and can tell.
static const char *note_copy(BuranMachine *machine, const Token *token)
{
    machine->copied[token->node] |= 1U << token->entry;
    if (machine->copied[token->node] != (1U << ENTRY_FIRST | 1U << ENTRY_SECOND))
        return NULL;
    return "masks a field of the node's distribution, and so does a token for the other input; "
           "only one input's may";
}

void buran_arrive(BuranMachine *machine, Store *store, const Token *token, BuranNodeCode *code)
{
    const Node *node = dfl_node(machine->tree, token->node);
    const char *fault = NULL;
    if (G_UNLIKELY(dfl_masked_routing(node, token->entry, token->masked)))
        fault = note_copy(machine, token);
    if (G_LIKELY(!fault && !(fault = buran_match(store, token, code, &machine->port))))
        return;
    char *name = buran_describe_token(node, token);
    buran_fail_at(&machine->error, node->place, "%s %s", name, fault);
    g_free(name);
    buran_abandon(machine);
}

char *buran_unmatched(BuranMachine *machine)
{
    Leftovers leftovers = {0};
    machine->fabric->find_leftovers(machine, &leftovers);
    return buran_leftovers_report(&leftovers, machine->tree);
}

// ---- Life ----

void buran_machine_init(BuranMachine *machine, const Fabric *fabric, const BuranProgram *program,
                        int cores, long window)
{
    const Program *tree = program->tree;
    int node_count = (int)tree->nodes->len;
    *machine = (BuranMachine){.fabric = fabric,
                              .program = program,
                              .tree = tree,
                              .cores = cores,
                              .arrays = g_ptr_array_new_with_free_func(g_free),
                              .routes = g_new(Route, node_count),
                              .copied = g_new0(uint8_t, node_count),
                              .window = window > 0 ? MIN(window, 1L << 32) : DEFAULT_WINDOW};
    machine->horizon = machine->window - 1;
    for (int i = 0; i < node_count; i++)
        buran_route_init(&machine->routes[i], dfl_node(tree, i), cores);
    buran_combiner_init(&machine->combiner, node_count, post_sum, machine);
    buran_port_init(machine);
}

void buran_machine_free(BuranMachine *machine)
{
    machine->fabric->clear(machine);
    buran_combiner_clear(&machine->combiner);
    buran_agenda_clear(&machine->held);
    g_clear_pointer(&machine->results, buran_sorter_free);
    g_clear_error(&machine->error);
    g_ptr_array_unref(machine->arrays);
    g_free(machine->sites);
    g_free(machine->routes);
    g_free(machine->copied);
    g_free(machine);
}
