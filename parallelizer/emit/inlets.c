#include "emit/inlets.h"

#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/capture.h"
#include "nest/flow.h"
#include "nest/text.h"

static bool declares(Stmt *stmt, void *data)
{
    Variable **sought = data;
    if (list_has(stmt->variables, *sought))
        *sought = NULL;
    return true;
}

static bool is_file_wide(const Nest *nest, Variable *variable)
{
    if (variable->storage != STORAGE_GLOBAL)
        return false;
    walk_stmt(nest->function->body, &(Visitor){.stmt = declares, .data = (void *)&variable});
    return variable;
}

// The program's variable that the capture is all or part of, or points into; or NULL.
static Variable *holder_of(const Nest *nest, const Capture *capture)
{
    const Expr *origin = capture->origin;
    Variable *holder = variable_of(expr_is_decay(origin) ? origin->operands[0] : origin);
    return holder && !nest_owns(nest, holder) ? holder : NULL;
}

bool is_written(const Launch *launch, const Capture *capture)
{
    return capture->is_output && nodes_write(launch->all, capture->variable);
}

bool is_read(const Launch *launch, const Capture *capture)
{
    return !nodes_write(launch->all, capture->variable) ||
           nodes_use(launch->all, capture->variable);
}

bool is_in_memory(const Nest *nest, const Capture *capture)
{
    const Variable *holder = holder_of(nest, capture);
    return capture_lvalue(capture) && (!holder || holder->address_taken || holder->is_external);
}

Route route_of(const Launch *launch, const Capture *capture)
{
    Variable *holder = holder_of(launch->nest, capture);
    if (capture->origin->kind == EXPR_OPAQUE || type_is_variable(capture->variable->type))
        return BY_VALUE;
    if (!holder)
        return DERIVED;
    if (is_file_wide(launch->nest, holder))
        return GLOBAL;
    bool is_copied = capture->origin->type->kind != TYPE_RECORD && !is_written(launch, capture) &&
                     !is_in_memory(launch->nest, capture);
    return is_copied ? BY_VALUE : BY_ADDRESS;
}

bool is_needed(const Launch *launch, const Capture *capture)
{
    return is_read(launch, capture) || is_written(launch, capture);
}

const char *inlet_of(const Launch *launch, const Capture *capture)
{
    return unit_format(launch->unit, "bpar_in_%s", capture->variable->name);
}

static void note_holder(const Launch *launch, const Capture *capture)
{
    Variable *holder = holder_of(launch->nest, capture);
    if (holder && expr_is_decay(capture->origin))
        list_add_once(launch->site->arrays, holder);
    if (holder && route_of(launch, capture) == BY_ADDRESS)
        list_add_once(launch->site->addressed, holder);
    launch->site->writes_memory |=
        is_written(launch, capture) && is_in_memory(launch->nest, capture);
}

bool is_argument(const Launch *launch, const Capture *capture)
{
    Route route = route_of(launch, capture);
    return is_needed(launch, capture) && (route == BY_VALUE || route == BY_ADDRESS);
}

static const char *inlet_type(const Launch *launch, const Capture *capture)
{
    // gcc warns of a variable that has no value yet if its address is passed as constant.
    if (is_written(launch, capture) ||
        (expr_is_decay(capture->origin) && nodes_store_through(launch->all, capture->variable)))
        return "void *";
    bool is_pointer =
        route_of(launch, capture) == BY_ADDRESS || capture->variable->type->kind == TYPE_POINTER;
    return is_pointer ? "const void *" : capture->variable->type->name;
}

void write_heading(const Launch *launch, Writer *writer, const char *opening, bool is_named)
{
    GPtrArray *parameters = unit_list(launch->unit);
    FOR_EACH (Capture, capture, launch->nest->captures) {
        const char *type = inlet_type(launch, capture);
        if (is_argument(launch, capture))
            add_text(parameters, is_named ? unit_format(launch->unit, "%s%s%s", type,
                                                        g_str_has_suffix(type, "*") ? "" : " ",
                                                        inlet_of(launch, capture))
                                          : type);
    }
    write_list(
        writer, opening, parameters,
        unit_format(launch->unit, "%s)%s", parameters->len ? "" : "void", is_named ? "" : ";"));
}

void describe_site(const Launch *launch)
{
    Unit *unit = launch->unit;
    GPtrArray *arguments = unit_list(unit);
    FOR_EACH (Capture, capture, launch->nest->captures) {
        if (is_needed(launch, capture))
            note_holder(launch, capture);
        if (is_argument(launch, capture))
            add_text(arguments,
                     unit_format(unit, "%s%s", route_of(launch, capture) == BY_ADDRESS ? "&" : "",
                                 print_expr(unit, capture_source(launch->nest, capture->origin))));
    }
    launch->site->call =
        unit_format(unit, "%s(%s)", launch->interface->name, join(unit, arguments, ", "));
}

