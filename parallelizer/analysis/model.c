#include "analysis/model.h"

#include "analysis/invariants.h"
#include "nest/algebra.h"
#include "nest/failure.h"

// The state of the walk at one point of the tree.
typedef struct {
    Model *model;
    Position position;
    bool is_exact, is_guarded, is_in_repeat;
    Doubt doubt;
    const Guard *guard;
    Node *node;
    int *order;
} Walk;

static void visit_nodes(Walk walk, const GPtrArray *nodes);
static void visit_expr(const Walk *walk, Expr *expr);

static void doubt(Walk *walk, const GPtrArray *nodes)
{
    walk->is_exact = false;
    walk->doubt = (Doubt){nodes, (int)walk->position.loops->len};
}

// The caller frees the domain. Within an expression there are no nodes, and no writes.
static Walk under_condition(const Walk *walk, Expr *condition, bool truth, const GPtrArray *nodes)
{
    Walk inner = *walk;
    inner.is_guarded = true;
    bool is_exact = true;
    inner.position.domain =
        affine_condition(walk->model->analysis, &walk->position, condition, truth, &is_exact);
    if (!is_exact)
        doubt(&inner, nodes);
    return inner;
}

static void visit_guarded(const Walk *walk, Expr *condition, bool truth, Expr *expr)
{
    if (!expr_loads(expr))
        return;
    Walk inner = under_condition(walk, condition, truth, NULL);
    Guard *guard = unit_allocate(walk->model->analysis->nest->unit, sizeof *guard);
    *guard = (Guard){condition, truth, walk->guard};
    inner.guard = guard;
    visit_expr(&inner, expr);
    isl_set_free(inner.position.domain);
}

static bool is_repeated(const Walk *walk, const Expr *reference, bool is_write)
{
    FOR_EACH (Access, known, walk->model->accesses)
        if (known->node == walk->node && known->is_write == is_write &&
            (!known->guard || known->guard == walk->guard) &&
            expr_equal(known->reference, reference) &&
            isl_set_plain_is_equal(known->position.domain, walk->position.domain) == isl_bool_true)
            return true;
    return false;
}

static void visit_reference(const Walk *walk, Expr *reference, bool is_write)
{
    const Expr *part = reference;
    for (; part->kind == EXPR_INDEX || part->kind == EXPR_MEMBER || expr_is_decay(part);
         part = part->operands[0])
        if (part->kind == EXPR_INDEX)
            visit_expr(walk, part->operands[1]);
    if (part->kind != EXPR_VARIABLE)
        visit_expr(walk, (Expr *)part);
    if (part->kind != EXPR_VARIABLE || part->type->kind != TYPE_POINTER)
        return;
    Analysis *analysis = walk->model->analysis;
    Array *array = array_of(analysis, part->variable); // the kernel names it, even in dead code
    if (is_repeated(walk, reference, is_write) || set_is_empty(walk->position.domain))
        return;
    Access *access = unit_allocate(analysis->nest->unit, sizeof *access);
    *access = (Access){.array = array,
                       .reference = reference,
                       .node = walk->node,
                       .order = *walk->order,
                       .position = {walk->position.loops, isl_set_copy(walk->position.domain)},
                       .guard = walk->guard,
                       .is_write = is_write,
                       .is_exact = walk->is_exact,
                       .doubt = walk->doubt,
                       .is_guarded = walk->is_guarded,
                       .is_in_repeat = walk->is_in_repeat};
    g_ptr_array_add(walk->model->accesses, access);
}

static void visit_expr(const Walk *walk, Expr *expr)
{
    if (!expr)
        return;
    if (is_reference(expr)) {
        visit_reference(walk, expr, false);
    } else if (expr->kind == EXPR_CONDITIONAL) {
        visit_expr(walk, expr->operands[0]);
        visit_guarded(walk, expr->operands[0], true, expr->operands[1]);
        visit_guarded(walk, expr->operands[0], false, expr->operands[2]);
    } else if (expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR)) {
        visit_expr(walk, expr->operands[0]);
        visit_guarded(walk, expr->operands[0], expr->op == OP_AND, expr->operands[1]);
    } else {
        for (int k = 0; k < expr->operand_count; k++)
            visit_expr(walk, expr->operands[k]);
    }
}

static void visit_branch(const Walk *walk, Expr *condition, bool truth, const GPtrArray *nodes)
{
    if (!nodes->len)
        return;
    Walk inner = under_condition(walk, condition, truth, nodes);
    visit_nodes(inner, nodes);
    isl_set_free(inner.position.domain);
}

// A guard is meant never to be reached, but the loop or the nest around it is.
static isl_set *around_guard(const Walk *walk)
{
    const GPtrArray *loops = walk->position.loops;
    return loops->len ? isl_set_copy(
                            model_loop(walk->model, loops->pdata[loops->len - 1])->position.domain)
                      : isl_set_universe(isl_set_get_space(walk->position.domain));
}

static void check_premise(const Walk *walk, const Node *loop)
{
    Analysis *analysis = walk->model->analysis;
    bool is_exact = true;
    analysis_forbid(analysis,
                    affine_condition(analysis, &walk->position, loop->premise, false, &is_exact));
    g_autoptr(isl_set) wanted =
        is_failure_guard(loop) ? around_guard(walk) : isl_set_copy(walk->position.domain);
    if (!walk->model->doubtful_loop && !set_is_empty(wanted) && !analysis_allows(analysis, wanted))
        walk->model->doubtful_loop = loop->source;
}

