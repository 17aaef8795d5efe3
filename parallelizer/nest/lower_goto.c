// A goto that jumps ahead, to a later statement of a block around it, leaves a scope.
#include "nest/lower.h"

static const char *const USE_BREAK = "use break or continue";

typedef struct {
    const char *label; // or NULL for any
    const Stmt *excepted;
    bool is_found;
} Jumps;

// A computed goto may lead anywhere.
static bool note_jump(Stmt *stmt, void *data)
{
    Jumps *jumps = data;
    jumps->is_found |=
        stmt->kind == STMT_OPAQUE ||
        (stmt->kind == STMT_GOTO && (!jumps->label || g_strcmp0(stmt->label, jumps->label) == 0));
    return stmt != jumps->excepted;
}

static bool jumps_to(Stmt *stmt, const char *label, const Stmt *excepted)
{
    Jumps jumps = {label, excepted, false};
    walk_stmt(stmt, &(Visitor){.stmt = note_jump, .data = &jumps});
    return jumps.is_found;
}

static void lower_run(Lowering *lowering, const GPtrArray *stmts, guint begin, guint end,
                      GPtrArray *out);

// The statements before the label at `end`, which any of them may jump to.
static void lower_until(Lowering *lowering, const GPtrArray *stmts, guint begin, guint end,
                        GPtrArray *out)
{
    Frame *frame = lowering->frame;
    const Stmt *label = stmts->pdata[end];
    Target target = {label->label, ++lowering->nest->labels, frame->targets};
    GPtrArray *nodes = unit_list(lowering->unit);
    frame->targets = &target;
    lower_run(lowering, stmts, begin, end, nodes);
    frame->targets = target.outer;
    FOR_EACH (Node, node, nodes)
        if (node->kind == NODE_DECLARE && node->value)
            nest_refuse(lowering->nest, node->place, USE_BREAK, "a goto jumps past an array");
    lower_scope(lowering, target.label, nodes, out);
}

static void lower_run(Lowering *lowering, const GPtrArray *stmts, guint begin, guint end,
                      GPtrArray *out)
{
    guint after = end;
    while (after > begin && ((Stmt *)stmts->pdata[after - 1])->kind != STMT_LABEL)
        after--;
    if (after > begin) {
        after--;
        guint first = begin;
        while (first < after && !jumps_to(stmts->pdata[first], NULL, NULL))
            lower_stmt(lowering, stmts->pdata[first++], out);
        lower_until(lowering, stmts, first, after, out);
    }
    for (guint k = after; k < end; k++)
        lower_stmt(lowering, stmts->pdata[k], out);
}

void lower_children(Lowering *lowering, const Stmt *block, GPtrArray *out)
{
    lower_run(lowering, block->children, 0, block->children ? block->children->len : 0, out);
}

void lower_goto(Lowering *lowering, const Stmt *stmt, GPtrArray *out)
{
    const Target *target = lowering->frame->targets;
    while (target && g_strcmp0(target->name, stmt->label) != 0)
        target = target->outer;
    if (target)
        lower_exit(lowering, target->label, out);
    else
        nest_refuse(lowering->nest, stmt->place, USE_BREAK,
                    "a goto leaves it, or jumps back or inwards");
}

static bool refuse_entry(Stmt *stmt, void *data)
{
    Nest *nest = data;
    const Stmt *outer = stmt;
    while (stmt->kind == STMT_CASE && outer != nest->stmt && outer->kind != STMT_SWITCH)
        outer = outer->parent;
    if (stmt->kind == STMT_LABEL ? jumps_to(nest->function->body, stmt->label, nest->stmt)
                                 : stmt->kind == STMT_CASE && outer->kind != STMT_SWITCH)
        nest_refuse(nest, stmt->place, USE_BREAK, "a jump may enter it");
    return true;
}

void refuse_entries(Nest *nest)
{
    walk_stmt(nest->stmt, &(Visitor){.stmt = refuse_entry, .data = nest});
}
