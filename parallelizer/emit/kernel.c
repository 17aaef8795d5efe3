#include "emit/kernel.h"

#include "emit/functions.h"
#include "emit/lanes.h"
#include "emit/results.h"
#include "emit/rounding.h"
#include "emit/routines.h"
#include "emit/tiles.h"
#include "emit/widen.h"
#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/text.h"
#include "schedule/traits.h"

static void add_lengths(const Nest *nest, const Array *array, GPtrArray *values)
{
    FOR_EACH (Expr, length, nest_capture_of(nest, array->variable)->lengths)
        if (length->kind == EXPR_VARIABLE)
            list_add_once(values, length->variable);
}

// Variable: what the step reads from the launch, lengths of its arrays first.
static GPtrArray *values_of(const Step *step)
{
    const Nest *nest = step->analysis->nest;
    GPtrArray *values = unit_list(nest->unit);
    FOR_EACH (Array, array, step->analysis->arrays)
        if (nodes_mention(step->body, array->variable))
            add_lengths(nest, array, values);
    FOR_EACH (Variable, variable, nest->variables)
        if (variable->type->kind != TYPE_POINTER && nodes_use(step->body, variable) &&
            !nodes_write(step->body, variable))
            list_add_once(values, variable);
    return values;
}

Interface interface_of(Plan *plan, const char *name, int first_kernel)
{
    Interface interface = {plan, name, first_kernel, unit_list(plan->nest->unit),
                           kept_variables(plan)};
    FOR_EACH (Step, step, plan->steps) {
        GPtrArray *values = values_of(step->tuned);
        FOR_EACH (Variable, value, values) {
            list_add_once(interface.values, value);
            if (value->type->kind == TYPE_ARRAY)
                nest_refuse(plan->nest, plan->nest->stmt->place, NULL,
                            "'%s' is read before it is set", value->name);
        }
    }
    return interface;
}

static void write_structs(Writer *writer, const Interface *interface)
{
    write_open(writer, "struct %s_values", interface->name);
    FOR_EACH (Variable, variable, interface->values)
        write_line(writer, "%s;", print_declaration(writer->unit, variable->type, variable->name));
    GPtrArray *summed = unit_list(writer->unit);
    FOR_EACH (Step, step, interface->plan->steps)
        FOR_EACH (Result, result, step->results)
            if (has_terms(step, result))
                list_add_once(summed, result->variable);
    FOR_EACH (Variable, variable, summed)
        write_line(writer, "long bpar_room_%s;", variable->name);
    if (!interface->values->len && !summed->len)
        write_line(writer, "char bpar_none;");
    write_close(writer, ";\n");
    if (!interface->kept->len)
        return;
    write_open(writer, "struct %s_result", interface->name);
    write_result_fields(writer, interface->plan);
    write_close(writer, ";\n");
}

const char *array_parameter(const Nest *nest, const Variable *pointer)
{
    Unit *unit = nest->unit;
    const char *declarator = unit_format(unit, "*__restrict %s", pointer->name);
    const GPtrArray *lengths = nest_capture_of(nest, pointer)->lengths;
    const Type *type = pointer->type->element;
    for (guint k = 0; type->element; type = type->element)
        if (type->kind == TYPE_POINTER)
            declarator = unit_format(unit, "*%s", declarator);
        else
            declarator = unit_format(unit, *declarator == '*' ? "(%s)[%s]" : "%s[%s]", declarator,
                                     print_expr(unit, lengths->pdata[k++]));
    return unit_format(unit, "%s %s", type->name, declarator);
}

// The kernel proper takes arrays as parameters, where compilers honour restrict.
static void list_parameters(const Step *step, GPtrArray *parameters, GPtrArray *arguments)
{
    const Nest *nest = step->analysis->nest;
    Unit *unit = nest->unit;
    add_text(parameters, "const bpar_task *bpar_this");
    add_text(arguments, "bpar_this");
    GPtrArray *values = values_of(step), *arrays = step->analysis->arrays;
    FOR_EACH (Variable, variable, values) {
        add_text(parameters, print_declaration(unit, variable->type, variable->name));
        add_text(arguments, unit_format(unit, "bpar_values->%s", variable->name));
    }
    FOR_EACH (Result, result, step->results)
        if (has_terms(step, result)) {
            add_text(parameters, unit_format(unit, "long bpar_room_%s", result->variable->name));
            add_text(arguments,
                     unit_format(unit, "bpar_values->bpar_room_%s", result->variable->name));
        }
    for (guint k = 0; k < arrays->len; k++) {
        const Variable *pointer = ((Array *)arrays->pdata[k])->variable;
        if (nodes_mention(step->body, pointer)) {
            add_text(parameters, array_parameter(nest, pointer));
            add_text(arguments, unit_format(unit, "bpar_this->arrays[%u]", k));
        }
    }
}

