// Walks serial code in the order in which it runs, and collects what it needs.
#include "host/scope.h"

static void visit_expr(Scope *scope, Expr *expr);
static void visit_stmt(Scope *scope, Stmt *stmt);

// ---- Control ----

// What to restore after code that may not run.
typedef struct {
    bool is_certain, in_branch, in_loop, is_settled;
    unsigned assigned;
} Mark;

static Mark mark_of(const Scope *scope)
{
    return (Mark){scope->is_certain, scope->in_branch, scope->in_loop, scope->is_settled,
                  scope->assigned->len};
}

static void restore(Scope *scope, Mark mark)
{
    scope->is_certain = mark.is_certain;
    // What follows a return in a branch is a branch too.
    scope->in_branch = mark.in_branch || (scope->in_branch && scope->may_have_left);
    scope->in_loop = mark.in_loop;
    scope->is_settled = mark.is_settled;
    g_ptr_array_set_size(scope->assigned, (int)MIN(mark.assigned, scope->assigned->len));
}

static void visit_optional(Scope *scope, Expr *expr)
{
    Mark mark = mark_of(scope);
    scope->is_certain = false;
    visit_expr(scope, expr);
    restore(scope, mark);
}

static void visit_branch(Scope *scope, Stmt *stmt)
{
    Mark mark = mark_of(scope);
    scope->is_certain = false;
    scope->in_branch |= !scope->in_loop;
    visit_stmt(scope, stmt);
    restore(scope, mark);
}

// ---- Expressions ----

static bool is_trivial(const Expr *expr)
{
    while (expr->kind == EXPR_CAST && expr->operand_count == 1)
        expr = expr->operands[0];
    return expr->operand_count == 0 && !expr->body;
}

// Operands run in any order, so each may follow the changes of the others.
static void settle_operands(Scope *scope, Expr *expr)
{
    int busy = 0;
    for (int i = 0; i < expr->operand_count; i++)
        busy += !is_trivial(expr->operands[i]);
    if (scope->is_settled || busy < 2)
        return;
    for (int i = 0; i < expr->operand_count; i++)
        changes_add_expr(&scope->changes, expr->operands[i]);
    scope->is_settled = true;
}

// Visits what computes an lvalue's address.
static void visit_address(Scope *scope, Expr *lvalue)
{
    if (lvalue->kind == EXPR_MEMBER || (lvalue->kind == EXPR_UNARY && lvalue->op >= OP_REAL)) {
        visit_address(scope, lvalue->operands[0]);
    } else if (lvalue->kind == EXPR_INDEX) {
        bool was_settled = scope->is_settled;
        settle_operands(scope, lvalue);
        visit_expr(scope, lvalue->operands[0]);
        visit_expr(scope, lvalue->operands[1]);
        scope->is_settled = was_settled;
    } else if (lvalue->kind != EXPR_VARIABLE) {
        visit_expr(scope, lvalue);
    }
}

// Another thread, perhaps started in another file, may take a store to a flag as leave to read.
static bool may_signal_thread(const Program *program, Expr *lvalue, bool writes)
{
    const Variable *variable = enclosing_lvalue(lvalue)->variable;
    bool is_private = variable && is_automatic(variable) && !variable->address_taken;
    return lvalue->type->is_volatile && !is_private &&
           (program->has_threads || (writes && program->has_siblings));
}

static void visit_access(Scope *scope, Expr *lvalue, bool writes)
{
    if (may_signal_thread(scope->program, lvalue, writes))
        scope_need_release(scope);
    TypeKind kind = lvalue->type->kind;
    if (kind != TYPE_ARRAY && kind != TYPE_FUNCTION && kind != TYPE_VOID)
        scope_touch(scope, (Touch){TOUCH_VALUE, lvalue, NULL, writes});
}

static void visit_assignment(Scope *scope, Expr *expr)
{
    Expr *target = expr->operands[0];
    visit_address(scope, target);
    if (expr->kind == EXPR_ASSIGN)
        visit_expr(scope, expr->operands[1]);
    visit_access(scope, target, true);
    if (target->variable && target->type->kind == TYPE_POINTER && expr->op == OP_NONE)
        g_ptr_array_add(scope->assigned, target->variable);
}

