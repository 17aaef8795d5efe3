#include "emit/routines.h"

#include "emit/kernel.h"
#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/flow.h"

typedef struct {
    Printer printer;
    const char *prefix;
    int count;
} Outlining;

// One function.
typedef struct {
    Nest *nest;
    const Routine *routine;
    const char *name;
    GPtrArray *shared;     // Variable: those of the kernel that it uses, passed after its own
    GPtrArray *references; // Variable: all that it takes by address
} Outline;

static void find_shared(const Outline *outline, const GPtrArray *body)
{
    const Nest *nest = outline->nest;
    GPtrArray *addressed = nodes_addressed(nest->unit, body);
    list_append(outline->references, outline->routine->references);
    FOR_EACH (Variable, variable, nest->variables) {
        if (list_has(outline->routine->locals, variable) || !nodes_mention(body, variable))
            continue;
        const Capture *capture = nest_capture_of(nest, variable);
        FOR_EACH (Expr, length, capture ? capture->lengths : NULL)
            if (length->kind == EXPR_VARIABLE)
                list_add_once(outline->shared, length->variable);
        list_add_once(outline->shared, variable);
        if (variable->type->kind == TYPE_RECORD || nodes_write(body, variable) ||
            list_has(addressed, variable))
            g_ptr_array_add(outline->references, variable);
    }
}

// An array is passed as C passes it.
static bool is_passed_by_address(const Outline *outline, const Variable *variable)
{
    return variable->type->kind != TYPE_ARRAY && list_has(outline->references, variable);
}

static void add_arguments(const Outline *outline, const GPtrArray *variables, GPtrArray *arguments)
{
    Unit *unit = outline->nest->unit;
    FOR_EACH (Variable, variable, variables) {
        Expr *name = expr_variable(unit, variable);
        g_ptr_array_add(arguments,
                        list_has(outline->references, variable) ? make_address(unit, name) : name);
    }
}

// Makes the node a plain call, of which `arguments` are the first.
static void make_plain(const Outline *outline, Node *node, Expr *target, GPtrArray *arguments)
{
    Unit *unit = outline->nest->unit;
    add_arguments(outline, outline->shared, arguments);
    *node = *node_assign(unit, node->place, target,
                         make_call(unit, outline->name, target ? target->type : type_int(unit),
                                   (Expr **)arguments->pdata, (int)arguments->len));
    node->kind = target ? NODE_ASSIGN : NODE_CALL;
}

static void make_calls_plain(const Outline *outline, const GPtrArray *body)
{
    GPtrArray *nodes = nodes_flatten(outline->nest->unit, body);
    FOR_EACH (Node, node, nodes) {
        if (node->routine != outline->routine)
            continue;
        GPtrArray *arguments = unit_list(outline->nest->unit);
        for (int k = 1; k < node->value->operand_count; k++)
            g_ptr_array_add(arguments, node->value->operands[k]);
        make_plain(outline, node, node->target, arguments);
    }
}

// Returns its declaration, and has the body reach it through its address if that is passed.
static const char *take_parameter(const Outline *outline, Variable *variable, GPtrArray *body)
{
    Unit *unit = outline->nest->unit;
    const Type *type = variable->type;
    if (type->kind == TYPE_POINTER && nest_capture_of(outline->nest, variable))
        return array_parameter(outline->nest, variable);
    if (type->kind == TYPE_ARRAY)
        return print_declaration(unit, type_pointer(unit, type->element), variable->name);
    if (!is_passed_by_address(outline, variable))
        return print_declaration(unit, type, variable->name);
    const Type *address = type_pointer(unit, type);
    bool is_untyped = outline->routine->callback;
    Expr *pointer =
        make_verbatim(unit, address,
                      is_untyped ? unit_format(unit, "((%s)%s)",
                                               print_declaration(unit, address, ""), variable->name)
                                 : variable->name);
    nodes_replace(unit, body, expr_variable(unit, variable),
                  make_index(unit, pointer, make_long(unit, 0)));
    return is_untyped ? unit_format(unit, "const void *%s", variable->name)
                      : print_declaration(unit, address, variable->name);
}

static void write_function(Printer printer, const Outline *outline, GPtrArray *body)
{
    Unit *unit = outline->nest->unit;
    Variable *result = outline->routine->result;
    GPtrArray *parameters = unit_list(unit);
    printer.declared = unit_list(unit);
    list_append(printer.declared, outline->routine->parameters);
    list_append(printer.declared, outline->shared);
    FOR_EACH (Variable, variable, printer.declared)
        add_text(parameters, take_parameter(outline, variable, body));
    write_list(
        printer.writer,
        unit_format(unit, "static %s %s(", result ? result->type->name : "void", outline->name),
        parameters, parameters->len ? ")" : "void)");
    write_open(printer.writer, "%s", "");
    if (result) {
        write_line(printer.writer, "%s = {0};",
                   print_declaration(unit, result->type, result->name));
        g_ptr_array_add(printer.declared, result);
    }
    write_spaces(&printer, body);
    write_nodes(&printer, body);
    if (result)
        write_line(printer.writer, "return %s;", result->name);
    write_close(printer.writer, "\n");
}

static void outline_scope(Outlining *outlining, Node *scope, const Node *repeat)
{
    Nest *nest = outlining->printer.nest;
    Unit *unit = nest->unit;
    const Routine *routine = repeat->routine;
    const char *name =
        unit_format(unit, "%s_%s%d", outlining->prefix, routine->name, ++outlining->count);
    Outline outline = {nest, routine, name, unit_list(unit), unit_list(unit)};
    GPtrArray *body = repeat->body, *arguments = unit_list(unit);
    g_ptr_array_set_size(body, (int)body->len - 1); // the exit
    find_shared(&outline, body);
    make_calls_plain(&outline, body);
    write_function(outlining->printer, &outline, body);
    if (routine->callback) {
        routine->callback->name = name;
        g_ptr_array_remove(scope->body, (Node *)repeat);
        return;
    }
    add_arguments(&outline, routine->parameters, arguments);
    make_plain(&outline, scope, routine->result ? expr_variable(unit, routine->result) : NULL,
               arguments);
}

static void outline_within(Outlining *outlining, const GPtrArray *nodes)
{
    FOR_EACH (Node, node, nodes) {
        outline_within(outlining, node->body);
        outline_within(outlining, node->otherwise);
        const Node *last = node->kind == NODE_SCOPE && node->body->len
                               ? node->body->pdata[node->body->len - 1]
                               : NULL;
        if (last && is_routine(last, NULL))
            outline_scope(outlining, node, last);
    }
}

void outline_routines(Writer *writer, const Printer *kernel, const char *name, GPtrArray *nodes)
{
    Outlining outlining = {*kernel, name, 0};
    outlining.printer.writer = writer;
    outline_within(&outlining, nodes);
}
