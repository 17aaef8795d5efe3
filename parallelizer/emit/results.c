#include "emit/results.h"

#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/text.h"

GPtrArray *kept_variables(const Plan *plan)
{
    GPtrArray *kept = unit_list(plan->nest->unit);
    FOR_EACH (Variable, variable, plan->nest->variables)
        FOR_EACH (Step, step, plan->steps)
            if (step_keeps(step, variable))
                list_add_once(kept, variable);
    return kept;
}

bool step_has_result(const Step *step)
{
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (step_keeps(step, variable))
            return true;
    return false;
}

bool starts_unset(const Nest *nest, const Variable *variable)
{
    return !nodes_use(nest->body, variable);
}

bool has_terms(const Step *step, const Result *result)
{
    return step->has_terms && result->kind == RESULT_FLOATING &&
           !is_commutative(step->analysis->nest->unit, result);
}

// In `v = v > x ? v : x` a NaN is taken, and then given up for whatever comes next.
static bool restarts_at_nan(const Result *result)
{
    return result->kind == RESULT_EXTREME && result->is_negated &&
           !type_is_integer(result->variable->type);
}

static bool needs_flag(const Result *result)
{
    return result->kind == RESULT_LAST || restarts_at_nan(result) ||
           (result->companions && result->companions->len);
}

static const Result *owned_result(const Plan *plan, const Variable *variable, const Step **owner)
{
    FOR_EACH (Step, step, plan->steps)
        if (step_is_shared(step) && step_result(step, variable)) {
            *owner = step;
            return step_result(step, variable);
        }
    return NULL;
}

void write_result_fields(Writer *writer, const Plan *plan)
{
    GPtrArray *kept = kept_variables(plan);
    FOR_EACH (Variable, variable, kept) {
        const Step *step = NULL;
        const Result *result = owned_result(plan, variable, &step);
        const char *name = variable->name;
        write_line(writer, "%s;", print_declaration(writer->unit, variable->type, name));
        if (starts_unset(plan->nest, variable) || (result && needs_flag(result)))
            write_line(writer, "int bpar_set_%s;", name);
        if (result && restarts_at_nan(result))
            write_line(writer, "int bpar_nan_%s;", name);
        if (result && has_terms(step, result))
            write_line(writer, "long bpar_start_%s, bpar_count_%s;", name, name);
    }
}

typedef struct {
    Printer *printer;
    Unit *unit;
    const Step *step;
    GPtrArray *originals, *copies; // Node: the step's and the kernel's, in step
    GPtrArray *body;
    GPtrArray *stores;
} Opening;

static Expr *declare(Opening *opening, Variable *variable, const char *initial)
{
    g_ptr_array_add(opening->printer->declared, variable);
    write_line(opening->printer->writer, "%s = %s;",
               print_declaration(opening->unit, variable->type, variable->name), initial);
    return expr_variable(opening->unit, variable);
}

static void store(Opening *opening, const char *field, const char *value)
{
    add_text(opening->stores, unit_format(opening->unit, "bpar_result->%s = %s;", field, value));
}

// A variable that ends up in the field of the same name.
static Expr *declare_field(Opening *opening, const char *purpose, const Variable *of,
                           const Type *type, const char *initial)
{
    const char *field = unit_format(opening->unit, "bpar_%s_%s", purpose, of->name);
    Variable *variable = nest_variable(opening->printer->nest, field, type);
    store(opening, field, variable->name);
    return declare(opening, variable,
                   initial ? initial : unit_format(opening->unit, "bpar_result->%s", field));
}

static void declare_itself(Opening *opening, Variable *variable, const char *initial)
{
    declare(opening, variable,
            initial ? initial : unit_format(opening->unit, "bpar_result->%s", variable->name));
    store(opening, variable->name, variable->name);
}

static Node *copy_of(const Opening *opening, const Node *original)
{
    guint at = 0;
    g_ptr_array_find(opening->originals, original, &at);
    return opening->copies->pdata[at];
}

static void assign_after(const Opening *opening, const Node *node, Expr *target, Expr *value)
{
    nodes_insert_after(opening->body, node, node_assign(opening->unit, node->place, target, value));
}

// Raises the flag after every assignment to the variable.
static void flag_assignments(Opening *opening, const Variable *variable)
{
    Expr *flag = declare_field(opening, "set", variable, type_int(opening->unit), NULL);
    FOR_EACH (Node, node, opening->copies)
        if (node->kind == NODE_ASSIGN && variable_of(node->target) == variable)
            assign_after(opening, node, flag, expr_integer(opening->unit, flag->type, 1));
}

static const Type *unsigned_for(Unit *unit, const Variable *variable)
{
    return type_integer(unit, MAX(variable->type->size, 4), false);
}

