#include "schedule/split.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "nest/flow.h"

// The counter's value at which the moving access reaches the fixed one, or NULL.
static Expr *meeting_point(Unit *unit, const Node *loop, const Access *moving, const Access *fixed)
{
    GPtrArray *whole = list_of(unit, (Node *)loop);
    for (int d = 0; d < moving->array->dims; d++)
        if (moving->values[d] && fixed->values[d] && is_invariant(fixed->subscripts[d], whole)) {
            const Expr *subscript = moving->subscripts[d];
            while (subscript->kind == EXPR_CAST &&
                   subscript->type->size >= loop->counter->type->size)
                subscript = subscript->operands[0];
            if (is_variable(subscript, loop->counter))
                return fixed->subscripts[d];
        }
    return NULL;
}

// The point at which all the conflicts that the loop carries meet.
static Expr *split_point(const Step *step, const Node *loop)
{
    Unit *unit = step->analysis->nest->unit;
    const GPtrArray *conflicts = model_conflicts(step->model);
    Expr *point = NULL;
    FOR_EACH (Conflict, conflict, conflicts) {
        if (!loop_carries_conflict(loop, conflict))
            continue;
        bool writes_first = conflict->first->is_write;
        Expr *meeting = meeting_point(unit, loop, writes_first ? conflict->first : conflict->second,
                                      writes_first ? conflict->second : conflict->first);
        if (!meeting || (point && !expr_equal(point, meeting)))
            return NULL;
        point = meeting;
    }
    return point;
}

GPtrArray *split_range(const Step *step, const Node *loop)
{
    Unit *unit = step->analysis->nest->unit;
    Expr *point = nodes_escape(loop->body) || loop->is_piece || loop->axis != NO_AXIS
                      ? NULL
                      : split_point(step, loop);
    if (!point)
        return NULL;
    Expr *cuts[] = {NULL, point, make_offset(unit, point, 1), NULL};
    GPtrArray *pieces = unit_list(unit);
    for (int k = 0; k < 3; k++) {
        Node *piece = node_copy(unit, loop);
        const Type *type = loop->counter->type;
        piece->is_piece = true;
        piece->begin =
            cuts[k] ? make_cast(unit, type, make_maximum(unit, loop->begin, cuts[k])) : loop->begin;
        piece->end = cuts[k + 1] ? make_cast(unit, type, make_minimum(unit, loop->end, cuts[k + 1]))
                                 : loop->end;
        g_ptr_array_add(pieces, piece);
    }
    return pieces;
}
