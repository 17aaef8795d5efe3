#include "schedule/workspace.h"

#include "analysis/dependence.h"
#include "analysis/scratch.h"
#include "nest/algebra.h"
#include "nest/failure.h"
#include "nest/flow.h"
#include "nest/nest.h"
#include "schedule/quota.h"

typedef struct {
    isl_ctx *isl;
    const Nest *nest;
    Variable *variable;
    Function *function; // the one in hand
    GPtrArray *blocks;  // Stmt: those found to set what they read
    bool has_failed;
} Search;

// ---- Mentions ----

typedef struct {
    const Variable *variable;
    GPtrArray *callees; // Function: if not NULL, only mentions in functions that are called count
    bool is_in_callee, is_found;
} Mentions;

static bool note_mention(Expr *expr, void *data)
{
    Mentions *mentions = data;
    mentions->is_found |=
        is_variable(expr, mentions->variable) && (!mentions->callees || mentions->is_in_callee);
    if (expr->kind != EXPR_CALL || !mentions->callees)
        return true;
    Function *callee = expr_callee(expr);
    mentions->is_found |= !callee && mentions->variable->storage != STORAGE_LOCAL;
    if (callee && !list_has(mentions->callees, callee)) {
        g_ptr_array_add(mentions->callees, callee);
        Mentions inner = {mentions->variable, mentions->callees, .is_in_callee = true};
        walk_stmt(callee->body, &(Visitor){.expr = note_mention, .data = &inner});
        mentions->is_found |= inner.is_found;
    }
    return true;
}

static bool calls_a_user(const Search *search, Stmt *block)
{
    Mentions mentions = {search->variable, .callees = unit_list(search->nest->unit)};
    walk_stmt(block, &(Visitor){.expr = note_mention, .data = &mentions});
    return mentions.is_found;
}

// ---- One block ----

// Sizes that are negative, or too large for an int, are left to the launch's checks.
static bool assumes_nothing(const Analysis *analysis)
{
    g_autoptr(isl_set) usual = isl_set_copy(analysis->violations);
    for (int k = 0; k < isl_set_dim(usual, isl_dim_param); k++)
        usual = isl_set_upper_bound_si(isl_set_lower_bound_si(usual, isl_dim_param, k, 0),
                                       isl_dim_param, k, INT32_MAX / 2);
    return set_is_empty(usual);
}

static bool feeds_its_reads(isl_ctx *isl, Nest *block, const Variable *pointer)
{
    g_autoptr(Analysis) analysis = analysis_new(block, isl);
    analysis->trusts_rows = true;
    g_autoptr(Model) model = model_new(analysis, block->body);
    FOR_EACH (Access, read, model->accesses)
        if (read->array->variable == pointer && !read->is_write &&
            (needs_whole_array(model, read->array) || !is_fed(model, read, 0)))
            return false;
    return !model->doubtful_loop && !block->obstacle.cause && assumes_nothing(analysis);
}

static bool sets_what_it_reads(isl_ctx *isl, Nest *block, const Capture *capture)
{
    const Variable *inner = capture->variable;
    if (capture->origin->kind == EXPR_VARIABLE)
        return !list_has(nodes_addressed(block->unit, block->prologue), inner) &&
               !list_has(nodes_addressed(block->unit, block->epilogue), inner) &&
               !is_live_before(
                   block->prologue, inner,
                   is_live_before(block->body, inner, nodes_use(block->epilogue, inner)));
    FOR_EACH (Capture, other, block->captures)
        if (expr_mentions(other->origin, inner))
            return false;
    if (!expr_is_decay(capture->origin) || capture->origin->operands[0]->kind != EXPR_VARIABLE ||
        nodes_mention(block->prologue, inner) || nodes_mention(block->epilogue, inner))
        return false;
    restart_quota(isl);
    bool is_fed = feeds_its_reads(isl, block, inner);
    return end_quota(isl) && is_fed;
}

static bool is_home(const Search *search, Stmt *stmt)
{
    if (calls_a_user(search, stmt))
        return false;
    Nest *block = nest_of_block(search->nest->unit, search->function, stmt);
    // What a failure reads on its way out has left no trace in the tree.
    if (block->obstacle.cause || remove_failure_guards(block->body))
        return false;
    FOR_EACH (Capture, capture, block->captures)
        if (expr_mentions(capture->origin, search->variable) &&
            !sets_what_it_reads(search->isl, block, capture))
            return false;
    return true;
}

// ---- All of the file ----

static bool encloses(const Stmt *outer, const Stmt *stmt)
{
    while (stmt && stmt != outer)
        stmt = stmt->parent;
    return stmt;
}

static bool is_body(const Stmt *stmt)
{
    const Stmt *parent = stmt->parent;
    return !parent || (parent->body == stmt && is_loop(parent));
}

// The outermost block that will do is the cheapest to find, and to declare a variable in. One
// around the nest would read what the nest no longer writes.
static bool find_homes(Stmt *stmt, void *data)
{
    Search *search = data;
    Mentions mentions = {.variable = search->variable};
    walk_stmt(stmt, &(Visitor){.expr = note_mention, .data = &mentions});
    if (!mentions.is_found || search->has_failed || list_has(search->blocks, stmt))
        return false;
    if (is_body(stmt) && !encloses(stmt, search->nest->stmt) && is_home(search, stmt)) {
        g_ptr_array_add(search->blocks, stmt);
        return false;
    }
    search->has_failed = stmt == search->nest->stmt->body;
    return true;
}

static bool note_homeless(Expr *expr, void *data)
{
    Search *search = data;
    search->has_failed |= is_variable(expr, search->variable);
    return true;
}

static bool is_hidden_data(const Variable *variable)
{
    const Type *type = variable->type;
    return !variable->is_external && !variable->has_cleanup && !type->holds_pointer &&
           (type_is_arithmetic(type) ||
            (type->kind == TYPE_ARRAY && (type->size > 0 || is_variable_row(type))));
}

static bool add_homes(isl_ctx *isl, const Nest *nest, Variable *variable, GPtrArray *homes)
{
    Unit *unit = nest->unit;
    Search search = {isl, nest, variable, NULL, unit_list(unit), !is_hidden_data(variable)};
    FOR_EACH (Home, home, homes)
        search.has_failed |= home->variable == variable;
    const Visitor visitor = {find_homes, note_homeless, &search};
    FOR_EACH (Variable, global, unit->globals)
        walk_expr(global->initializer, &visitor);
    search.function = nest->function;
    walk_stmt(nest->stmt, &visitor);
    FOR_EACH (Function, function, unit->functions) {
        search.function = function;
        walk_expr(function->lengths, &visitor);
        walk_stmt(function->body, &visitor);
    }
    if (search.has_failed || !search.blocks->len)
        return false;
    Home *home = unit_allocate(unit, sizeof *home);
    *home = (Home){variable, search.blocks};
    g_ptr_array_add(homes, home);
    return true;
}

// The named array that keeps the whole loop from being shared, or NULL.
static Variable *blamed_array(const Plan *plan)
{
    const Step *whole = plan->steps->pdata[0];
    if (plan_is_shared(plan) || !whole->blamed)
        return NULL;
    const Expr *origin = nest_capture_of(plan->nest, whole->blamed->variable)->origin;
    return expr_is_decay(origin) ? origin->operands[0]->variable : NULL;
}

bool find_workspaces(isl_ctx *isl, const Nest *nest, const Plan *plan, GPtrArray *homes)
{
    Variable *suspect = plan ? blamed_array(plan) : nest->lasting;
    return suspect && add_homes(isl, nest, suspect, homes);
}
