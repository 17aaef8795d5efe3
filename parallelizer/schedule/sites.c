#include "schedule/sites.h"

#include "ir/signature.h"
#include "nest/algebra.h"
#include "nest/environment.h"
#include "nest/library.h"
#include "nest/nest.h"
#include "schedule/cost.h"
#include "schedule/quota.h"
#include "schedule/tune.h"
#include "schedule/workspace.h"

enum {
    MOST_TINY_TRIPS = 4,
    MOST_TINY_STATEMENTS = 24,
    MOST_CHORE_COST = 16,
    MOST_CHORE_TRIPS = 64
};

typedef struct {
    Unit *unit;
    isl_ctx *isl;
    bool watches_errno, uses_floating_environment;
    GPtrArray *candidates;
    GHashTable *working; // Stmt and Function: those that hold a shared loop, or call one that does
    GHashTable *amid;    // Function: those called from inside a working loop
    Function *function;
    bool has_changed;
} Search;

static void candidate_free(void *data)
{
    Candidate *candidate = data;
    if (candidate->plan)
        plan_free(candidate->plan);
    g_free(candidate);
}

static int64_t statements_run(const GPtrArray *nodes)
{
    int64_t count = 0;
    FOR_EACH (Node, node, nodes) {
        int64_t trips = node->kind == NODE_LOOP     ? loop_trip_count(node)
                        : node->kind == NODE_REPEAT ? -1
                                                    : 1;
        int64_t each =
            node->body ? statements_run(node->body) + statements_run(node->otherwise) : 1;
        count += trips <= 0 || trips > MOST_TINY_TRIPS ? MOST_TINY_STATEMENTS : trips * each;
    }
    return MIN(count, MOST_TINY_STATEMENTS);
}

static void check_surroundings(const Search *search, Nest *nest)
{
    Place place = nest->stmt->place;
    if (!nest->stmt->is_editable)
        nest_refuse(nest, place, "write the loop out",
                    "it lies inside a macro or an included file");
    if (search->uses_floating_environment)
        nest_refuse(nest, place, NULL, "the file uses the floating-point environment");
    if (search->watches_errno && nest->calls_library)
        nest_refuse(nest, place, "test the results instead",
                    "it may set errno, which the program reads");
    if (!nest->body->len)
        nest_refuse(nest, place, NULL, "it computes nothing that needs a loop");
    if (nodes_any(nest->body, is_compound, NULL) &&
        statements_run(nest->body) < MOST_TINY_STATEMENTS)
        nest_refuse(nest, place, NULL, "it is too short to share");
}

static bool has_inner_loop(const Node *node, G_GNUC_UNUSED const void *data)
{
    return (node->kind == NODE_LOOP || node->kind == NODE_REPEAT) && nodes_have_loop(node->body);
}

// As where an interpreter clears its stack: no launch would pay, and the tests for one would slow
// every function that leads here.
static bool is_chore(const Plan *plan)
{
    const Nest *nest = plan->nest;
    const Node *loop = step_loop(plan->steps->pdata[0]);
    bool is_brief = loop && loop_trip_count(loop) > 0 && loop_trip_count(loop) <= MOST_CHORE_TRIPS;
    FOR_EACH (Array, array, plan->analysis->arrays)
        if (!is_brief && (array->element->holds_data ||
                          (type_is_number(array->element) && array->element->size > 1)))
            return false;
    return plan->analysis->arrays->len && takes_only_handles(nest->function) &&
           nodes_cost(nest->body) <= MOST_CHORE_COST &&
           !nodes_any(nest->body, has_inner_loop, NULL);
}

// A loop whose counter might wrap is lowered again, as one that does not count.
static void analyse(const Search *search, Candidate *candidate, GPtrArray *uncounted,
                    GPtrArray *homes)
{
    Nest *nest = nest_build(search->unit, search->function, candidate->stmt, uncounted, homes);
    check_surroundings(search, nest);
    restart_quota(search->isl);
    g_autoptr(Plan) plan = nest->obstacle.cause ? NULL : plan_new(nest, search->isl);
    check_quota(search->isl, nest);
    if (plan && !nest->obstacle.cause && is_chore(plan))
        nest_refuse(nest, nest->stmt->place, NULL,
                    "it is a small chore in a function that is given no numbers");
    if (find_workspaces(search->isl, nest, plan, homes)) {
        analyse(search, candidate, uncounted, homes);
    } else if (!plan || nest->obstacle.cause) {
        candidate->obstacle = nest->obstacle;
    } else if (plan->doubtful_loop) {
        g_ptr_array_add(uncounted, plan->doubtful_loop);
        analyse(search, candidate, uncounted, homes);
    } else {
        candidate->obstacle = ((Step *)plan->steps->pdata[0])->obstacle;
        candidate->plan = g_steal_pointer(&plan);
    }
}

