#include "emit/launch.h"

#include "emit/bounds.h"
#include "emit/descriptors.h"
#include "emit/results.h"
#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/capture.h"
#include "nest/flow.h"
#include "nest/text.h"
#include "schedule/cost.h"
#include "schedule/tune.h"

// How a capture reaches the launch function.
typedef enum {
    BY_VALUE,   // an argument
    BY_ADDRESS, // an argument that points at it
    GLOBAL,     // its address, or that of the array, is taken before any local name can hide it
    DERIVED     // from other captures
} Route;

typedef struct {
    Writer *writer;
    Unit *unit;
    Nest *nest;
    const Interface *interface;
    GPtrArray *all; // Node: prologue, body and epilogue
    Site *site;
} Launch;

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

static bool is_written(const Launch *launch, const Capture *capture)
{
    return capture->is_output && nodes_write(launch->all, capture->variable);
}

static bool is_read(const Launch *launch, const Capture *capture)
{
    return !nodes_write(launch->all, capture->variable) ||
           nodes_use(launch->all, capture->variable);
}

// Whether a pointer could lead to the capture's place.
static bool is_in_memory(const Nest *nest, const Capture *capture)
{
    const Variable *holder = holder_of(nest, capture);
    return capture_lvalue(capture) && (!holder || holder->address_taken || holder->is_external);
}

static Route route_of(const Launch *launch, const Capture *capture)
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

static bool is_needed(const Launch *launch, const Capture *capture)
{
    return is_read(launch, capture) || is_written(launch, capture);
}

// The name of the argument or the pointer by which the capture arrives.
static const char *inlet_of(const Launch *launch, const Capture *capture)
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

static void write_heading(const Launch *launch, Writer *prototypes)
{
    Unit *unit = launch->unit;
    GPtrArray *parameters = unit_list(unit), *types = unit_list(unit), *arguments = unit_list(unit);
    FOR_EACH (Capture, capture, launch->nest->captures) {
        Route route = route_of(launch, capture);
        if (is_needed(launch, capture))
            note_holder(launch, capture);
        if (!is_needed(launch, capture) || route == GLOBAL || route == DERIVED)
            continue;
        bool is_pointer = route == BY_ADDRESS || capture->variable->type->kind == TYPE_POINTER;
        // gcc warns of a variable that has no value yet if its address is passed as constant.
        const char *type = is_written(launch, capture) ? "void *"
                           : is_pointer                ? "const void *"
                                                       : capture->variable->type->name;
        add_text(types, type);
        add_text(parameters, unit_format(unit, "%s%s%s", type, is_pointer ? "" : " ",
                                         inlet_of(launch, capture)));
        add_text(arguments,
                 unit_format(unit, "%s%s", route == BY_ADDRESS ? "&" : "",
                             print_expr(unit, capture_source(launch->nest, capture->origin))));
    }
    const char *opening = unit_format(unit, "static int %s(", launch->interface->name);
    write_list(prototypes, opening, types, types->len ? ");" : "void);");
    write_list(launch->writer, opening, parameters, types->len ? ")" : "void)");
    launch->site->call =
        unit_format(unit, "%s(%s)", launch->interface->name, join(unit, arguments, ", "));
}

static void write_refusal(const Launch *launch, const char *requirement)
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

// The capture's place in the program, as an lvalue.
static const char *place_of(const Launch *launch, const Capture *capture)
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

