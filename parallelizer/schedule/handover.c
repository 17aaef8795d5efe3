#include "schedule/handover.h"

#include "analysis/dependence.h"
#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "schedule/cost.h"

// The free part does at least so many operations for each number that it stores and fetches.
enum { LEAST_OPERATIONS = 40, MOST_HANDED_BYTES = 64 };

typedef struct {
    Step *step;
    Nest *nest;
    Node *loop;
    GPtrArray *first, *second; // Node: the body, in two parts
    GPtrArray *handed;         // Variable
} Cut;

static bool is_tied(const Cut *cut, Node *node)
{
    Unit *unit = cut->nest->unit;
    GPtrArray *alone = list_of(unit, node);
    FOR_EACH (Variable, variable, cut->nest->variables)
        if (nodes_write(alone, variable) && loop_carries(cut->loop, variable) &&
            !find_reduction(cut->nest, cut->step->body, variable))
            return true;
    return has_carried_conflict(cut->step->model, cut->loop, node);
}

// Whether the two parts can be loops of their own, once the numbers are handed over.
static bool find_handed(Cut *cut)
{
    int64_t bytes = 0;
    FOR_EACH (Variable, variable, cut->nest->variables) {
        if (!nodes_write(cut->loop->body, variable) || !nodes_mention(cut->first, variable) ||
            !nodes_mention(cut->second, variable))
            continue;
        bool is_handed = nodes_use(cut->second, variable);
        if (nodes_write(cut->second, variable) ? is_handed || step_keeps(cut->step, variable)
                                               : is_handed && !type_is_arithmetic(variable->type))
            return false;
        if (is_handed) {
            g_ptr_array_add(cut->handed, variable);
            bytes += variable->type->size;
        }
    }
    return cut->handed->len && bytes <= MOST_HANDED_BYTES;
}

static bool divides(const Expr *expr, G_GNUC_UNUSED const void *unused)
{
    return expr->kind == EXPR_BINARY && expr->op != OP_ADD && expr->op != OP_SUBTRACT &&
           expr->op != OP_MULTIPLY;
}

// Spare arrays are then no longer than one of the program's own.
static bool sweeps_an_array(const Cut *cut)
{
    FOR_EACH (Access, access, cut->step->model->accesses)
        if (access_is_affine(access) && !access->is_guarded &&
            expr_mentions(access->reference, cut->loop->counter) &&
            !expr_any(access->reference, divides, NULL))
            return true;
    return false;
}

static bool is_unknown_to_captures(const Expr *expr, const void *data)
{
    const Nest *nest = data;
    return may_trap(expr, NULL) ||
           (expr->kind == EXPR_VARIABLE && (!nest_capture_of(nest, expr->variable) ||
                                            nodes_write(nest->prologue, expr->variable) ||
                                            nodes_write(nest->body, expr->variable)));
}

static Capture *add_spare(const Cut *cut, const Variable *variable)
{
    Nest *nest = cut->nest;
    Unit *unit = nest->unit;
    Capture *spare = unit_allocate(unit, sizeof *spare);
    const Type *type = type_pointer(unit, variable->type);
    spare->variable = nest_variable(nest, unit_format(unit, "each_%s", variable->name), type);
    Place place = nest->stmt->place;
    const char *key = unit_format(unit, "%s:%u:%s", place.file, place.line, spare->variable->name);
    Expr *arguments[] = {
        make_verbatim(unit, type_long(unit), print_string(unit, key)),
        make_difference(unit, make_cast(unit, type_long(unit), cut->loop->end), cut->loop->begin),
        make_long(unit, variable->type->size)};
    spare->origin = make_call(unit, "bpar_spare_array", type, arguments, G_N_ELEMENTS(arguments));
    spare->lengths = unit_list(unit);
    spare->is_spare = true;
    g_ptr_array_add(nest->captures, spare);
    return spare;
}

static Handover carried_out(const Cut *cut, bool is_tied_first)
{
    Unit *unit = cut->nest->unit;
    const Node *loop = cut->loop;
    Node *first = node_with_body(unit, loop, nodes_copy(unit, cut->first));
    Node *second = node_with_body(unit, loop, nodes_copy(unit, cut->second));
    Handover handover = {is_tied_first ? second : first, is_tied_first ? first : second,
                         is_tied_first, unit_list(unit)};
    Expr *done = make_difference(unit, expr_variable(unit, loop->counter), loop->begin);
    FOR_EACH (Variable, variable, cut->handed) {
        Capture *spare = add_spare(cut, variable);
        Expr *element = make_index(unit, expr_variable(unit, spare->variable), done);
        Expr *name = expr_variable(unit, variable);
        g_ptr_array_add(first->body, node_assign(unit, loop->place, element, name));
        nodes_replace(unit, second->body, name, element);
        g_ptr_array_add(handover.spares, spare);
    }
    return handover;
}

static bool try_cut(Cut cut, guint at, bool is_tied_first, Handover *handover)
{
    Unit *unit = cut.nest->unit;
    cut.first = unit_list(unit), cut.second = unit_list(unit), cut.handed = unit_list(unit);
    for (guint k = 0; k < cut.loop->body->len; k++)
        g_ptr_array_add(k < at ? cut.first : cut.second, cut.loop->body->pdata[k]);
    if (!find_handed(&cut) ||
        typical_cost(is_tied_first ? cut.second : cut.first) < LEAST_OPERATIONS * cut.handed->len)
        return false;
    *handover = carried_out(&cut, is_tied_first);
    return true;
}

bool find_handover(Step *step, Handover *handover)
{
    Cut cut = {step, step->analysis->nest, .loop = step_loop(step)};
    const GPtrArray *body = cut.loop->body;
    if (nodes_escape(body) || nodes_any(body, is_routine, NULL) || !sweeps_an_array(&cut) ||
        expr_any(cut.loop->begin, is_unknown_to_captures, cut.nest) ||
        expr_any(cut.loop->end, is_unknown_to_captures, cut.nest))
        return false;
    guint begin = 0, end = body->len;
    while (begin < end && !is_tied(&cut, body->pdata[begin]))
        begin++;
    while (begin < end && !is_tied(&cut, body->pdata[end - 1]))
        end--;
    return try_cut(cut, begin, false, handover) || try_cut(cut, end, true, handover);
}

void keep_handover(Analysis *analysis, const Handover *handover)
{
    Unit *unit = analysis->nest->unit;
    FOR_EACH (Capture, spare, handover->spares)
        analysis_check(analysis, expr_variable(unit, spare->variable));
    Expr *arguments[] = {count_operations(analysis, handover->free->body),
                         count_operations(analysis, handover->tied->body),
                         make_long(unit, LEAST_OPERATIONS * (int64_t)handover->spares->len)};
    analysis_check(analysis, make_call(unit, "bpar_handover_pays", type_int(unit), arguments,
                                       G_N_ELEMENTS(arguments)));
}

void drop_handover(Analysis *analysis, const Handover *handover)
{
    FOR_EACH (Capture, spare, handover->spares) {
        g_ptr_array_remove(analysis->arrays, array_of(analysis, spare->variable));
        g_ptr_array_remove(analysis->nest->captures, spare);
        g_ptr_array_remove(analysis->nest->variables, spare->variable);
    }
}
