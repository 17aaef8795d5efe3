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

static const Variable *released_row(const Node *release)
{
    Expr *pointer = release->value->operands[1];
    return row_at(base_of(pointer->kind == EXPR_CAST ? pointer->operands[0] : pointer));
}

static void remove_within(const Nest *nest, GPtrArray *nodes)
{
    for (guint k = nodes ? nodes->len : 0; k-- > 0;) {
        const Node *node = nodes->pdata[k];
        remove_within(nest, node->body);
        remove_within(nest, node->otherwise);
        if (is_release(node) && nodes_any(nest->body, allocates, released_row(node)))
            g_ptr_array_remove_index(nodes, k);
    }
}

void remove_releases(Nest *nest)
{
    remove_within(nest, nest->body);
}

static bool keeps_pointer_to(const Node *node, const void *row)
{
    return node->kind == NODE_ASSIGN && node->target->type->holds_pointer &&
           expr_mentions(node->value, row);
}

void check_heap(Nest *nest)
{
    GPtrArray *nodes = nodes_flatten(nest->unit, nest->body);
    FOR_EACH (Node, node, nodes)
        if (node->room != ROOM_AUTOMATIC &&
            nodes_any(nest->body, keeps_pointer_to, node->target->variable))
            nest_refuse(nest, node->place, "move the call to a loop of its own",
                        "it allocates memory that may outlive the iteration");
    FOR_EACH (Node, node, nodes)
        if (is_release(node))
            nest_refuse(nest, node->place, "move the call to a loop of its own",
                        "it calls 'free' on memory that the iteration may not have allocated");
}

// The list in which the array is declared, and where; or NULL.
static GPtrArray *find_declaration(GPtrArray *nodes, const Variable *array, guint *at)
{
    for (*at = 0; nodes && *at < nodes->len; ++*at) {
        const Node *node = nodes->pdata[*at];
        if (node->kind == NODE_DECLARE && node->target->variable == array)
            return nodes;
    }
    FOR_EACH (Node, node, nodes) {
        GPtrArray *list = find_declaration(node->body, array, at);
        if (list || (list = find_declaration(node->otherwise, array, at)))
            return list;
    }
    return NULL;
}

static Expr *length_of(Unit *unit, const Node *declaration)
{
    const Type *type = declaration->target->type;
    if (declaration->room != ROOM_AUTOMATIC)
        return make_quotient(unit, declaration->value, type->element->size);
    return make_cast(unit, type_long(unit),
                     declaration->value ? declaration->value->operands[0]
                                        : make_long(unit, type->length));
}

static bool sets_whole(const Node *node, const void *array)
{
    return node->kind == NODE_ASSIGN && is_variable(node->target, array);
}

static bool is_address_of(const Expr *expr, const void *array)
{
    return expr->kind == EXPR_ADDRESS && is_variable(expr->operands[0], array);
}

static bool can_join(const Nest *nest, const Variable *array)
{
    return array->type->element->size > 0 && !array->type->holds_pointer &&
           !is_routine_local(nest, array) && !nodes_any(nest->body, sets_whole, array) &&
           !nodes_any_expr(nest->body, is_address_of, array);
}

bool join_arrays(Nest *nest, Variable *one, Variable *other)
{
    Unit *unit = nest->unit;
    guint first = 0, second = 0;
    GPtrArray *list = find_declaration(nest->body, one, &first), *between = unit_list(unit);
    if (!list || list != find_declaration(nest->body, other, &second) || !can_join(nest, one) ||
        !can_join(nest, other))
        return false;
    if (first > second)
        return join_arrays(nest, other, one);
    Node *earlier = list->pdata[first], *later = list->pdata[second];
    for (guint k = first; k < second; k++)
        g_ptr_array_add(between, list->pdata[k]);
    // An exit in between may guard against a length that is negative, huge or cannot be read.
    bool is_safe = !nodes_escape(between) || length_of(unit, later)->kind == EXPR_INTEGER ||
                   expr_equal(length_of(unit, later), length_of(unit, earlier));
    if (!is_safe || !is_invariant(later->value, between) ||
        expr_any(later->value, is_stored_by, between))
        return false;
    const Type *element = one->type->element;
    Expr *both = expr_variable(unit, nest_variable(nest, one->name, type_array(unit, element, -1)));
    Expr *middle = expr_variable(unit, nest_variable(nest, "middle", type_long(unit)));
    Expr *start = make_address(unit, both),
         *length = make_sum(unit, middle, length_of(unit, later));
    g_ptr_array_remove_index(list, second);
    g_ptr_array_insert(list, (int)first,
                       node_assign(unit, earlier->place, middle, length_of(unit, earlier)));
    earlier->target = both;
    earlier->value = make_product(unit, length, make_long(unit, element->size));
    earlier->room = MAX(ROOM_ALLOCATED, MAX(earlier->room, later->room));
    nodes_replace(unit, nest->body, make_address(unit, expr_variable(unit, one)), start);
    nodes_replace(unit, nest->body, make_address(unit, expr_variable(unit, other)),
                  expr_binary(unit, start->type, OP_ADD, start, middle));
    return true;
}

Expr *allocated_bytes(Unit *unit, const Expr *call)
{
    const Type *size = type_integer(unit, sizeof(size_t), false);
    Expr *last = make_cast(unit, size, call->operands[call->operand_count - 1]);
    if (!calls_system(call, "calloc"))
        return last;
    return expr_binary(unit, size, OP_MULTIPLY, make_cast(unit, size, call->operands[1]), last);
}

const Expr *allocation_of(const Variable *pointer)
{
    bool is_steady = pointer->storage == STORAGE_LOCAL && !pointer->is_assigned &&
                     !pointer->address_taken && pointer->initializer;
    return is_steady && is_allocation(without_casts(pointer->initializer))
               ? without_casts(pointer->initializer)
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
                    without_casts(expr->operands[1])->kind == EXPR_INTEGER);
    if (is_test || calls_system(expr, "free"))
        return without_casts(expr->operands[is_test ? 0 : expr->operand_count - 1])->kind !=
               EXPR_VARIABLE;
    uses->is_used |= is_variable(expr, uses->pointer);
    return true;
}

bool is_allocated_for(const Nest *nest, const Variable *pointer)
{
    Uses uses = {pointer, nest->stmt, false};
    walk_stmt(nest->function->body, &(Visitor){is_not_excepted, note_use, &uses});
    return allocation_of(pointer) && !uses.is_used;
}