// A part may overflow where the whole does not, so parts are unsigned.
static void open_integer(Opening *opening, const Result *result)
{
    Unit *unit = opening->unit;
    const Variable *variable = result->variable;
    Variable *part =
        nest_variable(opening->printer->nest, unit_format(unit, "%s_part", variable->name),
                      unsigned_for(unit, variable));
    Expr *target = declare(opening, part,
                           result->op == OP_MULTIPLY  ? "1"
                           : result->op == OP_BIT_AND ? "-1"
                                                      : "0");
    store(opening, variable->name, print_exactly(unit, make_cast(unit, variable->type, target)));
    FOR_EACH (Node, update, result->updates) {
        Node *copy = copy_of(opening, update);
        GPtrArray *operands = unit_list(unit);
        integer_operator(unit, update, operands);
        copy->target = copy->value = target;
        FOR_EACH (Expr, operand, operands)
            copy->value = expr_binary(unit, target->type, result->op, copy->value, operand);
    }
}

// Each result's terms have bpar_room bytes for each iteration of the block.
static void open_terms(Opening *opening, const Result *result, const char **room_before)
{
    Unit *unit = opening->unit;
    const Variable *variable = result->variable;
    const char *rows = "(bpar_this->block.end[0] - bpar_this->block.begin[0])";
    Expr *start =
        declare_field(opening, "start", variable, type_long(unit),
                      *room_before ? unit_format(unit, "%s * (%s)", rows, *room_before) : "0");
    *room_before = unit_format(unit, "%s%sbpar_room_%s", *room_before ? *room_before : "",
                               *room_before ? " + " : "", variable->name);
    Expr *count = declare_field(opening, "count", variable, type_long(unit), "0");
    Variable *terms =
        nest_variable(opening->printer->nest, unit_format(unit, "%s_terms", variable->name),
                      type_pointer(unit, result->computation));
    Expr *next = make_index(unit,
                            declare(opening, terms,
                                    unit_format(unit, "(void *)((char *)bpar_this->terms + %s)",
                                                start->variable->name)),
                            count);
    FOR_EACH (Node, update, result->updates) {
        Node *copy = copy_of(opening, update);
        copy->target = next;
        copy->value = update_operand(result, update);
        assign_after(opening, copy, count, make_offset(unit, count, 1));
    }
}

static void open_magnitude(Opening *opening, const Result *result)
{
    Unit *unit = opening->unit;
    const Variable *variable = result->variable;
    const char *suffix = variable->type->size == 4 ? "f" : "";
    const Type *type = type_integer(unit, variable->type->size, true);
    Expr *largest = declare(
        opening,
        nest_variable(opening->printer->nest, unit_format(unit, "%s_bits", variable->name), type),
        "-1");
    store(opening, variable->name,
          unit_format(unit, "bpar_from_bits%s(%s)", suffix, largest->variable->name));
    FOR_EACH (Node, update, result->updates) {
        Expr *arguments[] = {largest,
                             make_cast(unit, variable->type, update_operand(result, update))};
        *copy_of(opening, update) = *node_assign(
            unit, update->place, largest,
            make_call(unit, unit_format(unit, "bpar_larger_bits%s", suffix), type, arguments, 2));
    }
}

static const char *weakest_value(Unit *unit, const Result *result)
{
    const Type *type = result->variable->type;
    bool is_maximum =
        (result->op == OP_GREATER || result->op == OP_GREATER_EQUAL) != result->is_negated;
    if (result->kind == RESULT_FUNCTION)
        return "__builtin_nanf(\"\")";
    if (!type_is_integer(type))
        return is_maximum ? "-__builtin_inff()" : "__builtin_inff()";
    if (type->kind == TYPE_UNSIGNED)
        return is_maximum ? "0" : unit_format(unit, "(%s)-1", type->name);
    return print_expr(unit, make_long(unit, is_maximum ? type_lowest(type) : type_highest(type)));
}

static void open_extreme(Opening *opening, const Result *result)
{
    Unit *unit = opening->unit;
    declare_itself(opening, result->variable, weakest_value(unit, result));
    FOR_EACH (Variable, companion, result->companions)
        if (step_keeps(opening->step, companion))
            declare_itself(opening, companion, NULL);
    if (needs_flag(result))
        flag_assignments(opening, result->variable);
    if (!restarts_at_nan(result))
        return;
    Expr *flag = declare_field(opening, "nan", result->variable, type_int(unit), "0"),
         *value = expr_variable(unit, result->variable);
    Expr *is_nan = expr_binary(unit, flag->type, OP_NOT_EQUAL, value, value);
    FOR_EACH (Node, update, result->updates)
        assign_after(opening, copy_of(opening, update), flag,
                     expr_binary(unit, flag->type, OP_BIT_OR, flag, is_nan));
}

