#include "analysis/inspection.h"

#include "nest/algebra.h"

// An integer expression as a base plus a constant.
typedef struct {
    Expr *base;
    long offset;
} Shifted;

static Shifted shifted(Expr *expr)
{
    expr = strip_widening(expr);
    if (expr->kind != EXPR_BINARY || (expr->op != OP_ADD && expr->op != OP_SUBTRACT) ||
        expr->type->kind != TYPE_SIGNED || expr->operands[1]->kind != EXPR_INTEGER)
        return (Shifted){expr, 0};
    Shifted inner = shifted(expr->operands[0]);
    inner.offset += expr->op == OP_ADD ? expr->operands[1]->value : -expr->operands[1]->value;
    return inner;
}

// The one footprint, among the first `count`, through which the kernel reads that integer.
static const Footprint *source_of(const Model *model, const GPtrArray *footprints, guint count,
                                  const Expr *load)
{
    const Footprint *source = NULL;
    for (guint k = 0; k < footprints->len; k++) {
        const Footprint *footprint = footprints->pdata[k];
        FOR_EACH (Access, access, footprint->accesses) {
            if (!expr_equal(access->reference, load))
                continue;
            if (k >= count || (source && source != footprint) || !access->is_whole ||
                footprint->is_loose || model_writes(model, access->array))
                return NULL;
            source = footprint;
        }
    }
    return source;
}

static const Node *loop_counted_by(const Access *access, const Expr *expr)
{
    FOR_EACH (Node, loop, access->position.loops)
        if (is_variable(expr, loop->counter))
            return loop;
    return NULL;
}

static isl_pw_aff *constant_on(isl_set *parameters, long value)
{
    return isl_pw_aff_val_on_domain(isl_set_copy(parameters),
                                    isl_val_int_from_si(isl_set_get_ctx(parameters), value));
}

// A subscript is a loaded value, or a counter between two, as in the rows of a compressed matrix.
static Shifted end_of(const Access *access, bool is_high)
{
    Shifted subscript = shifted(access->subscripts[0]);
    const Node *loop = loop_counted_by(access, subscript.base);
    if (!loop)
        return subscript;
    Shifted bound = shifted(is_high ? loop->end : loop->begin);
    return (Shifted){bound.base, bound.offset + subscript.offset - is_high};
}

// The source's box may hold values that the loop skips, or that are no subscripts of this array.
static bool is_exact_source(const Footprint *source, const Footprint *footprint)
{
    const Access *first = footprint->accesses->pdata[0];
    FOR_EACH (Access, access, footprint->accesses)
        if (access->is_guarded || !expr_equal(access->subscripts[0], first->subscripts[0]))
            return false;
    FOR_EACH (Access, load, source->accesses)
        if (!expr_equal(load->reference, end_of(first, false).base) &&
            !expr_equal(load->reference, end_of(first, true).base))
            return false;
    return source->is_dense;
}

static void link_footprint(const Model *model, const GPtrArray *footprints, guint at)
{
    Footprint *footprint = footprints->pdata[at];
    Span *span = &footprint->spans[0];
    if (footprint->mode != BPAR_READ || footprint->array->tables ||
        footprint->array->is_flattened || span->via || span->bounds[SPAN_MIN] ||
        span->bounds[SPAN_MAX])
        return;
    const Footprint *source = NULL;
    long offsets[] = {LONG_MAX, LONG_MIN};
    FOR_EACH (Access, access, footprint->accesses)
        for (int is_high = 0; is_high < 2; is_high++) {
            Shifted end = access->subscripts[0] ? end_of(access, is_high) : (Shifted){0};
            const Footprint *own = end.base ? source_of(model, footprints, at, end.base) : NULL;
            if (!own || (source && own != source))
                return;
            source = own;
            offsets[is_high] = is_high ? MAX(offsets[1], end.offset) : MIN(offsets[0], end.offset);
        }
    for (int b = SPAN_LOW; b <= SPAN_HIGH; b++) {
        isl_pw_aff_free(span->bounds[b]);
        span->bounds[b] = constant_on(footprint->guard, offsets[b == SPAN_HIGH]);
    }
    const Access *first = footprint->accesses->pdata[0];
    span->axis = NO_AXIS;
    span->via = source;
    FOR_EACH (Access, access, footprint->accesses)
        footprint->is_between |= !!loop_counted_by(access, shifted(access->subscripts[0]).base);
    footprint->is_loose = !source || !is_exact_source(source, footprint);
    footprint->is_dense =
        !footprint->is_loose && loop_counted_by(first, shifted(first->subscripts[0]).base);
}

static int indirections(const Footprint *footprint)
{
    const Access *access = footprint->accesses->pdata[0];
    const Expr *subscript = access->subscripts[0];
    return !subscript ? 0 : expr_loads(subscript) ? 2 : !footprint->spans[0].bounds[SPAN_MAX];
}

static int by_indirection(const void *left, const void *right)
{
    return indirections(*(Footprint *const *)left) - indirections(*(Footprint *const *)right);
}

void link_inspections(const Model *model, GPtrArray *footprints)
{
    g_ptr_array_sort(footprints, by_indirection);
    for (guint k = 0; k < footprints->len; k++)
        link_footprint(model, footprints, k);
}