static Candidate *add_candidate(const Search *search, Stmt *stmt)
{
    Candidate *candidate = g_new(Candidate, 1);
    *candidate = (Candidate){.function = search->function, .stmt = stmt};
    g_ptr_array_add(search->candidates, candidate);
    analyse(search, candidate, unit_list(search->unit), unit_list(search->unit));
    return candidate;
}

static bool is_working(const Search *search, const void *stmt_or_function)
{
    return g_hash_table_contains(search->working, stmt_or_function);
}

static void mark_working(Search *search, Stmt *stmt)
{
    for (; stmt; stmt = stmt->parent)
        search->has_changed |= g_hash_table_add(search->working, stmt);
    g_hash_table_add(search->working, search->function);
}

// Statements inside expressions are left alone.
static bool stay_out(G_GNUC_UNUSED Expr *expr, G_GNUC_UNUSED void *data)
{
    return false;
}

static Candidate *candidate_for(const Search *search, const Stmt *stmt)
{
    FOR_EACH (Candidate, candidate, search->candidates)
        if (candidate->stmt == stmt)
            return candidate;
    return NULL;
}

static bool gains_in_place(const Search *search, const Candidate *candidate)
{
    Step *step = candidate && candidate->plan ? candidate->plan->steps->pdata[0] : NULL;
    if (!step || step->model->loops->len < 2)
        return false;
    restart_quota(search->isl);
    tune_step(step);
    check_quota(search->isl, candidate->plan->nest);
    return gains_from_tuning(step);
}

// A few elements at a time are not worth a launch each, if the loop around them can be a site. Nor
// are the rows of a recurrence that a kernel can interleave.
static bool is_better_left_to_parent(const Search *search, const Candidate *candidate)
{
    const Step *step = candidate->plan->steps->pdata[0];
    const Node *loop = step_loop(step);
    const Candidate *parent = candidate_for(search, enclosing_loop(candidate->stmt));
    if (step->order == BPAR_PIPELINE && step->axes.count == 1)
        for (const Stmt *outer = candidate->stmt; (outer = enclosing_loop(outer));)
            if (gains_in_place(search, candidate_for(search, outer)))
                return true;
    return loop && is_narrow_loop(loop) && !nodes_have_loop(loop->body) && parent && parent->plan;
}

static bool try_loop(Stmt *stmt, void *data)
{
    Search *search = data;
    if (!is_loop(stmt))
        return true;
    Candidate *candidate = add_candidate(search, stmt);
    candidate->is_site = candidate->plan && plan_is_shared(candidate->plan);
    if (candidate->is_site && is_better_left_to_parent(search, candidate)) {
        g_ptr_array_remove(search->candidates, candidate);
        return false;
    }
    if (candidate->is_site)
        mark_working(search, stmt);
    return !candidate->is_site;
}

// Whether the statement runs once between shared loops, time after time.
static bool is_amid_work(const Search *search, const Stmt *stmt)
{
    const Stmt *loop = enclosing_loop(stmt);
    return loop ? is_working(search, loop) : g_hash_table_contains(search->amid, search->function);
}

typedef struct {
    Search *search;
    Stmt *stmt;
} Caller;

static bool follow_call(Expr *expr, void *data)
{
    const Caller *caller = data;
    Function *callee = expr_callee(expr);
    if (callee && is_working(caller->search, callee))
        mark_working(caller->search, caller->stmt);
    if (callee && is_amid_work(caller->search, caller->stmt))
        caller->search->has_changed |= g_hash_table_add(caller->search->amid, callee);
    return true;
}

static bool follow_calls(Stmt *stmt, void *data)
{
    const Visitor visitor = {.expr = follow_call, .data = &(Caller){data, stmt}};
    const Candidate *candidate = is_loop(stmt) ? candidate_for(data, stmt) : NULL;
    if (stmt->expr)
        walk_expr(stmt->expr, &visitor);
    FOR_EACH (Variable, variable, stmt->variables)
        if (variable->initializer)
            walk_expr(variable->initializer, &visitor);
    return !candidate || !candidate->is_site;
}

