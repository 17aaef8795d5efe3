#include "machine/combiner.h"

#include "base/pages.h"

// A table doubles each time that it fills, up to 1,048,576 sums. It is full at a quarter of its
// slots.
enum { FIRST_SIZE_LOG = 8, LAST_SIZE_LOG = 22 };

static void allocate(Combiner *combiner, int node, int size_log)
{
    SumTable *table = &combiner->tables[node];
    table->capacity = (1U << size_log) / 4;
    table->slot_of = g_new(uint32_t, table->capacity + 1);
    size_t row_bytes = (table->capacity + 2) * sizeof(BuranPartial);
    size_t slot_bytes = ((1U << size_log) + table->capacity) * sizeof(uint32_t);
    combiner->partials[node] =
        (BuranPartials){buran_table_new(row_bytes), buran_table_new(slot_bytes), 64 - size_log};
}

void buran_combiner_init(Combiner *combiner, int node_count, void (*send)(void *, const Token *),
                         void *context)
{
    *combiner = (Combiner){.partials = g_new(BuranPartials, node_count),
                           .tables = g_new0(SumTable, node_count),
                           .node_count = node_count,
                           .active = g_new(int, node_count),
                           .send = send,
                           .context = context};
    for (int node = 0; node < node_count; node++)
        allocate(combiner, node, 1); // with no room
}

static void free_table(Combiner *combiner, int node)
{
    g_free(combiner->partials[node].row);
    g_free(combiner->partials[node].slots);
    g_free(combiner->tables[node].slot_of);
}

void buran_combiner_clear(Combiner *combiner)
{
    for (int node = 0; node < combiner->node_count; node++)
        free_table(combiner, node);
    g_free(combiner->partials);
    g_free(combiner->tables);
    g_free(combiner->active);
}

static void flush_node(Combiner *combiner, int node)
{
    SumTable *table = &combiner->tables[node];
    const BuranPartials *partials = &combiner->partials[node];
    Token token = table->model;
    for (uint32_t i = 1; i <= table->count; i++) {
        token.datum = partials->row[i].datum;
        token.multiplicity = partials->row[i].addends;
        partials->row[i].addends = partials->slots[table->slot_of[i]] = 0;
        combiner->send(combiner->context, &token);
    }
    table->count = 0;
}

static void make_room(Combiner *combiner, int node)
{
    flush_node(combiner, node);
    int size_log = MAX(FIRST_SIZE_LOG, 64 - combiner->partials[node].shift + 1);
    if (size_log > LAST_SIZE_LOG)
        return;
    free_table(combiner, node);
    allocate(combiner, node, size_log);
}

void buran_combiner_add(Combiner *combiner, const Token *addend)
{
    SumTable *table = &combiner->tables[addend->node];
    if (table->count == table->capacity)
        make_room(combiner, addend->node);
    if (!table->listed) {
        combiner->active[combiner->active_count++] = addend->node;
        table->listed = true;
        table->model = *addend;
    }
    const BuranPartials *partials = &combiner->partials[addend->node];
    uint32_t *slot = buran_home_slot(partials, addend->datum.key);
    while (*slot)
        slot++;
    *slot = ++table->count;
    partials->row[*slot] = (BuranPartial){addend->datum, 1};
    table->slot_of[*slot] = (uint32_t)(slot - partials->slots);
}

bool buran_combiner_flush(Combiner *combiner)
{
    bool any = combiner->active_count > 0;
    while (combiner->active_count) {
        int node = combiner->active[--combiner->active_count];
        combiner->tables[node].listed = false;
        flush_node(combiner, node);
    }
    return any;
}