static isl_set *bounded(isl_set *domain, isl_set *(*relation)(isl_pw_aff *, isl_pw_aff *),
                        isl_pw_aff *bound)
{
    if (!bound)
        return domain;
    isl_pw_aff *counter = affine_dimension(domain, isl_set_dim(domain, isl_dim_set) - 1);
    return isl_set_intersect(
        domain, relation(counter, isl_pw_aff_add_dims(isl_pw_aff_copy(bound), isl_dim_in, 1)));
}

static void visit_loop(Walk walk, Node *node)
{
    Analysis *analysis = walk.model->analysis;
    if (node->premise)
        check_premise(&walk, node);
    Loop *loop = unit_allocate(analysis->nest->unit, sizeof *loop);
    loop->node = node;
    loop->begin = affine_value(analysis, &walk.position, node->begin);
    loop->end = affine_value(analysis, &walk.position, node->end);
    loop->is_exact = walk.is_exact && loop->begin && loop->end && !nodes_escape(node->body);
    loop->is_guarded = walk.is_guarded;
    loop->is_in_repeat = walk.is_in_repeat;
    loop->position.loops = unit_list(analysis->nest->unit);
    list_append(loop->position.loops, walk.position.loops);
    g_ptr_array_add(loop->position.loops, node);
    isl_set *domain = isl_set_add_dims(isl_set_copy(walk.position.domain), isl_dim_set, 1);
    domain = bounded(bounded(domain, isl_pw_aff_ge_set, loop->begin), isl_pw_aff_lt_set, loop->end);
    loop->position.domain = isl_set_coalesce(domain);
    g_ptr_array_add(walk.model->loops, loop);
    walk.position = loop->position;
    if (!loop->begin || !loop->end)
        doubt(&walk, node->body);
    visit_nodes(walk, node->body);
}

static void visit_node(Walk walk, Node *node)
{
    walk.node = node;
    ++*walk.order;
    visit_expr(&walk, node->value);
    visit_expr(&walk, node->begin);
    visit_expr(&walk, node->end);
    walk.is_in_repeat |= node->kind == NODE_REPEAT;
    if (node->kind == NODE_ASSIGN && is_reference(node->target)) {
        visit_reference(&walk, node->target, true);
    } else if (node->kind == NODE_IF) {
        visit_branch(&walk, node->value, true, node->body);
        visit_branch(&walk, node->value, false, node->otherwise);
    } else if (node->kind == NODE_LOOP) {
        visit_loop(walk, node);
    } else if (node->body) {
        visit_nodes(walk, node->body);
    }
}

static void visit_nodes(Walk walk, const GPtrArray *nodes)
{
    if (nodes_escape(nodes)) {
        doubt(&walk, nodes);
        walk.is_guarded = true;
    }
    FOR_EACH (Node, node, nodes)
        visit_node(walk, node);
}

Model *model_new(Analysis *analysis, GPtrArray *body)
{
    Unit *unit = analysis->nest->unit;
    Model *model = g_new(Model, 1);
    guint settled = analysis->arrays->len;
    *model = (Model){analysis, body, unit_list(unit), unit_list(unit), .is_first = !settled};
    g_autoptr(isl_set) all = isl_set_universe(isl_space_set_alloc(analysis->isl, 0, 0));
    int order = 0;
    visit_nodes((Walk){model, {unit_list(unit), all}, .is_exact = true, .order = &order}, body);
    find_facts(model);
    if (model->is_first)
        relate_written_strides(analysis, model->accesses);
    for (guint k = settled; k < analysis->arrays->len; k++)
        choose_shape(analysis, analysis->arrays->pdata[k], model->accesses);
    FOR_EACH (Access, access, model->accesses)
        find_cells(analysis, access);
    return model;
}

void model_free(Model *model)
{
    if (!model)
        return;
    FOR_EACH (Loop, loop, model->loops) {
        isl_set_free(loop->position.domain);
        isl_pw_aff_free(loop->begin);
        isl_pw_aff_free(loop->end);
    }
    FOR_EACH (Access, access, model->accesses) {
        isl_set_free(access->position.domain);
        isl_set_free(access->facts.domain);
        forget_cells(access);
    }
    FOR_EACH (Conflict, conflict, model->conflicts)
        isl_map_free(conflict->pairs);
    g_free(model);
}

const Loop *model_loop(const Model *model, const Node *node)
{
    FOR_EACH (Loop, loop, model->loops)
        if (loop->node == node)
            return loop;
    return NULL;
}

bool model_writes(const Model *model, const Array *array)
{
    FOR_EACH (Access, access, model->accesses)
        if (access->array == array && access->is_write)
            return true;
    return false;
}

int position_depth_of(const Position *position, const Node *loop)
{
    guint depth = 0;
    return g_ptr_array_find(position->loops, loop, &depth) ? (int)depth : -1;
}

int position_depth(const Position *position, const GPtrArray *loops)
{
    FOR_EACH (Node, loop, loops)
        if (position_depth_of(position, loop) >= 0)
            return position_depth_of(position, loop);
    return -1;
}
