// The calls that compiled code makes.
#include "machine/machine.h"

#include <inttypes.h>

// What is known of a send before it runs.
struct Site {
    Token token;
    const Send *send;
    bool combines;
    bool usually_valid; // if so, any multiplicity from 1 to below infinity is
};

static void check_send(BuranMachine *machine, const Send *send, int64_t multiplicity)
{
    if (send->node && !dfl_check_token(send->node, send->entry, send->masked, multiplicity,
                                       send->place, &machine->error))
        buran_abandon(machine);
}

static void port_send(BuranPort *port, int number, BuranKey key, BuranValue value,
                      int64_t multiplicity)
{
    BuranMachine *machine = (BuranMachine *)port;
    const Site *site = &machine->sites[number];
    Token token = site->token;
    token.datum = (BuranDatum){key, value};
    token.multiplicity = multiplicity;
    if (site->combines) {
        buran_combiner_add(&machine->combiner, &token);
        return;
    }
    if (!site->usually_valid || multiplicity < 1 || multiplicity == DFL_INFINITE)
        check_send(machine, site->send, multiplicity);
    if (site->send->sender)
        buran_post(machine, &token);
    else if (!buran_feed(machine, &token))
        buran_abandon(machine);
}

static void port_send_literals(BuranPort *port, int first, int last)
{
    BuranMachine *machine = (BuranMachine *)port;
    Token token;
    for (int number = first; number <= last; number++)
        if (!buran_literal_token(machine->sites[number].send, &token, &machine->error) ||
            !buran_feed(machine, &token))
            buran_abandon(machine);
}

static const Check *check_numbered(const BuranMachine *machine, int number)
{
    return &g_array_index(machine->program->checks, Check, number);
}

__attribute__((noreturn)) static void port_fail(BuranPort *port, int number, int64_t value)
{
    BuranMachine *machine = (BuranMachine *)port;
    const Check *check = check_numbered(machine, number);
    if (check->field)
        dfl_check_field(check->field, value, check->expr->place, &machine->error);
    else if (check->expr->kind == EXPR_CELL)
        buran_fail_at(&machine->error, check->expr->place,
                      "the index %" PRId64 " is outside the array '%s'", value,
                      check->expr->symbol->name);
    else
        buran_fail_at(&machine->error, check->expr->place, "%s", check->expr->operation->fault);
    buran_abandon(machine);
}

static BuranValue port_read(BuranPort *port, int number, int64_t first, int64_t second)
{
    BuranMachine *machine = (BuranMachine *)port;
    const Expr *expr = check_numbered(machine, number)->expr;
    BuranValue value;
    if (!buran_data_read(machine->data[expr->symbol->number], expr, first, second, &value,
                         &machine->error))
        buran_abandon(machine);
    return value;
}

static void *port_allocate(BuranPort *port, int number, int64_t low, int64_t high)
{
    BuranMachine *machine = (BuranMachine *)port;
    uint64_t cells = MAX(1, dfl_cell_count(low, high));
    void *array = g_try_malloc0_n(cells, sizeof(BuranValue));
    if (!array) {
        buran_fail_at(&machine->error, check_numbered(machine, number)->expr->place,
                      "there is no memory for an array of %" PRIu64 " cells", cells);
        buran_abandon(machine);
    }
    g_ptr_array_add(machine->arrays, array);
    return array;
}

static void run_host(BuranMachine *machine, const void *data)
{
    machine->data = data;
    machine->program->host(&machine->port);
}

bool buran_run_host(BuranMachine *machine, DataTable *const *data)
{
    buran_guard(machine, run_host, (const void *)data);
    return !machine->failed;
}

static Site site_of(const Send *send, const Fabric *fabric)
{
    return (Site){buran_token_for(send), send, fabric->combines_addends && buran_combines(send),
                  !send->node ||
                      dfl_check_token(send->node, send->entry, send->masked, 2, send->place, NULL)};
}

void buran_port_init(BuranMachine *machine)
{
    const GPtrArray *sends = machine->tree->sends;
    machine->sites = g_new(Site, sends->len);
    for (guint i = 0; i < sends->len; i++)
        machine->sites[i] = site_of(g_ptr_array_index(sends, i), machine->fabric);
    machine->port = (BuranPort){.partials = machine->combiner.partials,
                                .send = port_send,
                                .send_literals = port_send_literals,
                                .fail = port_fail,
                                .read = port_read,
                                .allocate = port_allocate};
}
