#include "nest/algebra.h"
#include "nest/failure.h"
#include "nest/lower.h"
#include "nest/order.h"

// Far above any real nest, even with its calls inlined.
enum { MOST_NODES = 3000 };

static const char *const INNER_CASE = "a case lies inside another statement";

Node *lower_add(Lowering *lowering, NodeKind kind, GPtrArray *out)
{
    if (--lowering->budget < 0)
        nest_refuse(lowering->nest, lowering->nest->stmt->place, NULL,
                    "it is too costly to analyse, with over %d statements", MOST_NODES);
    Node *node = node_new(lowering->unit, kind, lowering->stmt->place);
    g_ptr_array_add(out, node);
    return node;
}

void lower_assign(Lowering *lowering, Expr *target, Expr *value, GPtrArray *out)
{
    Node *node = lower_add(lowering, NODE_ASSIGN, out);
    node->target = target;
    node->value = value;
}

Expr *lower_declare(Lowering *lowering, const char *name, const Type *type, GPtrArray *out)
{
    Expr *variable = expr_variable(lowering->unit, nest_variable(lowering->nest, name, type));
    lower_add(lowering, NODE_DECLARE, out)->target = variable;
    return variable;
}

Expr *lower_temporary(Lowering *lowering, const char *name, Expr *value, GPtrArray *out)
{
    Expr *variable =
        expr_variable(lowering->unit, nest_variable(lowering->nest, name, value->type));
    lower_assign(lowering, variable, value, out);
    return variable;
}

void lower_exit(Lowering *lowering, int label, GPtrArray *out)
{
    lower_add(lowering, NODE_EXIT, out)->label = label;
}

bool lower_failure(Lowering *lowering, GPtrArray *out)
{
    if (list_has(lowering->nest->uncounted, lowering->stmt))
        return false;
    g_ptr_array_add(out, failure_guard(lowering->nest, lowering->stmt));
    return true;
}

static bool is_exit(const Node *node, const void *label)
{
    return node->kind == NODE_EXIT && node->label == *(const int *)label;
}

static bool always_exits(const GPtrArray *nodes)
{
    const Node *last = nodes->len ? nodes->pdata[nodes->len - 1] : NULL;
    return last && (last->kind == NODE_EXIT || (last->kind == NODE_IF && always_exits(last->body) &&
                                                always_exits(last->otherwise)));
}

// The nodes end the scope. `if (c) { a; exit; } b` becomes `if (c) a else b`, and so on inwards.
static void exits_to_branches(GPtrArray *nodes, int label)
{
    for (guint k = 0; k < nodes->len; k++) {
        Node *node = nodes->pdata[k];
        if (is_exit(node, &label)) {
            g_ptr_array_set_size(nodes, (int)k);
            return;
        }
        if (node->kind != NODE_IF || !(nodes_any(node->body, is_exit, &label) ||
                                       nodes_any(node->otherwise, is_exit, &label)))
            continue;
        GPtrArray *other = always_exits(node->body)        ? node->otherwise
                           : always_exits(node->otherwise) ? node->body
                                                           : NULL;
        while (other && nodes->len > k + 1)
            g_ptr_array_add(other, g_ptr_array_steal_index(nodes, k + 1));
        if (k + 1 == nodes->len) {
            exits_to_branches(node->body, label);
            exits_to_branches(node->otherwise, label);
        }
    }
}

void lower_scope(Lowering *lowering, int label, GPtrArray *nodes, GPtrArray *out)
{
    exits_to_branches(nodes, label);
    if (nodes_any(nodes, is_exit, &label)) {
        Node *scope = lower_add(lowering, NODE_SCOPE, out);
        scope->label = label;
        out = scope->body;
    }
    list_append(out, nodes);
}

// A pointer that only ever leads to new memory is replaced at once, so that the branch for a failed
// allocation is never looked at. A case could jump past it.
static void initialise(Lowering *lowering, Variable *variable, Expr *local, GPtrArray *out)
{
    Expr *value = lower_expr(lowering, variable->initializer, out);
    lower_assign(lowering, local, value, out);
    const Stmt *around = lowering->stmt->parent->parent;
    Variable *row = row_at(value);
    if (!row || !nest_owns(lowering->nest, row) || variable->is_assigned ||
        variable->address_taken || (around && around->kind == STMT_SWITCH))
        return;
    row->name = variable->name;
    g_hash_table_insert(lowering->frame->values, variable, value);
}

