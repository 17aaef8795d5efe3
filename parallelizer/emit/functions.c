#include "emit/functions.h"

#include "nest/algebra.h"
#include "nest/library.h"

static Expr *inlined(Expr *expr, void *unit)
{
    static const char *const names[] = {"fmax", "fmin", "round"};
    for (size_t k = 0; k < G_N_ELEMENTS(names); k++) {
        if (!calls_function(expr, names[k]) || expr->type->size > 8)
            continue;
        const char *name =
            unit_format(unit, "bpar_%s%s", names[k], expr->type->size == 4 ? "f" : "");
        Expr *call = make_call(unit, name, expr->type, expr->operands + 1, expr->operand_count - 1);
        return expr_rewrite(unit, call, inlined, unit);
    }
    return NULL;
}

void inline_functions(Unit *unit, GPtrArray *nodes)
{
    nodes_rewrite(unit, nodes, inlined, unit);
}