void write_refusal(const Launch *launch, const char *requirement)
{
    if (!requirement)
        return;
    write_line(launch->writer, "if (!(%s))", requirement);
    write_line(launch->writer, "    return 0;");
}

static void write_inlet(const Launch *launch, const Capture *capture)
{
    write_line(launch->writer, "const void *%s = %s%s;", inlet_of(launch, capture),
               capture_lvalue(capture) ? "&" : "", print_exactly(launch->unit, capture->origin));
}

const char *place_of(const Launch *launch, const Capture *capture)
{
    Unit *unit = launch->unit;
    return unit_format(unit, "*(%s)%s",
                       print_declaration(unit, type_pointer(unit, capture->variable->type), ""),
                       inlet_of(launch, capture));
}

static const char *initial_value(const Launch *launch, const Capture *capture)
{
    Route route = route_of(launch, capture);
    if (route != BY_VALUE && capture_lvalue(capture))
        return place_of(launch, capture);
    if (route == DERIVED)
        return print_exactly(launch->unit, capture->origin);
    return unit_format(launch->unit, "%s%s",
                       capture->variable->type->kind == TYPE_POINTER ? "(void *)" : "",
                       inlet_of(launch, capture));
}

// Whether its address rests on a pointer that was itself loaded, or on a variable subscript.
static bool is_far_fetched(const Nest *nest, const Capture *capture)
{
    const Expr *element = capture->origin;
    while (element->kind == EXPR_MEMBER)
        element = element->operands[0];
    const Capture *root = nest_capture_of(nest, root_of(element));
    return element->kind == EXPR_INDEX && (element->operands[1]->kind != EXPR_INTEGER || !root ||
                                           !holder_of(nest, root) || is_reference(root->origin));
}

static bool is_sure_in(Unit *unit, Expr *expr, Variable *variable)
{
    GPtrArray *found = unit_list(unit);
    if (expr)
        find_sure(expr, is_same, expr_variable(unit, variable), found);
    return found->len;
}

// Whether the nodes use the variable under no condition, looking inside loops only if `is_deep`.
static bool is_sure_among(Unit *unit, const GPtrArray *nodes, Variable *variable, bool is_deep)
{
    FOR_EACH (Node, node, nodes) {
        Expr *parts[] = {node->target, node->value, node->begin, node->end};
        for (size_t k = 0; k < G_N_ELEMENTS(parts); k++)
            if (is_sure_in(unit, parts[k], variable))
                return true;
        if (is_deep && node->kind == NODE_LOOP && is_sure_among(unit, node->body, variable, true))
            return true;
    }
    return false;
}

// Whether the original reads the capture before its first iteration or, if `is_deep`, in every one.
static bool is_reached(const Launch *launch, const Capture *capture, bool is_deep)
{
    const Nest *nest = launch->nest;
    if (!is_deep && nest->stmt->expr && nest->stmt->expr->op == OP_AND)
        return false;
    FOR_EACH (Capture, later, nest->captures)
        if (is_sure_in(nest->unit, later->origin, capture->variable) &&
            is_reached(launch, later, is_deep))
            return true;
    return is_sure_among(nest->unit, nest->prologue, capture->variable, is_deep) ||
           is_sure_among(nest->unit, nest->body, capture->variable, is_deep);
}

// The loop might have tested a pointer before it followed it, or never have reached it.
void write_capture(const Launch *launch, const Capture *capture)
{
    Unit *unit = launch->unit;
    const Variable *variable = capture->variable;
    if (is_needed(launch, capture) && route_of(launch, capture) == DERIVED &&
        capture_lvalue(capture)) {
        write_refusal(launch, root_of(capture->origin)->name);
        write_inlet(launch, capture);
        if (!is_reached(launch, capture, !is_far_fetched(launch->nest, capture)))
            write_refusal(launch,
                          unit_format(unit, "BPAR_IS_MAPPED(%s)", inlet_of(launch, capture)));
    }
    bool is_scalar_variable =
        capture->origin->kind == EXPR_VARIABLE && variable->type->kind != TYPE_RECORD;
    if (is_needed(launch, capture) && is_in_memory(launch->nest, capture) && !is_scalar_variable &&
        route_of(launch, capture) != BY_VALUE) {
        write_line(launch->writer, "if (bpar_live)");
        write_line(launch->writer, "    bpar_acquire(%s, %ld, %d);", inlet_of(launch, capture),
                   (long)variable->type->size, is_written(launch, capture));
    }
    const char *declaration = type_is_variable(variable->type)
                                  ? unit_format(unit, "void *%s", variable->name)
                                  : print_declaration(unit, variable->type, variable->name);
    write_line(launch->writer, "%s = %s;", declaration,
               is_read(launch, capture) ? initial_value(launch, capture) : "{0}");
}

void write_global_inlets(const Launch *launch, const GPtrArray *captures)
{
    FOR_EACH (Capture, capture, captures)
        if (is_needed(launch, capture) && route_of(launch, capture) == GLOBAL)
            write_inlet(launch, capture);
}