static Expr *block_bound(Printer *printer, const Variable *counter, const char *side, int axis)
{
    Unit *unit = printer->nest->unit;
    Variable *bound = nest_variable(printer->nest, unit_format(unit, "%s_%s", counter->name, side),
                                    counter->type);
    g_ptr_array_add(printer->declared, bound);
    write_line(printer->writer, "const %s %s = bpar_this->block.%s[%d];", counter->type->name,
               bound->name, side, axis);
    return expr_variable(unit, bound);
}

// A block lies within the range of a lone loop with fixed bounds. Other loops keep theirs as well.
static void bound_by_block(Printer *printer, const Step *step, const GPtrArray *body, int axis,
                           Node *panels)
{
    Unit *unit = printer->nest->unit;
    const GPtrArray *loops = step->axes.loops[axis], *nodes = nodes_flatten(unit, body);
    const Variable *widest = ((Node *)loops->pdata[0])->counter;
    FOR_EACH (Node, loop, loops)
        if (loop->counter->type->size > widest->type->size)
            widest = loop->counter;
    Expr *begin = block_bound(printer, widest, "begin", axis),
         *end = block_bound(printer, widest, "end", axis);
    if (axis == step->panel_axis) {
        panels->counter = nest_variable(printer->nest, unit_format(unit, "%s_panel", widest->name),
                                        type_long(unit));
        panels->begin = begin;
        panels->end = end;
        panels->stride = COMPUTING_LANES;
        begin = expr_variable(unit, panels->counter);
        end = make_cast(unit, widest->type,
                        make_minimum(unit, make_offset(unit, begin, panels->stride), end));
        begin = make_cast(unit, widest->type, begin);
    }
    FOR_EACH (Node, loop, nodes) {
        if (loop->axis != axis)
            continue;
        const Type *type = loop->counter->type;
        bool is_alone = loops->len == 1;
        loop->begin = is_alone && is_invariant(loop->begin, step->body)
                          ? begin
                          : make_cast(unit, type, make_maximum(unit, loop->begin, begin));
        loop->end = is_alone && is_invariant(loop->end, step->body)
                        ? end
                        : make_cast(unit, type, make_minimum(unit, loop->end, end));
    }
}

static bool drop_premise(const Node *node, G_GNUC_UNUSED const void *data)
{
    ((Node *)node)->premise = NULL;
    return false;
}

// `before` gets the functions that it calls.
static void write_kernel_body(Writer *writer, Writer *before, const Interface *interface,
                              const Step *step, const char *name)
{
    Nest *nest = interface->plan->nest;
    Printer printer = {writer, nest, values_of(step), .write_product = write_product};
    FOR_EACH (Array, array, step->analysis->arrays)
        g_ptr_array_add(printer.declared, array->variable);
    GPtrArray *body = nodes_copy(nest->unit, step->body);
    nodes_any(body, drop_premise, NULL);
    Node *panels = node_new(nest->unit, NODE_LOOP, nest->stmt->place);
    panels->body = body;
    for (int axis = 0; axis < step->axes.count; axis++)
        bound_by_block(&printer, step, body, axis, panels);
    if (step_has_result(step))
        write_line(writer, "struct %s_result *bpar_result = bpar_this->result;", interface->name);
    GPtrArray *stores = open_results(&printer, step, body);
    spread_lanes(nest, body, printer.declared);
    round_paired_products(step, body);
    inline_functions(nest->unit, body);
    outline_routines(before, &printer, name, body);
    widen_subscripts(nest->unit, body);
    write_spaces(&printer, body);
    write_nodes(&printer, panels->counter ? list_of(nest->unit, panels) : body);
    FOR_EACH (char, line, stores)
        write_line(writer, "%s", line);
}

static void write_kernel(Writer *writer, const Interface *interface, const Step *step,
                         const char *name)
{
    Unit *unit = writer->unit;
    GPtrArray *parameters = unit_list(unit), *arguments = unit_list(unit);
    list_parameters(step, parameters, arguments);
    g_autoptr(GString) text = g_string_new("");
    Writer kernel = {unit, text, 0};
    write_list(&kernel, unit_format(unit, "%s static void %s(", kernel_attributes(step), name),
               parameters, ")");
    write_open(&kernel, "%s", "");
    write_kernel_body(&kernel, writer, interface, step, name);
    write_close(&kernel, "\n");
    g_string_append(writer->text, text->str);

    write_line(writer, "static void %s_run(const bpar_task *bpar_this)", name);
    write_open(writer, "%s", "");
    write_line(writer, "const struct %s_values *bpar_values = bpar_this->values;", interface->name);
    write_list(writer, unit_format(unit, "%s(", name), arguments, ");");
    write_close(writer, "\n");
}