static bool is_worth_running_in_place(const Search *search, const Candidate *candidate)
{
    if (!candidate->plan || !candidate->plan->analysis->arrays->len)
        return false;
    const Step *step = candidate->plan->steps->pdata[0];
    bool is_block = !is_loop(candidate->stmt) && step_is_shared(step);
    bool saves_transfers = is_block || (step->order == BPAR_RELAY && step->results->len);
    return (saves_transfers && g_hash_table_size(search->working)) ||
           is_amid_work(search, candidate->stmt) || gains_in_place(search, candidate);
}

// As where a wave has several sources. The loop could touch any element, so all would have to
// come to one rank, but each store by itself can go to its element.
static bool stores_here_and_there(const Search *search, const Candidate *candidate)
{
    const Step *step = candidate->plan ? candidate->plan->steps->pdata[0] : NULL;
    const Node *loop = step ? step_loop(step) : NULL;
    if (!loop || loop_trip_count(loop) < 0 || loop_trip_count(loop) > MOST_CHORE_TRIPS ||
        step->model->loops->len > 1 || !is_amid_work(search, candidate->stmt))
        return false;
    FOR_EACH (Access, access, step->model->accesses)
        if (access->is_write && !access_is_affine(access))
            return true;
    return false;
}

static bool is_worth_trying(const Search *search, const Stmt *stmt)
{
    if (stmt->kind != STMT_EXPR || stmt == stmt->parent->start || is_working(search, stmt))
        return false;
    const Expr *expr = stmt->expr;
    bool stores_element = (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_INCREMENT) &&
                          expr->operands[0]->kind == EXPR_INDEX;
    return is_block_call(expr) || (stores_element && is_amid_work(search, stmt));
}

static bool try_serial(Stmt *stmt, void *data)
{
    Search *search = data;
    Candidate *candidate = is_loop(stmt) ? candidate_for(search, stmt) : NULL;
    if (candidate && !is_working(search, stmt) && stores_here_and_there(search, candidate))
        g_hash_table_add(search->working, stmt);
    if (is_worth_trying(search, stmt))
        candidate = add_candidate(search, stmt);
    if (candidate && !is_working(search, stmt))
        candidate->is_site = is_worth_running_in_place(search, candidate);
    if (candidate && !candidate->is_site && !is_loop(stmt))
        g_ptr_array_remove(search->candidates, candidate);
    else if (candidate && candidate->is_site)
        return false;
    return true;
}

static void walk_functions(Search *search, bool (*visit)(Stmt *stmt, void *search))
{
    FOR_EACH (Function, function, search->unit->functions) {
        search->function = function;
        if (function->body && function->place.in_main_file)
            walk_stmt(function->body, &(Visitor){visit, stay_out, search});
    }
}

// A loop inside a site, or one that stays serial for its parent's reason, needs no remark.
static void drop_repeats(Search *search)
{
    for (guint k = search->candidates->len; k-- > 0;) {
        const Candidate *candidate = search->candidates->pdata[k];
        bool is_repeat = false;
        for (const Stmt *loop = enclosing_loop(candidate->stmt); loop && !candidate->is_site;
             loop = enclosing_loop(loop)) {
            const Candidate *outer = candidate_for(search, loop);
            is_repeat |= outer && (outer->is_site || g_strcmp0(outer->obstacle.cause,
                                                               candidate->obstacle.cause) == 0);
        }
        if (is_repeat)
            g_ptr_array_remove_index(search->candidates, k);
    }
}

static int by_place(const void *left, const void *right)
{
    size_t first = (*(Candidate *const *)left)->stmt->place.begin,
           second = (*(Candidate *const *)right)->stmt->place.begin;
    return (first > second) - (first < second);
}

GPtrArray *find_sites(Unit *unit, isl_ctx *isl)
{
    g_autoptr(GHashTable) working = g_hash_table_new(NULL, NULL),
                          amid = g_hash_table_new(NULL, NULL);
    Search search = {unit,
                     isl,
                     watches_errno(unit),
                     uses_floating_environment(unit),
                     g_ptr_array_new_with_free_func(candidate_free),
                     working,
                     amid,
                     NULL,
                     false};
    walk_functions(&search, try_loop);
    while (search.has_changed) {
        search.has_changed = false;
        walk_functions(&search, follow_calls);
    }
    walk_functions(&search, try_serial);
    g_ptr_array_sort(search.candidates, by_place);
    drop_repeats(&search);
    return search.candidates;
}
