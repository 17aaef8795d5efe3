#include "emit/launch.h"

#include "emit/bounds.h"
#include "emit/descriptors.h"
#include "emit/entry.h"
#include "emit/inlets.h"
#include "emit/results.h"
#include "emit/verify.h"
#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/text.h"
#include "schedule/cost.h"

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
    write_refusal(launch, unit_format(unit, "BPAR_WORTHWHILE(%s)", join(unit, terms, " + ")));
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
    const Unit *unit = launch->unit;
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
    write_refusal(launch,
                  unit->verifies ? write_verified_submission(launch) : "bpar_launch(&bpar_this)");
    if (unit->verifies)
        write_verified_scalars(launch);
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

static void write_full_launch(const Launch *launch, const GPtrArray *footprints)
{
    Writer *writer = launch->writer;
    write_heading(
        launch, writer,
        unit_format(launch->unit, "BPAR_OUTLINED int %s_launch(", launch->interface->name), true);
    write_open(writer, "%s", "");
    write_global_inlets(launch, launch->nest->captures);
    Printer printer = write_variables(launch);
    write_nodes(&printer, launch->nest->prologue);
    write_submission(launch, footprints);
    write_outputs(launch, &printer);
    write_line(writer, "return 1;");
    write_close(writer, "\n");
}

void write_launch(Writer *writer, Writer *prototypes, const Interface *interface,
                  const GPtrArray *footprints, Site *site)
{
    Nest *nest = interface->plan->nest;
    Launch launch = {writer, nest->unit, nest, interface, unit_list(nest->unit), site};
    list_append(launch.all, nest->prologue);
    list_append(launch.all, nest->body);
    list_append(launch.all, nest->epilogue);
    const char *opening = unit_format(nest->unit, "static __inline__ int %s(", interface->name);
    describe_site(&launch);
    FOR_EACH (Array, array, interface->plan->analysis->arrays)
        site->has_tables |= array->tables > 0;
    write_heading(&launch, prototypes, opening, false);
    write_full_launch(&launch, footprints);
    write_entry(&launch, opening);
}
