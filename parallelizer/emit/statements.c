#include "emit/statements.h"

#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/text.h"

static bool involves(const Node *node, const Variable *variable)
{
    return node_mentions(node, variable) || nodes_mention(node->body, variable) ||
           nodes_mention(node->otherwise, variable);
}

static bool is_private_to(const GPtrArray *nodes, const Variable *variable)
{
    return !nodes || !nodes_use(nodes, variable);
}

// Whether some block inside the nodes can declare the variable, or every one that uses it can.
static bool belongs_inside(const GPtrArray *nodes, const Variable *variable)
{
    FOR_EACH (Node, node, nodes)
        if (node_mentions(node, variable) || !is_private_to(node->body, variable) ||
            !is_private_to(node->otherwise, variable))
            return false;
    return true;
}

// The node whose assignment can be the variable's declaration, or NULL.
static const Node *initialiser_of(const GPtrArray *nodes, const Variable *variable)
{
    FOR_EACH (Node, node, nodes)
        if (node->kind != NODE_DECLARE && involves(node, variable))
            return node->kind == NODE_ASSIGN && is_variable(node->target, variable) &&
                           !expr_mentions(node->value, variable)
                       ? node
                       : NULL;
    return NULL;
}

static void declare_variables(Printer *printer, const GPtrArray *nodes, GPtrArray *initialisers)
{
    FOR_EACH (Variable, variable, printer->nest->variables) {
        if (list_has(printer->declared, variable) || is_variable_array(variable->type) ||
            !nodes_mention(nodes, variable) || nodes_any(nodes, counts_with, variable) ||
            belongs_inside(nodes, variable))
            continue;
        g_ptr_array_add(printer->declared, variable);
        const Node *initialiser = initialiser_of(nodes, variable);
        if (initialiser)
            g_ptr_array_add(initialisers, (Node *)initialiser);
        else
            write_line(printer->writer, "%s%s;",
                       print_declaration(printer->nest->unit, variable->type, variable->name),
                       type_is_arithmetic(variable->type) ? " = 0" : "");
    }
}

static void write_assignment(Printer *printer, const Node *node, bool declares)
{
    Unit *unit = printer->nest->unit;
    const Type *type = node->target->type;
    const char *target = print_exactly(unit, node->target);
    if (declares) {
        write_line(printer->writer, "%s = %s;", print_declaration(unit, type, target),
                   print_converted(unit, node->value));
    } else if (node->value->kind == EXPR_LIST || type->kind == TYPE_ARRAY) {
        write_open(printer->writer, "%s", "");
        write_line(printer->writer, "%s = %s;", print_declaration(unit, type, "bpar_initial"),
                   print_exactly(unit, node->value));
        write_line(printer->writer, "__builtin_memcpy(&%s, &bpar_initial, sizeof bpar_initial);",
                   target);
        write_close(printer->writer, "");
    } else {
        write_line(printer->writer, "%s;", print_assignment(unit, node->target, node->value));
    }
}

static bool add_allocated(const Node *node, const void *variables)
{
    if (node->room != ROOM_AUTOMATIC)
        list_add_once((GPtrArray *)variables, node->target->variable);
    return false;
}

void write_spaces(const Printer *printer, const GPtrArray *nodes)
{
    GPtrArray *variables = unit_list(printer->nest->unit);
    nodes_any(nodes, add_allocated, variables);
    FOR_EACH (Variable, variable, variables)
        write_line(printer->writer, "BPAR_SPACE(bpar_space_%s);", variable->name);
}

static void write_automatic(const Printer *printer, const Node *node)
{
    Unit *unit = printer->nest->unit;
    const Type *type = node->target->type;
    const char *declarator = node->target->variable->name;
    for (int k = 0; type->element; type = type->element) {
        Expr *length =
            type->length < 0 ? node->value->operands[k++] : make_long(unit, type->length);
        declarator = unit_format(unit, "%s[%s]", declarator, print_exactly(unit, length));
    }
    write_line(printer->writer, "%s;", print_declaration(unit, type, declarator));
}

static void write_allocated(const Printer *printer, const Node *node)
{
    Unit *unit = printer->nest->unit;
    const char *name = node->target->variable->name;
    write_line(printer->writer, "%s = bpar_reuse(&bpar_space_%s, %s, %d);",
               print_declaration(unit, type_pointer(unit, node->target->type->element), name), name,
               print_exactly(unit, node->value), node->room == ROOM_ZEROED);
}

