// Liveness of one variable over the statements of a whole function.
#include "nest/flow.h"

typedef struct {
    const Variable *variable;
    const Stmt *watched;
    bool is_watched_live;
    bool is_mentioned;
} Liveness;

// Whether the variable is live after the statement, and where break and continue lead.
typedef struct {
    bool next, at_break, at_continue;
} Successors;

static bool note_mention(Expr *expr, void *data)
{
    Liveness *pass = data;
    pass->is_mentioned |= expr->kind == EXPR_VARIABLE && expr->variable == pass->variable;
    return true;
}

// Where a jump leads is not followed, so the variable may be read there.
static bool note_goto(Stmt *stmt, void *data)
{
    ((Liveness *)data)->is_mentioned |= stmt->kind == STMT_GOTO || stmt->kind == STMT_OPAQUE;
    return true;
}

static bool note_jump(Stmt *stmt, void *data)
{
    ((Liveness *)data)->is_mentioned |= stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE;
    return note_goto(stmt, data);
}

static bool pass_expr(Liveness *pass, Expr *expr, bool is_live)
{
    if (!expr)
        return is_live;
    if (expr->kind == EXPR_BINARY && expr->op == OP_COMMA)
        return pass_expr(pass, expr->operands[0], pass_expr(pass, expr->operands[1], is_live));
    if (expr->kind == EXPR_ASSIGN && expr->op == OP_NONE &&
        expr->operands[0]->kind == EXPR_VARIABLE)
        return pass_expr(pass, expr->operands[1],
                         is_live && expr->operands[0]->variable != pass->variable);
    pass->is_mentioned = false;
    walk_expr(expr, &(Visitor){note_jump, note_mention, pass});
    return is_live || pass->is_mentioned;
}

static bool pass_stmt(Liveness *pass, Stmt *stmt, Successors after);

static bool holds_watched(const Liveness *pass, const Stmt *stmt)
{
    const Stmt *inner = pass->watched;
    while (inner && inner != stmt)
        inner = inner->parent;
    return inner;
}

// Liveness where the body starts, given that at the loop's test.
static bool pass_iteration(Liveness *pass, Stmt *loop, bool at_test, bool after_loop)
{
    bool at_step = pass_expr(pass, loop->step, at_test);
    return pass_stmt(pass, loop->body, (Successors){at_step, after_loop, at_step});
}

static bool pass_loop(Liveness *pass, Stmt *loop, Successors after)
{
    bool at_body = pass_iteration(pass, loop, pass_expr(pass, loop->expr, after.next), after.next);
    bool at_test = pass_expr(pass, loop->expr, at_body || after.next);
    if (holds_watched(pass, loop->body))
        pass_iteration(pass, loop, at_test, after.next);
    after.next = loop->kind == STMT_DO ? at_body : at_test;
    return pass_stmt(pass, loop->start, after);
}

static bool pass_declaration(Liveness *pass, Stmt *stmt, bool is_live)
{
    for (guint k = stmt->variables ? stmt->variables->len : 0; k-- > 0;) {
        const Variable *declared = stmt->variables->pdata[k];
        is_live = pass_expr(pass, declared->initializer, is_live && declared != pass->variable);
    }
    return pass_expr(pass, stmt->expr, is_live);
}

// Anything inside may run first.
static bool pass_unordered(Liveness *pass, Stmt *stmt, Successors after)
{
    pass->is_mentioned = false;
    walk_stmt(stmt, &(Visitor){note_goto, note_mention, pass});
    bool is_live = pass->is_mentioned || after.next || after.at_continue;
    if (stmt != pass->watched && holds_watched(pass, stmt))
        pass->is_watched_live = is_live;
    return is_live;
}

static bool pass_stmt(Liveness *pass, Stmt *stmt, Successors after)
{
    if (!stmt)
        return after.next;
    if (stmt == pass->watched)
        pass->is_watched_live |= after.next;
    switch (stmt->kind) {
    case STMT_EMPTY:
    case STMT_EXPR:
        return pass_expr(pass, stmt->expr, after.next);
    case STMT_DECLARE:
        return pass_declaration(pass, stmt, after.next);
    case STMT_BLOCK:
        for (guint k = stmt->children ? stmt->children->len : 0; k-- > 0;)
            after.next = pass_stmt(pass, stmt->children->pdata[k], after);
        return after.next;
    case STMT_IF: {
        bool in_body = pass_stmt(pass, stmt->body, after);
        bool in_otherwise = pass_stmt(pass, stmt->otherwise, after);
        return pass_expr(pass, stmt->expr, in_body || in_otherwise);
    }
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
        return pass_loop(pass, stmt, after);
    case STMT_LABEL:
        return pass_stmt(pass, stmt->body, after);
    case STMT_BREAK:
        return after.at_break;
    case STMT_CONTINUE:
        return after.at_continue;
    case STMT_RETURN:
        return pass_expr(pass, stmt->expr, false);
    case STMT_SWITCH:
        return pass_unordered(pass, stmt, after);
    default:
        return true;
    }
}

bool is_live_after_stmt(const Function *function, const Stmt *stmt, const Variable *variable)
{
    bool is_automatic =
        variable->storage == STORAGE_LOCAL || variable->storage == STORAGE_PARAMETER;
    if (!is_automatic || variable->address_taken || variable->has_cleanup)
        return true;
    // A statement that the pass does not reach, inside an expression say, counts as live.
    for (const Stmt *outer = stmt; outer != function->body; outer = outer->parent)
        if (!outer->parent || outer->parent->kind == STMT_OPAQUE)
            return true;
    Liveness pass = {.variable = variable, .watched = stmt};
    pass_stmt(&pass, function->body, (Successors){0});
    return pass.is_watched_live;
}
