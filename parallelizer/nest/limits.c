#include "nest/limits.h"

#include "nest/algebra.h"

static bool is_counter(const Expr *expr, const void *nodes)
{
    return expr->variable && nodes_any(nodes, counts_with, expr->variable);
}

// The inclusive limit that the loop's end is one more than, or NULL. A narrower one is safe.
static Expr *limit_of(const Node *loop)
{
    const Expr *end = loop->end;
    bool adds_one =
        end->kind == EXPR_BINARY && end->op == OP_ADD && is_constant(end->operands[1], 1);
    return adds_one && strip_widening(end->operands[0])->type->size == end->type->size
               ? end->operands[0]
               : NULL;
}

// An outer counter is never the largest number.
static bool is_open_ended(const Nest *nest, const Node *loop)
{
    Expr *limit = loop->kind == NODE_LOOP && nodes_escape(loop->body) ? limit_of(loop) : NULL;
    return limit && (expr_loads(limit) || !expr_any(limit, is_counter, nest->body));
}

void clamp_limits(Nest *nest)
{
    Unit *unit = nest->unit;
    GPtrArray *nodes = nodes_flatten(unit, nest->body);
    FOR_EACH (Node, loop, nodes) {
        if (!is_open_ended(nest, loop))
            continue;
        const Type *type = loop->end->type;
        Expr *most = expr_integer(unit, type, type_highest(type) - 1);
        loop->end =
            make_cast(unit, type, make_offset(unit, make_minimum(unit, limit_of(loop), most), 1));
    }
}
