#include "nest/flow.h"

#include "nest/algebra.h"

static bool assigns(const Node *node, const void *variable)
{
    return node->target && variable_of(node->target) == variable;
}

bool nodes_assign(const GPtrArray *nodes, const Variable *variable)
{
    return nodes_any(nodes, assigns, variable);
}

Expr *only_value_of(const GPtrArray *all, const Variable *variable)
{
    Expr *value = NULL;
    FOR_EACH (Node, node, all) {
        if (node->kind == NODE_DECLARE || !assigns(node, variable))
            continue;
        if (value || node->kind != NODE_ASSIGN || node->target->kind != EXPR_VARIABLE)
            return NULL;
        value = node->value;
    }
    return value;
}

static bool takes(const Node *node, const Variable *parameter)
{
    return is_routine(node, NULL) && list_has(node->routine->parameters, parameter);
}

static bool writes(const Node *node, const void *variable)
{
    return node->counter == variable || takes(node, variable) || assigns(node, variable);
}

bool nodes_write(const GPtrArray *nodes, const Variable *variable)
{
    return nodes_any(nodes, writes, variable);
}

static bool varies(const Expr *expr, const void *nodes)
{
    return expr->kind == EXPR_VARIABLE && nodes_write(nodes, expr->variable);
}

bool is_invariant(const Expr *expr, const GPtrArray *nodes)
{
    return !expr_any(expr, varies, nodes);
}

bool is_host_work(const Node *node)
{
    return node->is_on_host || ((node->kind == NODE_ASSIGN || node->kind == NODE_DECLARE) &&
                                node->target->kind == EXPR_VARIABLE &&
                                node->target->type->kind != TYPE_ARRAY && !expr_loads(node->value));
}

static void find_addressed(const Expr *expr, bool is_indexed, GPtrArray *variables)
{
    if (!expr)
        return;
    bool is_address = expr->kind == EXPR_ADDRESS || (expr_is_decay(expr) && !is_indexed);
    if (is_address && variable_of(expr->operands[0]))
        list_add_once(variables, variable_of(expr->operands[0]));
    for (int k = 0; k < expr->operand_count; k++)
        find_addressed(expr->operands[k], expr->kind == EXPR_INDEX && k == 0, variables);
}

typedef struct {
    const Routine *routine;
    GPtrArray *variables;
} Sharing;

static bool note_shared(const Node *node, const void *data)
{
    const Sharing *sharing = data;
    Variable *variable = node->target ? variable_of(node->target) : NULL;
    if (variable && !list_has(sharing->routine->locals, variable))
        list_add_once(sharing->variables, variable);
    return false;
}

// Adds the variables through which a routine's calls affect each other.
static void find_shared(const Node *repeat, GPtrArray *variables)
{
    nodes_any(repeat->body, note_shared, &(Sharing){repeat->routine, variables});
    list_append(variables, repeat->routine->references);
    if (repeat->routine->result)
        g_ptr_array_add(variables, repeat->routine->result);
}

static bool note_addressed(const Node *node, const void *variables)
{
    if (is_routine(node, NULL))
        find_shared(node, (GPtrArray *)variables);
    find_addressed(node->target, false, (GPtrArray *)variables);
    find_addressed(node->value, false, (GPtrArray *)variables);
    return false;
}

GPtrArray *nodes_addressed(Unit *unit, const GPtrArray *nodes)
{
    GPtrArray *variables = unit_list(unit);
    nodes_any(nodes, note_addressed, variables);
    return variables;
}

// Whether the variable is live where each enclosing scope ends.
typedef struct Exits {
    int label;
    bool is_live;
    const struct Exits *outer;
} Exits;

// A backward pass for one variable.
typedef struct {
    const Variable *variable;
    bool is_live_outside; // where an exit leaves the nodes
    const Node *watched;
    bool is_watched_live;
    GPtrArray *dead; // if not NULL, gets the assignments whose value is never read
} Liveness;

static bool pass_list(Liveness *pass, const GPtrArray *nodes, bool is_live, const Exits *exits);

static bool pass_assignment(Liveness *pass, const Node *node, bool is_live)
{
    const Variable *variable = pass->variable;
    if (variable_of(node->target) != variable)
        return is_live || expr_mentions(node->target, variable) ||
               expr_mentions(node->value, variable);
    if (!is_live && pass->dead)
        g_ptr_array_add(pass->dead, (Node *)node);
    bool is_whole = node->target->kind == EXPR_VARIABLE;
    return (is_live && !is_whole) || expr_mentions(node->value, variable);
}