// An `if` whose first branch is empty is written the other way round.
static Expr *condition_of(Unit *unit, const Node *node)
{
    return node->body->len ? node->value : make_not(unit, node->value);
}

static GPtrArray *branch_of(const Node *node)
{
    return node->body->len ? node->body : node->otherwise;
}

static void write_if(Printer *printer, const Node *node)
{
    Writer *writer = printer->writer;
    write_open(writer, "if (%s)", print_exactly(writer->unit, condition_of(writer->unit, node)));
    write_nodes(printer, branch_of(node));
    if (node->body->len && node->otherwise->len) {
        writer->depth--;
        write_open(writer, "} else");
        write_nodes(printer, node->otherwise);
    }
    write_close(writer, "");
}

static void write_counted(Printer *printer, const Node *loop)
{
    Unit *unit = printer->nest->unit;
    const char *pragma = loop->style == LOOP_VECTOR     ? "BPAR_INDEPENDENT"
                         : loop->style == LOOP_UNROLLED ? "BPAR_UNROLL"
                                                        : NULL;
    const char *end = print_exactly(unit, loop->end);
    // A bound with a branch in it would part gcc's pragma from its loop.
    bool is_named = expr_size(loop->end) > 3 || expr_loads(loop->end);
    if (is_named) {
        const char *name = unit_format(unit, "bpar_end%d", ++printer->labels);
        write_line(printer->writer, "const %s %s = %s;", loop->counter->type->name, name, end);
        end = name;
    }
    write_for(printer->writer, pragma, loop->counter->type->name, loop->counter->name,
              print_converted(unit, loop->begin), end,
              loop->stride ? unit_format(unit, "%d", loop->stride) : NULL);
    g_ptr_array_add(printer->declared, loop->counter);
    write_nodes(printer, loop->body);
    g_ptr_array_remove(printer->declared, loop->counter);
    write_end_for(printer->writer);
}

static const char *first_address(Unit *unit, const Node *loop, Expr *element)
{
    Expr *first = expr_replace(unit, element, expr_variable(unit, loop->counter), loop->begin);
    return unit_format(unit, "&%s, sizeof(%s)", print_exactly(unit, first), element->type->name);
}

static void open_if_it_runs(const Printer *printer, const Node *loop)
{
    Unit *unit = printer->nest->unit;
    write_open(printer->writer, "if (%s)",
               print_exactly(unit, make_comparison(unit, OP_LESS, loop->begin, loop->end)));
}

static void write_aligned(Printer *printer, const Node *loop)
{
    Unit *unit = printer->nest->unit;
    Writer *writer = printer->writer;
    open_if_it_runs(printer, loop);
    write_line(writer, "bpar_parts bpar_part = bpar_cut_row(%s, %s,",
               print_converted(unit, loop->begin), print_converted(unit, loop->end));
    write_line(writer, "        %s, %d);", first_address(unit, loop, loop->anchor),
               loop->is_repeatable);
    write_open(writer, "while (bpar_next_part(&bpar_part))");
    Node *part = node_with_body(unit, loop, loop->body);
    part->begin = make_verbatim(unit, type_long(unit), "bpar_part.begin");
    part->end =
        make_cast(unit, loop->counter->type, make_verbatim(unit, type_long(unit), "bpar_part.end"));
    write_counted(printer, part);
    write_close(writer, "");
    write_close(writer, "");
}

static bool is_streamed(const Expr *expr, const void *counter)
{
    return expr->kind == EXPR_INDEX && type_is_arithmetic(expr->type) &&
           expr->operands[0]->kind == EXPR_VARIABLE &&
           is_variable(strip_widening(expr->operands[1]), counter);
}

static void write_prefetches(const Printer *printer, const Node *loop)
{
    Unit *unit = printer->nest->unit;
    GPtrArray *streams = nodes_collect(unit, loop->body, is_streamed, loop->counter);
    FOR_EACH (Expr, element, streams)
        write_line(printer->writer, "bpar_look_ahead(%s, %s);", first_address(unit, loop, element),
                   print_exactly(unit, make_difference(unit, loop->end, loop->begin)));
}

