// Memory that an iteration allocates becomes a variable-length array of the nest's own. Its pointer
// must then be substituted wherever it is used, which also shows that no other iteration has it.
#include "nest/algebra.h"
#include "nest/heap.h"
#include "nest/library.h"
#include "nest/lower.h"

Expr *lower_allocated(Lowering *lowering, const char *name, const Type *type, Expr *bytes,
                      GPtrArray *out)
{
    Expr *row = lower_declare(lowering, name, type, out);
    Node *declaration = out->pdata[out->len - 1];
    declaration->value = bytes;
    declaration->room = ROOM_ALLOCATED;
    return row;
}

static Expr *lower_allocation(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    const Type *type = type_array(unit, lowering->wanted, -1);
    Expr *bytes = allocated_bytes(unit, lower_operands(lowering, call, 1, out));
    Expr *row = lower_allocated(lowering, "work", type, bytes, out);
    if (calls_system(call, "calloc"))
        ((Node *)out->pdata[out->len - 1])->room = ROOM_ZEROED;
    return expr_cast(unit, call->type, expr_cast(unit, type_pointer(unit, type->element), row));
}

Expr *lower_heap_call(Lowering *lowering, const Expr *call, GPtrArray *out)
{
    if (is_allocation(call) && lowering->wanted &&
        is_variable_row(type_array(lowering->unit, lowering->wanted, -1)))
        return lower_allocation(lowering, call, out);
    if (!calls_system(call, "free") || call->operand_count != 2)
        return NULL;
    Expr *release = lower_operands(lowering, call, 1, out);
    lower_add(lowering, NODE_CALL, out)->value = release;
    return nothing(lowering);
}
