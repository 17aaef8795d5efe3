#include "schedule/eager.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "nest/flow.h"

// The iterations of the loops around this one in which the domain has a point.
static isl_set *reaching(const Loop *loop, isl_set *domain)
{
    unsigned outer = loop->position.loops->len - 1;
    return isl_set_project_out(isl_set_copy(domain), isl_dim_set, outer,
                               (unsigned)isl_set_dim(domain, isl_dim_set) - outer);
}

// Those in which the loop runs more than once.
static isl_set *repeating(const Loop *loop)
{
    isl_pw_aff *second = isl_pw_aff_add_constant_val(isl_pw_aff_copy(loop->begin),
                                                     isl_val_one(isl_pw_aff_get_ctx(loop->begin)));
    return isl_set_intersect(isl_pw_aff_lt_set(second, isl_pw_aff_copy(loop->end)),
                             reaching(loop, loop->position.domain));
}

// Whether the footprint has the element whenever the loop runs. In all pairs but i == j, that holds
// unless there is only one, and the launch can refuse that.
static bool is_in_footprint(const Step *step, const Loop *loop, const Access *access)
{
    g_autoptr(isl_set) missing = isl_set_params(isl_set_subtract(
        reaching(loop, loop->position.domain), reaching(loop, access->position.domain)));
    g_autoptr(isl_set) refused = isl_set_intersect_params(repeating(loop), isl_set_copy(missing));
    if (!refused || analysis_allows(step->analysis, refused))
        return false;
    analysis_forbid(step->analysis, g_steal_pointer(&missing));
    return true;
}

static bool is_total(const Step *step, const Loop *loop, const Access *access)
{
    int depth = position_depth_of(&access->position, loop->node);
    return depth > 0 && access->is_write && access_is_affine(access) &&
           type_is_arithmetic(access->reference->type) && !access->reference->is_bit_field &&
           is_invariant(access->reference, list_of(step->analysis->nest->unit, loop->node)) &&
           has_no_alias(step->model, loop->node, depth, access);
}

// Expr. Lanes can hold one total that every iteration updates without this.
static GPtrArray *totals_of(const Step *step, const Loop *loop)
{
    Unit *unit = step->analysis->nest->unit;
    GPtrArray *accesses = unit_list(unit), *totals = unit_list(unit);
    FOR_EACH (Access, access, step->model->accesses)
        if (is_total(step, loop, access))
            g_ptr_array_add(accesses, access);
    FOR_EACH (Access, access, accesses)
        if ((accesses->len > 1 || !list_has(loop->node->body, access->node) || !access->is_whole) &&
            find_equal(totals, access->reference) < 0 && is_in_footprint(step, loop, access)) {
            g_ptr_array_add(totals, access->reference);
            access->array->is_eager = true;
        }
    return totals;
}

static Node *set_to(Unit *unit, const Node *loop, Expr *variable, int value)
{
    return node_assign(unit, loop->place, variable,
                       make_cast(unit, variable->type, make_long(unit, value)));
}

static void flag_updates(Unit *unit, const Node *loop, const Expr *held, Expr *flag)
{
    GPtrArray *nodes = nodes_flatten(unit, loop->body);
    FOR_EACH (Node, node, nodes)
        if (node->target == held)
            nodes_insert_after(loop->body, node, set_to(unit, node, flag, 1));
}

// An element that the source would not have stored may be read-only, so a flag says whether to.
static void promote(Nest *nest, Node *loop, const GPtrArray *totals, GPtrArray *out)
{
    Unit *unit = nest->unit;
    Node *loads = node_new(unit, NODE_IF, loop->place);
    loads->value = make_comparison(unit, OP_LESS, loop->begin, loop->end);
    GPtrArray *stores = unit_list(unit);
    FOR_EACH (Expr, total, totals) {
        const char *name = total->kind == EXPR_MEMBER ? total->text : "total";
        Expr *held = expr_variable(unit, nest_variable(nest, name, total->type));
        Node *store = node_new(unit, NODE_IF, loop->place);
        store->value = expr_variable(unit, nest_variable(nest, "is_updated", type_int(unit)));
        nodes_replace(unit, loop->body, total, held);
        flag_updates(unit, loop, held, store->value);
        g_ptr_array_add(out, set_to(unit, loop, held, 0));
        g_ptr_array_add(out, set_to(unit, loop, store->value, 0));
        g_ptr_array_add(loads->body, node_assign(unit, loop->place, held, total));
        g_ptr_array_add(store->body, node_assign(unit, loop->place, total, held));
        g_ptr_array_add(stores, store);
    }
    g_ptr_array_add(out, loads);
    g_ptr_array_add(out, loop);
    list_append(out, stores);
}

static bool may_have_totals(const Step *step, const Node *node)
{
    const Loop *loop = node->kind == NODE_LOOP ? model_loop(step->model, node) : NULL;
    return loop && loop->begin && loop->end && !loop->is_in_repeat && node->axis == NO_AXIS &&
           !is_narrow_loop(node) && !nodes_have_loop(node->body) && !nodes_escape(node->body);
}

static bool promote_within(const Step *step, GPtrArray *nodes)
{
    GPtrArray *out = unit_list(step->analysis->nest->unit);
    bool has_changed = false;
    FOR_EACH (Node, node, nodes) {
        const GPtrArray *totals =
            may_have_totals(step, node) ? totals_of(step, model_loop(step->model, node)) : NULL;
        if (totals && totals->len) {
            promote(step->analysis->nest, node, totals, out);
            has_changed = true;
            continue;
        }
        has_changed |= node->style == LOOP_PLAIN && promote_within(step, node->body);
        g_ptr_array_add(out, node);
    }
    if (has_changed)
        list_replace(nodes, out);
    return has_changed;
}

bool promote_totals(const Step *step)
{
    return step->order == BPAR_PARALLEL && promote_within(step, step->body);
}

// ---- Rows ----

// Where a subscript may be negative, only the data keeps the program within the table.
static bool has_margins(const Model *model, const Array *array)
{
    FOR_EACH (Access, access, model->accesses)
        for (int d = 0; access->array == array && d < array->dims; d++) {
            g_autoptr(isl_set) before = access->values[d] ? outside(access->position.domain,
                                                                    access->values[d], 0, INT64_MAX)
                                                          : NULL;
            if (!before || analysis_allows(model->analysis, before))
                return false;
        }
    return true;
}

static Expr *row_of(Expr *element)
{
    while (element->type->kind != TYPE_POINTER || !is_reference(element))
        element = element->operands[0];
    return element;
}

GPtrArray *guarded_rows(const Step *step, const Node *loop)
{
    Unit *unit = step->analysis->nest->unit;
    const Position *inside = &model_loop(step->model, loop)->position;
    GPtrArray *rows = unit_list(unit);
    FOR_EACH (Access, access, step->model->accesses) {
        if (!access->array->tables || !access->is_guarded ||
            access->position.loops->len != inside->loops->len ||
            position_depth_of(&access->position, loop) < 0)
            continue;
        Expr *row = row_of(access->reference);
        if (find_equal(rows, row) < 0 && !type_is_variable(row->type) &&
            is_invariant(row, list_of(unit, (Node *)loop)) &&
            set_is_subset(inside->domain, access->position.domain) &&
            has_margins(step->model, access->array)) {
            g_ptr_array_add(rows, row);
            access->array->is_eager = true;
        }
    }
    return rows;
}