// The loop might have tested a pointer before it followed it, or never have reached it.
static void write_capture(const Launch *launch, const Capture *capture)
{
    Unit *unit = launch->unit;
    const Variable *variable = capture->variable;
    if (is_needed(launch, capture) && route_of(launch, capture) == DERIVED &&
        capture_lvalue(capture)) {
        write_refusal(launch, root_of(capture->origin)->name);
        write_inlet(launch, capture);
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

static void write_values(const Launch *launch, isl_set *context)
{
    Unit *unit = launch->unit;
    GPtrArray *fields = unit_list(unit), *summed = unit_list(unit);
    FOR_EACH (Variable, variable, launch->interface->values)
        add_text(fields, unit_format(unit, "bpar_values.%s = %s;", variable->name, variable->name));
    FOR_EACH (Step, step, launch->interface->plan->steps)
        FOR_EACH (Result, result, step->results)
            if (has_terms(step, result)) {
                const char *field =
                    unit_format(unit, "bpar_values.bpar_room_%s", result->variable->name);
                const char *room = room_text(step, context, result);
                add_text(fields,
                         unit_format(unit, "%s = %s;", field,
                                     list_has(summed, result->variable)
                                         ? unit_format(unit, "bpar_max(%s, %s)", field, room)
                                         : room));
                g_ptr_array_add(summed, result->variable);
            }
    FOR_EACH (Variable, variable, launch->interface->kept)
        if (!starts_unset(launch->nest, variable))
            add_text(fields,
                     unit_format(unit, "bpar_result.%s = %s;", variable->name, variable->name));
    // With its padding zeroed, a repeated launch has the same bytes.
    write_line(launch->writer, "struct %s_values bpar_values;", launch->interface->name);
    write_line(launch->writer, "__builtin_memset(&bpar_values, 0, sizeof bpar_values);");
    if (launch->interface->kept->len) {
        write_line(launch->writer, "struct %s_result bpar_result;", launch->interface->name);
        write_line(launch->writer, "__builtin_memset(&bpar_result, 0, sizeof bpar_result);");
    }
    FOR_EACH (char, field, fields)
        write_line(launch->writer, "%s", field);
}

// Returns the fields of bpar_nest that name the cells.
static const char *write_cells(const Launch *launch)
{
    Unit *unit = launch->unit;
    GPtrArray *cells = unit_list(unit);
    FOR_EACH (Capture, capture, launch->nest->captures)
        if (is_needed(launch, capture) && is_in_memory(launch->nest, capture) &&
            route_of(launch, capture) != BY_VALUE)
            add_text(cells,
                     unit_format(unit, "{%s, %ld, %d}", inlet_of(launch, capture),
                                 (long)capture->variable->type->size, is_written(launch, capture)));
    if (!cells->len)
        return "0, 0";
    write_list(launch->writer, "const bpar_cell bpar_cells[] = {", cells, "};");
    return unit_format(unit, "bpar_cells, %u", cells->len);
}

static void write_checks(const Launch *launch, isl_set *context, const GPtrArray *footprints)
{
    Unit *unit = launch->unit;
    const Plan *plan = launch->interface->plan;
    GPtrArray *operations = unit_list(unit), *terms = unit_list(unit);
    FOR_EACH (Expr, check, plan->analysis->checks)
        write_refusal(launch, print_exactly(unit, check));
    FOR_EACH (Step, step, plan->steps) {
        add_text(terms, unit_format(unit, "bpar_operations[%u]", operations->len));
        add_text(operations, operations_text(plan->analysis, step->body));
    }
    write_list(launch->writer, "const double bpar_operations[] = {", operations, "};");
    write_refusal(launch, plan_is_shared(plan) || gains_from_tuning(plan->steps->pdata[0])
                              ? unit_format(unit, "BPAR_WORTHWHILE(%s)", join(unit, terms, " + "))
                              : "bpar_live");
    FOR_EACH (Parameter, parameter, plan->analysis->parameters)
        write_line(launch->writer, "const long %s = %s;", parameter->name,
                   print_exactly(unit, parameter->value));
    write_refusal(launch, condition_text(plan->analysis, plan->analysis->context, context));
    GPtrArray *sizes = size_checks(plan, context, footprints);
    FOR_EACH (char, check, sizes)
        write_refusal(launch, check);
}

static void write_submission(const Launch *launch, const GPtrArray *footprints)
{
    const Plan *plan = launch->interface->plan;
    g_autoptr(isl_set) context = launch_context(plan);
    write_checks(launch, context, footprints);
    write_values(launch, context);
    write_descriptors(launch->writer, launch->interface, context, footprints);
    const char *cells = write_cells(launch);
    guint arrays = plan->analysis->arrays->len;
    write_line(launch->writer,
               "const bpar_nest bpar_this = {bpar_steps, %u, %s, %u, %s, &bpar_values, %s};",
               plan->steps->len, arrays ? "bpar_arrays" : "0", arrays, cells,
               launch->interface->kept->len ? "&bpar_result" : "0");
    write_refusal(launch, "bpar_launch(&bpar_this)");
}

static void write_if_set(const Launch *launch, const Variable *variable)
{
    write_line(launch->writer, "if (bpar_result.bpar_set_%s)", variable->name);
}

static void write_outputs(const Launch *launch, Printer *printer)
{
    FOR_EACH (Variable, variable, launch->interface->kept) {
        bool is_flagged = starts_unset(launch->nest, variable);
        if (is_flagged)
            write_if_set(launch, variable);
        write_line(launch->writer, "%s%s = bpar_result.%s;", is_flagged ? "    " : "",
                   variable->name, variable->name);
    }
    write_nodes(printer, launch->nest->epilogue);
    FOR_EACH (Capture, capture, launch->nest->captures) {
        const Variable *variable = capture->variable;
        if (!is_written(launch, capture))
            continue;
        bool may_be_unset =
            !is_read(launch, capture) && is_live_before(launch->all, variable, true);
        if (may_be_unset)
            write_if_set(launch, variable);
        write_line(launch->writer, "%s%s = %s;", may_be_unset ? "    " : "",
                   place_of(launch, capture), variable->name);
    }
}

// Declares the captures, and the nest's own variables that the launch function sees.
static Printer write_variables(const Launch *launch)
{
    Nest *nest = launch->nest;
    const Interface *interface = launch->interface;
    Printer printer = {launch->writer, nest, unit_list(launch->unit), 0, NULL};
    FOR_EACH (Capture, capture, nest->captures) {
        write_capture(launch, capture);
        g_ptr_array_add(printer.declared, capture->variable);
    }
    FOR_EACH (Variable, variable, nest->variables)
        if (!nest_capture_of(nest, variable) &&
            (nodes_mention(nest->prologue, variable) || nodes_mention(nest->epilogue, variable) ||
             list_has(interface->values, variable) || list_has(interface->kept, variable))) {
            write_line(launch->writer, "%s = {0};",
                       print_declaration(launch->unit, variable->type, variable->name));
            g_ptr_array_add(printer.declared, variable);
        }
    return printer;
}

void write_launch(Writer *writer, Writer *prototypes, const Interface *interface,
                  const GPtrArray *footprints, Site *site)
{
    Nest *nest = interface->plan->nest;
    Launch launch = {writer, nest->unit, nest, interface, unit_list(nest->unit), site};
    list_append(launch.all, nest->prologue);
    list_append(launch.all, nest->body);
    list_append(launch.all, nest->epilogue);
    write_heading(&launch, prototypes);
    write_open(writer, "%s", "");
    FOR_EACH (Capture, capture, nest->captures)
        if (is_needed(&launch, capture) && route_of(&launch, capture) == GLOBAL) {
            write_inlet(&launch, capture);
        }
    Printer printer = write_variables(&launch);
    write_nodes(&printer, nest->prologue);
    write_submission(&launch, footprints);
    write_outputs(&launch, &printer);
    write_line(writer, "return 1;");
    write_close(writer, "\n");
}
