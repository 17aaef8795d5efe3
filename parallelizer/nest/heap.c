#include "nest/heap.h"

#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/library.h"

static bool is_release(const Node *node)
{
    return node->kind == NODE_CALL && calls_system(node->value, "free");
}

static bool allocates(const Node *node, const void *variable)
{
    return node->room != ROOM_AUTOMATIC && node->target->variable == variable;
}

static void remove_within(const Nest *nest, GPtrArray *nodes)
{
    for (guint k = nodes ? nodes->len : 0; k-- > 0;) {
        const Node *node = nodes->pdata[k];
        remove_within(nest, node->body);
        remove_within(nest, node->otherwise);
        if (is_release(node) && nodes_any(nest->body, allocates, row_at(node->value->operands[1])))
            g_ptr_array_remove_index(nodes, k);
    }
}

void remove_releases(Nest *nest)
{
    remove_within(nest, nest->body);
}

void check_heap(Nest *nest)
{
    GPtrArray *nodes = nodes_flatten(nest->unit, nest->body);
    GPtrArray *addressed = nodes_addressed(nest->unit, nest->body);
    FOR_EACH (Node, node, nodes)
        if (node->room != ROOM_AUTOMATIC && list_has(addressed, node->target->variable))
            nest_refuse(nest, node->place, "move the call to a loop of its own",
                        "it allocates memory that may outlive the iteration");
    FOR_EACH (Node, node, nodes)
        if (is_release(node))
            nest_refuse(nest, node->place, "move the call to a loop of its own",
                        "it calls 'free' on memory that the iteration may not have allocated");
}

Expr *allocated_bytes(Unit *unit, const Expr *call)
{
    const Type *size = type_integer(unit, sizeof(size_t), false);
    Expr *last = make_cast(unit, size, call->operands[call->operand_count - 1]);
    if (!calls_system(call, "calloc"))
        return last;
    return expr_binary(unit, size, OP_MULTIPLY, make_cast(unit, size, call->operands[1]), last);
}

static const Expr *uncast(const Expr *expr)
{
    return expr->kind == EXPR_CAST ? uncast(expr->operands[0]) : expr;
}

const Expr *allocation_of(const Variable *pointer)
{
    bool is_steady = pointer->storage == STORAGE_LOCAL && !pointer->is_assigned &&
                     !pointer->address_taken && pointer->initializer;
    return is_steady && is_allocation(uncast(pointer->initializer)) ? uncast(pointer->initializer)
                                                                    : NULL;
}

typedef struct {
    const Variable *pointer;
    const Stmt *excepted;
    bool is_used;
} Uses;

static bool is_not_excepted(Stmt *stmt, void *uses)
{
    return stmt != ((Uses *)uses)->excepted;
}

static bool note_use(Expr *expr, void *data)
{
    Uses *uses = data;
    bool is_test = (expr->kind == EXPR_UNARY && expr->op == OP_NOT) ||
                   (expr->kind == EXPR_BINARY && expr->op == OP_EQUAL &&
                    uncast(expr->operands[1])->kind == EXPR_INTEGER);
    if (is_test || calls_system(expr, "free"))
        return uncast(expr->operands[is_test ? 0 : expr->operand_count - 1])->kind != EXPR_VARIABLE;
    uses->is_used |= is_variable(expr, uses->pointer);
    return true;
}

bool is_allocated_for(const Nest *nest, const Variable *pointer)
{
    Uses uses = {pointer, nest->stmt, false};
    walk_stmt(nest->function->body, &(Visitor){is_not_excepted, note_use, &uses});
    return allocation_of(pointer) && !uses.is_used;
}