static void open_shared(Opening *opening)
{
    const char *room_before = NULL;
    FOR_EACH (Result, result, opening->step->results) {
        if (result->kind == RESULT_INTEGER) {
            open_integer(opening, result);
        } else if (has_terms(opening->step, result)) {
            open_terms(opening, result, &room_before);
        } else if (result->kind == RESULT_FLOATING) {
            declare_itself(opening, result->variable, result->op == OP_MULTIPLY ? "1" : "0");
        } else if (is_largest_magnitude(result)) {
            open_magnitude(opening, result);
        } else if (result->kind == RESULT_LAST) {
            declare_itself(opening, result->variable, NULL);
            flag_assignments(opening, result->variable);
        } else {
            open_extreme(opening, result);
        }
    }
}

GPtrArray *open_results(Printer *printer, const Step *step, GPtrArray *body)
{
    Nest *nest = printer->nest;
    Unit *unit = nest->unit;
    Opening opening = {
        printer, unit,           step, nodes_flatten(unit, step->body), nodes_flatten(unit, body),
        body,    unit_list(unit)};
    if (step_is_shared(step)) {
        open_shared(&opening);
        return opening.stores;
    }
    for (guint k = 0; k < nest->variables->len; k++) {
        Variable *variable = nest->variables->pdata[k];
        if (!step_keeps(step, variable))
            continue;
        declare_itself(&opening, variable, NULL);
        if (starts_unset(nest, variable))
            flag_assignments(&opening, variable);
    }
    return opening.stores;
}

static void write_fold(Writer *writer, const Result *result)
{
    Unit *unit = writer->unit;
    const char *name = result->variable->name, *term = "bpar_term[bpar_k]";
    write_open(writer, "%s", "");
    write_line(writer,
               "const %s *bpar_term = (const void *)((const char *)bpar_terms + "
               "bpar_part->bpar_start_%s);",
               result->computation->name, name);
    write_line(writer, "%s = bpar_total->%s;",
               print_declaration(unit, result->variable->type, name), name);
    write_for(writer, NULL, "long", "bpar_k", "0",
              unit_format(unit, "bpar_part->bpar_count_%s", name), NULL);
    write_line(writer, "%s = %s %s %s;", name, result->is_reversed ? term : name,
               print_operator(result->op), result->is_reversed ? name : term);
    write_end_for(writer);
    write_line(writer, "bpar_total->%s = %s;", name, name);
    write_close(writer, "");
}

static void write_taking(Writer *writer, const Step *step, const Variable *variable)
{
    if (!step_keeps(step, variable))
        return;
    write_line(writer, "bpar_total->%s = bpar_part->%s;", variable->name, variable->name);
    if (starts_unset(step->analysis->nest, variable))
        write_line(writer, "bpar_total->bpar_set_%s = 1;", variable->name);
}

// The later block's value replaces the total under the source's own comparison.
static void write_choice(Writer *writer, const Step *step, const Result *result)
{
    Unit *unit = writer->unit;
    const char *name = result->variable->name;
    GPtrArray *conditions = unit_list(unit);
    if (needs_flag(result))
        add_text(conditions, unit_format(unit, "bpar_part->bpar_set_%s", name));
    const char *wins =
        unit_format(unit, "%s(bpar_part->%s %s bpar_total->%s)", result->is_negated ? "!" : "",
                    name, print_operator(result->op), name);
    if (result->kind == RESULT_EXTREME)
        add_text(conditions, restarts_at_nan(result)
                                 ? unit_format(unit, "(bpar_part->bpar_nan_%s || %s)", name, wins)
                                 : wins);
    write_open(writer, "if (%s)", join(unit, conditions, " && "));
    write_taking(writer, step, result->variable);
    FOR_EACH (Variable, companion, result->companions)
        write_taking(writer, step, companion);
    write_close(writer, "");
}

void write_combination(Writer *writer, const Step *step)
{
    Unit *unit = writer->unit;
    FOR_EACH (Result, result, step->results) {
        const char *total = unit_format(unit, "bpar_total->%s", result->variable->name);
        const char *part = unit_format(unit, "bpar_part->%s", result->variable->name);
        if (result->kind == RESULT_INTEGER) {
            const char *type = unsigned_for(unit, result->variable)->name;
            write_line(writer, "%s = (%s)%s %s (%s)%s;", total, type, total,
                       print_operator(result->op), type, part);
        } else if (has_terms(step, result)) {
            write_fold(writer, result);
        } else if (result->kind == RESULT_FLOATING) {
            write_line(writer, "%s %s= %s;", total, result->op == OP_MULTIPLY ? "*" : "+", part);
        } else if (result->kind == RESULT_FUNCTION) {
            write_line(writer, "%s = %s(%s, %s);", total, result->function->name,
                       result->is_reversed ? part : total, result->is_reversed ? total : part);
        } else {
            write_choice(writer, step, result);
        }
    }
}