static void lower_variable(Lowering *lowering, Variable *variable, Expr *length, GPtrArray *out)
{
    if (variable->storage == STORAGE_GLOBAL) {
        nest_refuse(lowering->nest, lowering->stmt->place, "declare it outside the function",
                    "it declares the external variable '%s'", variable->name);
        return;
    }
    bool is_steady = variable->is_const || (!variable->is_assigned && !variable->address_taken);
    bool is_table = is_steady && variable->initializer && !variable->type->holds_pointer;
    bool lasts = variable->storage == STORAGE_STATIC_LOCAL && !is_table;
    if (lasts && (lowering->nest->is_block || has_home(lowering->nest, variable)))
        return;
    if (lasts || variable->has_cleanup) {
        if (!lowering->nest->obstacle.cause)
            lowering->nest->lasting = variable;
        nest_refuse(lowering->nest, variable->place, "pass it in as an argument",
                    "'%s' keeps state from one iteration to the next", variable->name);
        return;
    }
    Expr *twin = is_table ? lower_table(lowering->unit, variable) : NULL;
    if (twin) {
        g_hash_table_insert(lowering->frame->values, variable, twin);
        return;
    }
    Expr *local = lower_declare(lowering, variable->name, variable->type, out);
    ((Node *)out->pdata[out->len - 1])->value = length;
    g_hash_table_insert(lowering->frame->values, variable, local);
    if (variable->initializer)
        initialise(lowering, variable, local, out);
}

static void list_lengths(Expr *lengths, GPtrArray *out)
{
    if (lengths && lengths->kind == EXPR_BINARY && lengths->op == OP_COMMA) {
        list_lengths(lengths->operands[0], out);
        lengths = lengths->operands[1];
    }
    if (lengths)
        g_ptr_array_add(out, lengths);
}

// Takes from the list as many as the type needs, where they stand innermost first.
static Expr *lower_lengths(Lowering *lowering, const Type *type, GPtrArray *lengths, GPtrArray *out)
{
    int count = 0;
    for (const Type *level = type; level->element; level = level->element)
        count += level->length < 0;
    if (count > (int)lengths->len)
        return NULL;
    Expr *list = expr_new(lowering->unit, EXPR_LIST, type_long(lowering->unit), count);
    for (int k = count; k-- > 0;)
        list->operands[k] = g_ptr_array_steal_index(lengths, 0);
    return lower_operands(lowering, list, 0, out);
}

static void lower_declaration(Lowering *lowering, const Stmt *stmt, GPtrArray *out)
{
    GPtrArray *lengths = unit_list(lowering->unit);
    list_lengths(stmt->expr, lengths);
    bool is_understood = true;
    FOR_EACH (Variable, variable, stmt->variables) {
        Expr *length = is_variable_array(variable->type)
                           ? lower_lengths(lowering, variable->type, lengths, out)
                           : NULL;
        is_understood &= length || !type_is_variable(variable->type);
        lower_variable(lowering, variable, length, out);
    }
    if (!is_understood || lengths->len)
        nest_refuse(lowering->nest, stmt->place, "declare it before the loop",
                    "it declares a variable-length type other than an array");
}

static void lower_if(Lowering *lowering, Stmt *stmt, GPtrArray *out)
{
    Expr *condition = lower_condition(lowering, stmt->expr, out);
    if (condition->kind == EXPR_INTEGER) {
        lower_stmt(lowering, condition->value ? stmt->body : stmt->otherwise, out);
        return;
    }
    Node *node = lower_add(lowering, NODE_IF, out);
    node->value = condition;
    lower_stmt(lowering, stmt->body, node->body);
    lower_stmt(lowering, stmt->otherwise, node->otherwise);
}

static Expr *matches(Lowering *lowering, Expr *selector, const Stmt *label, GPtrArray *out)
{
    Expr *value = make_cast(lowering->unit, selector->type, lower_expr(lowering, label->expr, out));
    return expr_binary(lowering->unit, type_int(lowering->unit), OP_EQUAL, selector, value);
}

static Expr *matches_no_case(Lowering *lowering, Expr *selector, const Stmt *block, GPtrArray *out)
{
    Expr *none = expr_integer(lowering->unit, type_int(lowering->unit), 1);
    FOR_EACH (Stmt, child, block->children)
        for (const Stmt *label = child; label->kind == STMT_CASE; label = label->body)
            if (label->expr)
                none = make_and(lowering->unit, none,
                                make_not(lowering->unit, matches(lowering, selector, label, out)));
    return none;
}

// Each run of statements gets the condition that its own labels match or that control falls in.
static void lower_cases(Lowering *lowering, Expr *selector, const Stmt *block, GPtrArray *out)
{
    Node *run = NULL;
    FOR_EACH (Stmt, child, block->children) {
        Stmt *stmt = child;
        for (; stmt->kind == STMT_CASE; stmt = stmt->body) {
            Expr *entered = stmt->expr ? matches(lowering, selector, stmt, out)
                                       : matches_no_case(lowering, selector, block, out);
            if (run && !always_exits(run->body))
                entered = expr_binary(lowering->unit, entered->type, OP_OR, run->value, entered);
            run = lower_add(lowering, NODE_IF, out);
            run->value = entered;
        }
        lower_stmt(lowering, stmt, run ? run->body : unit_list(lowering->unit));
    }
}

static bool refuse_inner_case(Stmt *stmt, void *data)
{
    const Lowering *lowering = data;
    if (stmt->is_jump_target && stmt->kind != STMT_LABEL && stmt->parent->kind != STMT_CASE &&
        stmt->parent != lowering->stmt->body)
        nest_refuse(lowering->nest, stmt->place, NULL, "%s", INNER_CASE);
    return stmt->kind != STMT_SWITCH;
}

