#include "schedule/fission.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "placement/alignment.h"

enum { MOST_PARTS = 64 };

// The statements of one loop's body, and which must not run later than which.
typedef struct {
    const Step *step;
    const Node *loop;
    GPtrArray *parts;
    uint64_t precedes[MOST_PARTS];
} Graph;

// While a tree is being cut, its leaves are the model's own nodes and its loops are copies.
static bool makes(const Node *node, const void *data)
{
    const Access *access = data;
    return node == access->node || (node->counter && node->counter == access->node->counter);
}

static uint64_t parts_making(const Graph *graph, const Access *access)
{
    uint64_t parts = 0;
    for (guint k = 0; k < graph->parts->len; k++) {
        const Node *part = graph->parts->pdata[k];
        if (makes(part, access) || nodes_any(part->body, makes, access) ||
            nodes_any(part->otherwise, makes, access))
            parts |= UINT64_C(1) << k;
    }
    return parts;
}

static void add_edges(Graph *graph, uint64_t earlier, uint64_t later)
{
    for (guint k = 0; k < graph->parts->len; k++)
        if (earlier >> k & 1)
            graph->precedes[k] |= later;
}

static void add_conflict_edges(Graph *graph)
{
    const GPtrArray *conflicts = model_conflicts(graph->step->model);
    FOR_EACH (Conflict, conflict, conflicts) {
        int depth = position_depth_of(&conflict->first->position, graph->loop);
        if (depth >= 0 && position_depth_of(&conflict->second->position, graph->loop) >= 0 &&
            conflict_directions(conflict, depth, depth, depth))
            add_edges(graph, parts_making(graph, conflict->first),
                      parts_making(graph, conflict->second));
    }
}

// Parts that share a variable stay together, unless each makes its own private use of it.
static void add_variable_edges(Graph *graph, const Variable *variable)
{
    const Step *step = graph->step;
    if (!nodes_write(graph->parts, variable))
        return;
    bool is_shared =
        is_live_after_node(step->body, graph->loop, variable, list_has(step->live, variable));
    uint64_t users = 0;
    for (guint k = 0; k < graph->parts->len; k++) {
        GPtrArray *part = list_of(step->analysis->nest->unit, graph->parts->pdata[k]);
        is_shared |= nodes_use(part, variable);
        users |= (uint64_t)nodes_mention(part, variable) << k;
    }
    if (is_shared)
        add_edges(graph, users, users);
}

static void close_graph(Graph *graph)
{
    guint count = graph->parts->len;
    for (guint via = 0; via < count; via++) {
        graph->precedes[via] |= UINT64_C(1) << via;
        for (guint k = 0; k < count; k++)
            if (graph->precedes[k] >> via & 1)
                graph->precedes[k] |= graph->precedes[via];
    }
}

// The first strongly connected group, among the remaining parts, that waits for no other.
static uint64_t next_group(const Graph *graph, uint64_t remaining)
{
    for (guint k = 0;; k++) {
        uint64_t before = 0;
        for (guint other = 0; other < graph->parts->len; other++)
            before |= (graph->precedes[other] >> k & 1) << other;
        if (remaining >> k & 1 && !(before & remaining & ~graph->precedes[k]))
            return before & graph->precedes[k];
    }
}

static GPtrArray *cut(const Step *step, Node *loop, bool is_deep)
{
    Unit *unit = step->analysis->nest->unit;
    Graph graph = {step, loop, unit_list(unit), {0}};
    FOR_EACH (Node, node, loop->body)
        list_append(graph.parts, is_deep && node->kind == NODE_LOOP ? cut(step, node, true)
                                                                    : list_of(unit, node));
    if (graph.parts->len >= MOST_PARTS || nodes_escape(loop->body))
        return list_of(unit, loop);
    add_conflict_edges(&graph);
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        add_variable_edges(&graph, variable);
    close_graph(&graph);
    GPtrArray *pieces = unit_list(unit);
    for (uint64_t remaining = (UINT64_C(1) << graph.parts->len) - 1, group = 0; remaining;
         remaining &= ~group) {
        group = next_group(&graph, remaining);
        Node *piece = node_with_body(unit, loop, unit_list(unit));
        for (guint k = 0; k < graph.parts->len; k++)
            if (group >> k & 1)
                g_ptr_array_add(piece->body, graph.parts->pdata[k]);
        g_ptr_array_add(pieces, piece);
    }
    return pieces;
}

static bool does_work(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->kind == NODE_ASSIGN;
}

GPtrArray *cut_statements(const Step *step, bool is_deep)
{
    Unit *unit = step->analysis->nest->unit;
    GPtrArray *pieces = cut(step, step_loop(step), is_deep), *copies = unit_list(unit);
    FOR_EACH (Node, piece, pieces)
        if (nodes_any(piece->body, does_work, NULL))
            g_ptr_array_add(copies, node_copy(unit, piece));
    return copies;
}

bool gains_from_shifts(const Step *step, const GPtrArray *pieces)
{
    g_autoptr(GArray) apart = g_array_new(false, false, sizeof(bpar_reference));
    FOR_EACH (Access, access, step->model->accesses) {
        g_autoptr(isl_pw_aff) offset = isl_pw_aff_sub(isl_pw_aff_copy(access->values[0]),
                                                      affine_dimension(access->position.domain, 0));
        guint array = 0;
        g_ptr_array_find(step->analysis->arrays, access->array, &array);
        bpar_reference reference = {.array = (int)array};
        for (; reference.statement < (int)pieces->len && offset &&
               pw_aff_is_constant(offset, &reference.offset);
             reference.statement++)
            if (nodes_any(((Node *)pieces->pdata[reference.statement])->body, is_copy_of,
                          access->node))
                g_array_append_val(apart, reference);
    }
    long shifts[MOST_PARTS];
    bpar_reference *references = (bpar_reference *)(void *)apart->data;
    int count = (int)apart->len, arrays = (int)step->analysis->arrays->len;
    long shifted = bpar_align(references, count, (int)pieces->len, arrays, shifts);
    for (int k = 0; k < count; k++)
        references[k].statement = 0;
    return shifted < bpar_align(references, count, 1, arrays, shifts);
}