static void write_with_rows(Printer *printer, const Node *loop)
{
    Unit *unit = printer->nest->unit;
    Node *copy = node_copy(unit, loop);
    copy->rows = NULL;
    open_if_it_runs(printer, loop);
    FOR_EACH (Expr, row, loop->rows) {
        const char *name = unit_format(unit, "bpar_row%d", ++printer->labels);
        write_line(printer->writer, "%s = %s;", print_declaration(unit, row->type, name),
                   print_exactly(unit, row));
        nodes_replace(unit, copy->body, row, make_verbatim(unit, row->type, name));
    }
    write_loop(printer, copy);
    write_close(printer->writer, "");
}

// The condition holds in the first iteration, in the second, or in none.
static void write_alternate(Printer *printer, const Node *loop)
{
    Unit *unit = printer->nest->unit;
    const Node *only = loop->body->pdata[0];
    Expr *counter = expr_variable(unit, loop->counter);
    const char *name = unit_format(unit, "bpar_first%d", ++printer->labels);
    Node *strided = node_with_body(unit, loop, branch_of(only));
    strided->style = LOOP_VECTOR;
    strided->stride = 2;
    strided->begin = make_verbatim(unit, counter->type, name);
    Expr *skips =
        make_not(unit, expr_replace(unit, condition_of(unit, only), counter, loop->begin));
    open_if_it_runs(printer, loop);
    write_line(printer->writer, "const %s %s = %s;", counter->type->name, name,
               print_converted(unit, make_sum(unit, loop->begin, skips)));
    write_open(
        printer->writer, "if (%s)",
        print_exactly(unit, expr_replace(unit, condition_of(unit, only), counter, strided->begin)));
    write_counted(printer, strided);
    write_close(printer->writer, "");
    write_close(printer->writer, "");
}

void write_loop(Printer *printer, const Node *loop)
{
    if (loop->style == LOOP_ALTERNATE) {
        write_alternate(printer, loop);
        return;
    }
    if (loop->rows && loop->rows->len) {
        write_with_rows(printer, loop);
        return;
    }
    if (loop->style == LOOP_PREFETCHED)
        write_prefetches(printer, loop);
    (loop->anchor ? write_aligned : write_counted)(printer, loop);
}

static bool relabel(const Node *node, const void *data)
{
    const int *labels = data;
    if (node->kind == NODE_EXIT && node->label == labels[0])
        ((Node *)node)->label = labels[1];
    return false;
}

// Copies of a scope share its label, so each gets a new one, from numbers that no scope has.
static void write_scope(Printer *printer, const Node *scope)
{
    int labels[] = {scope->label, -++printer->labels};
    GPtrArray *body = nodes_copy(printer->nest->unit, scope->body);
    nodes_any(body, relabel, labels);
    write_open(printer->writer, "%s", "");
    write_nodes(printer, body);
    write_close(printer->writer, "");
    write_line(printer->writer, "bpar_exit%d:;", -labels[1]);
}

static void write_node(Printer *printer, Node *node, bool declares)
{
    switch (node->kind) {
    case NODE_ASSIGN:
        write_assignment(printer, node, declares);
        break;
    case NODE_DECLARE:
        if (node->value)
            (node->room == ROOM_AUTOMATIC ? write_automatic : write_allocated)(printer, node);
        break;
    case NODE_IF:
        write_if(printer, node);
        break;
    case NODE_LOOP:
        if (node->style == LOOP_PRODUCT)
            printer->write_product(printer, node);
        else
            write_loop(printer, node);
        break;
    case NODE_REPEAT:
        write_open(printer->writer, "for (;;)");
        write_nodes(printer, node->body);
        write_close(printer->writer, "");
        break;
    case NODE_SCOPE:
        write_scope(printer, node);
        break;
    case NODE_EXIT:
        write_line(printer->writer, "goto bpar_exit%d;", -node->label);
        break;
    case NODE_CALL:
        if (node->target)
            write_assignment(printer, node, false);
        else
            write_line(printer->writer, "%s;", print_exactly(printer->nest->unit, node->value));
        break;
    }
}

void write_nodes(Printer *printer, const GPtrArray *nodes)
{
    guint outer = printer->declared->len;
    g_autoptr(GPtrArray) initialisers = g_ptr_array_new();
    declare_variables(printer, nodes, initialisers);
    FOR_EACH (Node, node, nodes)
        write_node(printer, node, list_has(initialisers, node));
    g_ptr_array_set_size(printer->declared, (int)outer);
}