static void lower_switch(Lowering *lowering, Stmt *stmt, GPtrArray *out)
{
    if (stmt->body->kind != STMT_BLOCK) {
        nest_refuse(lowering->nest, stmt->place, NULL, "a switch has no braces");
        return;
    }
    // Such a case may lie in a branch that is never lowered.
    walk_stmt(stmt->body, &(Visitor){.stmt = refuse_inner_case, .data = lowering});
    Expr *selector =
        lower_temporary(lowering, "selector", lower_expr(lowering, stmt->expr, out), out);
    Frame *frame = lowering->frame;
    int outer = frame->break_label;
    frame->break_label = ++lowering->nest->labels;
    GPtrArray *cases = unit_list(lowering->unit);
    lower_cases(lowering, selector, stmt->body, cases);
    lower_scope(lowering, frame->break_label, cases, out);
    frame->break_label = outer;
}

static void lower_jump(Lowering *lowering, const char *keyword, int label, GPtrArray *out)
{
    if (label)
        lower_exit(lowering, label, out);
    else
        nest_refuse(lowering->nest, lowering->stmt->place, "test for it in a loop of its own",
                    "a %s leaves it early", keyword);
}

static void lower_return(Lowering *lowering, Stmt *stmt, GPtrArray *out)
{
    Variable *result = lowering->frame->result;
    Expr *value = stmt->expr ? lower_expr(lowering, stmt->expr, out) : NULL;
    if (result && value)
        lower_assign(lowering, expr_variable(lowering->unit, result),
                     make_cast(lowering->unit, result->type, value), out);
    lower_jump(lowering, "return", lowering->frame->return_label, out);
}

static void lower_by_kind(Lowering *lowering, Stmt *stmt, GPtrArray *out)
{
    switch (stmt->kind) {
    case STMT_EMPTY:
        break;
    case STMT_EXPR:
        lower_effects(lowering, stmt->expr, out);
        break;
    case STMT_DECLARE:
        lower_declaration(lowering, stmt, out);
        break;
    case STMT_BLOCK:
        lower_children(lowering, stmt, out);
        break;
    case STMT_LABEL:
        lower_stmt(lowering, stmt->body, out);
        break;
    case STMT_GOTO:
        lower_goto(lowering, stmt, out);
        break;
    case STMT_IF:
        lower_if(lowering, stmt, out);
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
        lower_loop(lowering, stmt, out);
        break;
    case STMT_SWITCH:
        lower_switch(lowering, stmt, out);
        break;
    case STMT_BREAK:
        lower_jump(lowering, "break", lowering->frame->break_label, out);
        break;
    case STMT_CONTINUE:
        lower_jump(lowering, "continue", lowering->frame->continue_label, out);
        break;
    case STMT_RETURN:
        lower_return(lowering, stmt, out);
        break;
    case STMT_OPAQUE:
        nest_refuse(lowering->nest, stmt->place, NULL, "it holds assembly or another extension");
        break;
    default:
        nest_refuse(lowering->nest, stmt->place, NULL, "%s", INNER_CASE);
    }
}

void lower_stmt(Lowering *lowering, Stmt *stmt, GPtrArray *out)
{
    if (!stmt || lowering->nest->obstacle.cause)
        return;
    Stmt *outer = lowering->stmt;
    lowering->stmt = stmt;
    declare_at_home(lowering, stmt, out);
    if (!stmt_fails(stmt) || !lower_failure(lowering, out))
        lower_by_kind(lowering, stmt, out);
    lowering->stmt = outer;
}

// What the block returns goes to a variable that counts as read afterwards. A loop's body may not
// break or return, since nothing would show that it had.
static void lower_block(Lowering *lowering)
{
    Nest *nest = lowering->nest;
    Frame *frame = lowering->frame;
    int label = ++nest->labels;
    *(nest->stmt->parent ? &frame->continue_label : &frame->return_label) = label;
    if (nest->function->result->kind != TYPE_VOID) {
        frame->result = unit_allocate(nest->unit, sizeof *frame->result);
        *frame->result = (Variable){"result", nest->function->result, .storage = STORAGE_GLOBAL};
    }
    GPtrArray *nodes = unit_list(nest->unit);
    lower_stmt(lowering, nest->stmt, nodes);
    lower_scope(lowering, label, nodes, nest->body);
}

void lower_nest(Nest *nest)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Frame frame = {.values = values};
    Lowering lowering = {nest, nest->unit, &frame, nest->stmt, .budget = MOST_NODES};
    lowering.unordered = unit_list(nest->unit);
    lowering.addressed = unit_list(nest->unit);
    if (nest->is_block)
        lower_block(&lowering);
    else
        lower_stmt(&lowering, nest->stmt, nest->body);
    refuse_entries(nest);
    check_order(nest, lowering.unordered);
}