static void visit_operands(Scope *scope, Expr *expr)
{
    bool is_guarded = expr->kind == EXPR_CONDITIONAL || expr->op == OP_AND || expr->op == OP_OR;
    bool was_in_arguments = scope->in_active_arguments;
    unsigned assigned = scope->assigned->len;
    scope->in_active_arguments |= is_active_call(scope->program, expr);
    for (int i = 0; i < expr->operand_count; i++) {
        if (expr->kind == EXPR_OPAQUE || (is_guarded && i > 0))
            visit_optional(scope, expr->operands[i]);
        else
            visit_expr(scope, expr->operands[i]);
        if (expr->kind == EXPR_CALL) // an assignment in one argument does not precede the next
            g_ptr_array_set_size(scope->assigned, (int)MIN(assigned, scope->assigned->len));
    }
    scope->in_active_arguments = was_in_arguments;
}

static void visit_node(Scope *scope, Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER) {
        visit_address(scope, expr);
        visit_access(scope, expr, false);
    } else if (expr->kind == EXPR_ADDRESS) {
        visit_address(scope, expr->operands[0]);
    } else if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_INCREMENT) {
        visit_assignment(scope, expr);
    } else {
        visit_operands(scope, expr);
        visit_stmt(scope, expr->body);
    }
    if (expr->kind == EXPR_CALL)
        scope_call(scope, expr);
    else if (expr->kind == EXPR_OPAQUE && !expr->is_transparent)
        scope_need_release(scope);
}

static void visit_expr(Scope *scope, Expr *expr)
{
    if (!expr)
        return;
    bool was_settled = scope->is_settled;
    if (expr->kind != EXPR_CONDITIONAL && expr->op != OP_AND && expr->op != OP_OR &&
        expr->op != OP_COMMA)
        settle_operands(scope, expr);
    visit_node(scope, expr);
    scope->is_settled = was_settled;
    if (!was_settled)
        changes_add_operation(&scope->changes, expr);
    scope->may_have_left |= scope->changes.may_stop;
}

// ---- Statements ----

static void visit_declaration(Scope *scope, Stmt *stmt)
{
    // Lengths and initializers alternate, and the trees do not say how.
    Mark mark = mark_of(scope);
    if (stmt->expr && !scope->is_settled) {
        changes_add_stmt(&scope->changes, stmt);
        scope->is_settled = true;
    }
    FOR_EACH (Variable, variable, stmt->variables)
        g_hash_table_add(scope->changes.declared, variable);
    visit_expr(scope, stmt->expr);
    FOR_EACH (Variable, variable, stmt->variables) {
        if (is_automatic(variable))
            visit_expr(scope, variable->initializer);
        if (variable->has_cleanup)
            scope_need_release(scope);
        changes_add_declaration(&scope->changes, variable);
    }
    restore(scope, mark);
}

static void visit_loop(Scope *scope, Stmt *loop)
{
    visit_stmt(scope, loop->start);
    Mark mark = mark_of(scope);
    if (loop->kind != STMT_DO) // the first test precedes every change
        visit_expr(scope, loop->expr);
    if (!scope->is_settled)
        changes_add_stmt(&scope->changes, loop);
    scope->is_settled = scope->in_loop = true;
    visit_branch(scope, loop->body);
    visit_optional(scope, loop->step);
    visit_optional(scope, loop->expr);
    restore(scope, mark);
}

static void visit_jump(Scope *scope, Stmt *stmt)
{
    visit_expr(scope, stmt->expr);
    if (stmt->expr &&
        !(stmt->expr->type->kind == TYPE_POINTER && scope_is_fresh(scope, stmt->expr)))
        scope->effects->returns_fresh = false;
    scope->may_have_left = true;
}