// One trial pass reaches the fixed point, since liveness only grows with what is live after.
static bool pass_loop(Liveness *pass, const Node *loop, bool is_live, const Exits *exits)
{
    Liveness trial = {.variable = pass->variable, .is_live_outside = pass->is_live_outside};
    bool at_head = (is_live && loop->kind == NODE_LOOP) ||
                   expr_mentions(loop->end, pass->variable) ||
                   pass_list(&trial, loop->body, false, exits);
    if (pass->dead || pass->watched)
        pass_list(pass, loop->body, at_head, exits);
    return (at_head && loop->counter != pass->variable) || takes(loop, pass->variable) ||
           expr_mentions(loop->begin, pass->variable) ||
           expr_mentions(loop->premise, pass->variable);
}

static bool pass_node(Liveness *pass, const Node *node, bool is_live, const Exits *exits)
{
    switch (node->kind) {
    case NODE_ASSIGN:
    case NODE_DECLARE:
        return pass_assignment(pass, node, is_live);
    case NODE_IF: {
        bool in_body = pass_list(pass, node->body, is_live, exits);
        bool in_otherwise = pass_list(pass, node->otherwise, is_live, exits);
        return in_body || in_otherwise || expr_mentions(node->value, pass->variable);
    }
    case NODE_LOOP:
    case NODE_REPEAT:
        return pass_loop(pass, node, is_live, exits);
    case NODE_SCOPE:
        return pass_list(pass, node->body, is_live, &(Exits){node->label, is_live, exits});
    case NODE_CALL:
        return is_live || expr_mentions(node->value, pass->variable);
    case NODE_EXIT:
        while (exits && exits->label != node->label)
            exits = exits->outer;
        return exits ? exits->is_live : pass->is_live_outside;
    }
    g_assert_not_reached();
}

static bool pass_list(Liveness *pass, const GPtrArray *nodes, bool is_live, const Exits *exits)
{
    for (guint k = nodes->len; k-- > 0;) {
        if (nodes->pdata[k] == pass->watched)
            pass->is_watched_live = is_live;
        is_live = pass_node(pass, nodes->pdata[k], is_live, exits);
    }
    return is_live;
}

bool is_live_before(const GPtrArray *nodes, const Variable *variable, bool is_live_after)
{
    Liveness pass = {.variable = variable, .is_live_outside = is_live_after};
    return pass_list(&pass, nodes, is_live_after, NULL);
}

bool nodes_use(const GPtrArray *nodes, const Variable *variable)
{
    return is_live_before(nodes, variable, false);
}

bool loop_carries(const Node *loop, const Variable *variable)
{
    return nodes_write(loop->body, variable) && nodes_use(loop->body, variable);
}

bool is_live_after_node(const GPtrArray *nodes, const Node *node, const Variable *variable,
                        bool is_live_after)
{
    Liveness pass = {.variable = variable, .is_live_outside = is_live_after, .watched = node};
    pass_list(&pass, nodes, is_live_after, NULL);
    return pass.is_watched_live;
}

bool outlives_iteration(const GPtrArray *nodes, const Node *loop, const Variable *variable,
                        bool is_live_after)
{
    return nodes_write(loop->body, variable) &&
           (nodes_use(loop->body, variable) ||
            is_live_after_node(nodes, loop, variable, is_live_after));
}

static bool is_declaration(const Node *node)
{
    return node->kind == NODE_DECLARE;
}

// A loop with a premise might not end, so it stays for the premise to be checked.
static bool is_empty(const Node *node)
{
    bool has_branches = node->kind == NODE_IF || node->kind == NODE_SCOPE ||
                        (node->kind == NODE_LOOP && !node->premise);
    return has_branches && !node->body->len && !(node->otherwise && node->otherwise->len);
}

static bool sweep(GPtrArray *nodes, const GPtrArray *dead)
{
    bool changed = false;
    for (guint k = nodes ? nodes->len : 0; k-- > 0;) {
        Node *node = nodes->pdata[k];
        changed |= sweep(node->body, dead);
        changed |= sweep(node->otherwise, dead);
        if (list_has(dead, node) || is_empty(node)) {
            changed |= !is_declaration(node);
            g_ptr_array_remove_index(nodes, k);
        }
    }
    return changed;
}

void remove_dead_code(Nest *nest)
{
    g_autoptr(GPtrArray) dead = g_ptr_array_new();
    do {
        g_ptr_array_set_size(dead, 0);
        GPtrArray *addressed = nodes_addressed(nest->unit, nest->body);
        FOR_EACH (Variable, variable, nest->variables) {
            if (list_has(addressed, variable) || !nodes_write(nest->body, variable))
                continue;
            const Capture *capture = nest_capture_of(nest, variable);
            Liveness pass = {.variable = variable, .dead = dead};
            pass_list(&pass, nest->body, capture && capture->is_output, NULL);
        }
    } while (sweep(nest->body, dead));
}