static bool combines(const Step *step)
{
    return step_is_shared(step) && step->results->len;
}

static void write_combine(Writer *writer, const Interface *interface, const Step *step,
                          const char *name)
{
    write_line(
        writer,
        "static void %s_combine(void *bpar_into, const void *bpar_from, const void *bpar_terms)",
        name);
    write_open(writer, "%s", "");
    write_line(writer, "struct %s_result *bpar_total = bpar_into;", interface->name);
    write_line(writer, "const struct %s_result *bpar_part = bpar_from;", interface->name);
    write_combination(writer, step);
    write_close(writer, "\n");
}

unsigned kernel_flags(const Step *step)
{
    bool is_free_of_order = combines(step);
    FOR_EACH (Result, result, step->results)
        is_free_of_order &= is_commutative(step->analysis->nest->unit, result);
    return (is_free_of_order ? BPAR_COMMUTATIVE : 0) | (step->is_uneven ? BPAR_UNEVEN : 0) |
           (step->has_columns_apart ? BPAR_COLUMNS_APART : 0) |
           (nodes_have_style(step->body, LOOP_PRODUCT) ? BPAR_TILED : 0);
}

static const char *flags_text(Unit *unit, const Step *step)
{
    GPtrArray *flags = unit_list(unit);
    unsigned set = kernel_flags(step);
    if (set & BPAR_COMMUTATIVE)
        add_text(flags, "BPAR_COMMUTATIVE");
    if (set & BPAR_UNEVEN)
        add_text(flags, "BPAR_UNEVEN");
    if (set & BPAR_TILED)
        add_text(flags, "BPAR_TILED");
    if (set & BPAR_COLUMNS_APART)
        add_text(flags, "BPAR_COLUMNS_APART");
    return flags->len ? join(unit, flags, " | ") : "0";
}

int kernel_grain(const Step *tuned, int axis)
{
    enum { PANEL_GRAIN = 48 };
    int grain = 0;
    FOR_EACH (Node, loop, tuned->axes.loops[axis])
        grain = MAX(grain, loop->style == LOOP_PRODUCT ? PANEL_GRAIN
                           : loop->style == LOOP_VECTOR && (axis > 0 || loop == step_loop(tuned))
                               ? 0
                               : MIN(loop->width, COMPUTING_LANES));
    return grain;
}

static const char *grain_text(Unit *unit, const Step *step)
{
    GPtrArray *grains = unit_list(unit);
    for (int axis = 0; axis < MAX(step->axes.count, 1); axis++)
        add_text(grains, unit_format(unit, "%d", kernel_grain(step, axis)));
    return join(unit, grains, ", ");
}

static const char *table_entry(const Interface *interface, const Step *step, const char *name)
{
    static const char *const orders[] = {"BPAR_PARALLEL", "BPAR_RELAY", "BPAR_PIPELINE",
                                         "BPAR_SINGLE", "BPAR_READS_AHEAD"};
    const Nest *nest = interface->plan->nest;
    Unit *unit = nest->unit;
    const char *place = print_string(
        unit, unit_format(unit, "%s:%u", nest->stmt->place.file, nest->stmt->place.line));
    return unit_format(
        unit, "{%s, %s_run, %s, %s, %d, %s,\n     sizeof(struct %s_values), %s, {%s}},", place,
        name, combines(step) ? unit_format(unit, "%s_combine", name) : "0", orders[step->order],
        step->axes.count, flags_text(unit, step), interface->name,
        step_has_result(step) ? unit_format(unit, "sizeof(struct %s_result)", interface->name)
                              : "0",
        grain_text(unit, step->tuned));
}

void write_kernels(Writer *writer, const Interface *interface, GPtrArray *table)
{
    const GPtrArray *steps = interface->plan->steps;
    write_structs(writer, interface);
    for (guint k = 0; k < steps->len; k++) {
        const char *name = unit_format(writer->unit, "%s_kernel%u", interface->name, k + 1);
        GPtrArray *names = interface->plan->nest->names;
        guint outer = names->len;
        const Step *step = steps->pdata[k];
        write_kernel(writer, interface, step->tuned, name);
        g_ptr_array_set_size(names, (int)outer);
        if (combines(step))
            write_combine(writer, interface, step, name);
        add_text(table, table_entry(interface, step, name));
    }
}