static void visit_stmt(Scope *scope, Stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->is_jump_target)
        g_ptr_array_set_size(scope->assigned, 0);
    else if (stmt->kind == STMT_OPAQUE)
        scope_need_release(scope);
    switch (stmt->kind) {
    case STMT_DECLARE:
        visit_declaration(scope, stmt);
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
        visit_loop(scope, stmt);
        break;
    case STMT_IF:
    case STMT_SWITCH:
        visit_expr(scope, stmt->expr);
        visit_branch(scope, stmt->body);
        visit_branch(scope, stmt->otherwise);
        break;
    case STMT_GOTO:
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_RETURN:
        visit_jump(scope, stmt);
        break;
    default:
        visit_expr(scope, stmt->expr);
        visit_stmt(scope, stmt->body);
        FOR_EACH (Stmt, child, stmt->children)
            visit_stmt(scope, child);
    }
}

// ---- Stretches and functions ----

static bool find_label(Stmt *stmt, void *data)
{
    *(bool *)data |= stmt->kind == STMT_LABEL;
    return true;
}

static bool may_jump_back(Stretch stretch)
{
    bool has_label = false;
    walk_expr(stretch.expr, &(Visitor){find_label, NULL, &has_label});
    for (unsigned i = 0; i < stretch.count; i++)
        walk_stmt(stretch.stmts[i], &(Visitor){find_label, NULL, &has_label});
    return has_label;
}

static void settle_stretch(Scope *scope, Stretch stretch)
{
    changes_add_expr(&scope->changes, stretch.expr);
    for (unsigned i = 0; i < stretch.count; i++)
        changes_add_stmt(&scope->changes, stretch.stmts[i]);
    scope->is_settled = true;
}

// A store that ends the stretch comes after every call, and so after every acquire.
static void settle_before_store(Scope *scope, Stretch stretch)
{
    bool is_expression = stretch.count == 1 && stretch.stmts[0]->kind == STMT_EXPR;
    Expr *last = is_expression ? stretch.stmts[0]->expr : stretch.expr;
    if (!last || last->kind != EXPR_ASSIGN) {
        settle_stretch(scope, stretch);
        return;
    }
    settle_stretch(scope, (Stretch){.expr = last->operands[0]});
    settle_stretch(scope, (Stretch){.expr = last->operands[1]});
}

Effects *effects_of(Program *program, Facts *function, Stretch stretch, bool must_last)
{
    Effects *effects = unit_allocate(program->unit, sizeof *effects);
    *effects = (Effects){.touches = unit_list(program->unit),
                         .active_calls = unit_list(program->unit),
                         .returns_fresh = true};
    g_autoptr(GPtrArray) assigned = g_ptr_array_new(), valid = g_ptr_array_new();
    Scope scope = {.program = program,
                   .function = function,
                   .effects = effects,
                   .changes = changes_new(program),
                   .must_last = must_last,
                   .is_certain = true,
                   .assigned = assigned,
                   .valid = valid};
    if (may_jump_back(stretch))
        settle_stretch(&scope, stretch);
    else if (must_last)
        settle_before_store(&scope, stretch);
    visit_expr(&scope, stretch.expr);
    for (unsigned i = 0; i < stretch.count; i++)
        visit_stmt(&scope, stretch.stmts[i]);
    changes_clear(&scope.changes);
    return effects;
}

const Effects *summary_of(Program *program, Facts *facts)
{
    if (facts->summary || facts->is_being_summarized)
        return facts->summary;
    Function *function = facts->function;
    facts->is_being_summarized = true;
    facts->summary =
        effects_of(program, facts, (Stretch){&function->body, 1, function->lengths}, false);
    facts->acquires_itself = facts->summary->has_rare_cost && !facts->is_hot &&
                             !facts->summary->forwards_arguments && !function->lengths &&
                             entry_of(program->unit, function);
    return facts->summary;
}

bool effects_need_memory(const Effects *effects)
{
    return effects->touches->len || effects->everything || effects->forwards_arguments ||
           effects->is_foreign || effects->reads_clock || effects->exits;
}
