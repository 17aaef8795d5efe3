// An object is named by a path: its variable, then ".8" for each member at that offset and "*" for
// each pointer that is followed. Subscripts are left out, and "?" ends what is known of members.
// The name of a pointer variable ends in "=".
#include "nest/order.h"

#include "nest/algebra.h"
#include "nest/flow.h"

#include <string.h>

typedef struct {
    Nest *nest;
    GPtrArray *assignments; // Node: those to pointer variables
    GPtrArray *addressed;   // Variable
    GPtrArray *followed;    // Variable: the pointers that are being traced
} Tracing;

// Paths (char). Counts are integers that only move by constants, which they may in any order.
typedef struct {
    GPtrArray *reads, *writes, *counts;
} Effects;

static GPtrArray *paths_behind(const Tracing *tracing, const Expr *pointer);

static GPtrArray *extended(Unit *unit, const GPtrArray *paths, const char *suffix)
{
    GPtrArray *longer = unit_list(unit);
    FOR_EACH (char, path, paths) {
        bool is_closed = *suffix != '*' && g_str_has_suffix(path, "?");
        g_ptr_array_add(longer, is_closed ? path : (char *)unit_format(unit, "%s%s", path, suffix));
    }
    return longer;
}

static const char *path_of_variable(Unit *unit, const Variable *variable)
{
    return unit_format(unit, "%p%c", (const void *)variable,
                       variable->type->kind == TYPE_POINTER ? '=' : ':');
}

static GPtrArray *paths_of(const Tracing *tracing, const Expr *lvalue)
{
    Unit *unit = tracing->nest->unit;
    if (lvalue->kind == EXPR_VARIABLE)
        return list_of(unit, (char *)path_of_variable(unit, lvalue->variable));
    if (lvalue->kind == EXPR_INDEX)
        return paths_behind(tracing, lvalue->operands[0]);
    if (lvalue->kind == EXPR_MEMBER)
        return extended(unit, paths_of(tracing, lvalue->operands[0]),
                        lvalue->operands[0]->type->is_union || !*lvalue->text
                            ? "?"
                            : unit_format(unit, ".%" G_GINT64_FORMAT ":", lvalue->value));
    return lvalue->kind == EXPR_UNARY ? paths_of(tracing, lvalue->operands[0]) : unit_list(unit);
}

static GPtrArray *paths_behind_variable(const Tracing *tracing, const Expr *pointer)
{
    if (list_has(tracing->addressed, pointer->variable))
        return list_of(tracing->nest->unit, "?");
    GPtrArray *paths = extended(tracing->nest->unit, paths_of(tracing, pointer), "*");
    if (list_has(tracing->followed, pointer->variable))
        return paths;
    g_ptr_array_add(tracing->followed, pointer->variable);
    FOR_EACH (Node, node, tracing->assignments)
        if (node->target->variable == pointer->variable)
            list_append(paths, paths_behind(tracing, node->value));
    return paths;
}

static GPtrArray *paths_behind_reference(const Tracing *tracing, const Expr *pointer)
{
    GPtrArray *holders = paths_of(tracing, pointer);
    FOR_EACH (char, holder, holders)
        if (g_str_has_suffix(holder, "=") || g_str_has_suffix(holder, "?"))
            return list_of(tracing->nest->unit, "?");
    return extended(tracing->nest->unit, holders, "*");
}

static GPtrArray *paths_behind(const Tracing *tracing, const Expr *pointer)
{
    Unit *unit = tracing->nest->unit;
    if (pointer->kind == EXPR_ADDRESS || expr_is_decay(pointer))
        return paths_of(tracing, pointer->operands[0]);
    if (pointer->kind == EXPR_VARIABLE)
        return paths_behind_variable(tracing, pointer);
    if (is_reference(pointer))
        return paths_behind_reference(tracing, pointer);
    GPtrArray *paths = unit_list(unit);
    for (int k = 0; k < pointer->operand_count; k++)
        if (pointer->operands[k]->type->kind == TYPE_POINTER)
            list_append(paths, paths_behind(tracing, pointer->operands[k]));
    return pointer->kind == EXPR_CAST ? extended(unit, paths, "?") : paths;
}

static void add_paths(const Tracing *tracing, const Expr *lvalue, GPtrArray *paths)
{
    g_ptr_array_set_size(tracing->followed, 0);
    list_append(paths, paths_of(tracing, lvalue));
}

static void add_reads(const Tracing *tracing, const Expr *expr, bool is_place, GPtrArray *paths)
{
    if (!expr)
        return;
    if (!is_place && (expr->kind == EXPR_VARIABLE || is_reference(expr)))
        add_paths(tracing, expr, paths);
    bool has_place = expr->kind == EXPR_ADDRESS || expr->kind == EXPR_MEMBER || expr_is_decay(expr);
    for (int k = 0; k < expr->operand_count; k++)
        add_reads(tracing, expr->operands[k], has_place, paths);
}

static bool is_count(const Node *node)
{
    const Expr *sum = node->value;
    return node->kind == NODE_ASSIGN && type_is_integer(sum->type) && sum->kind == EXPR_BINARY &&
           (sum->op == OP_ADD || sum->op == OP_SUBTRACT) &&
           expr_equal(sum->operands[0], node->target) && sum->operands[1]->kind == EXPR_INTEGER;
}

static void add_effects(const Tracing *tracing, const GPtrArray *nodes, const Effects *effects,
                        bool follows_calls);

static void add_unless_local(const Tracing *tracing, const Routine *routine, const GPtrArray *paths,
                             GPtrArray *to)
{
    FOR_EACH (char, path, paths) {
        bool is_local = false;
        FOR_EACH (Variable, local, routine->locals)
            is_local |= g_str_has_prefix(path, path_of_variable(tracing->nest->unit, local));
        if (!is_local)
            g_ptr_array_add(to, path);
    }
}

static void add_recursion(const Tracing *tracing, const Node *call, const Effects *effects)
{
    Unit *unit = tracing->nest->unit;
    const Routine *routine = call->routine;
    Effects own = {unit_list(unit), unit_list(unit), unit_list(unit)};
    add_effects(tracing, routine->lowered, &own, false);
    add_unless_local(tracing, routine, own.reads, effects->reads);
    add_unless_local(tracing, routine, own.writes, effects->writes);
    add_unless_local(tracing, routine, own.counts, effects->counts);
}

static void add_references(const Tracing *tracing, const Node *call, const Effects *effects)
{
    for (int k = 1; k < call->value->operand_count; k++) {
        const Expr *argument = call->value->operands[k];
        if (argument->kind == EXPR_ADDRESS || expr_is_decay(argument))
            add_paths(tracing, argument->operands[0],
                      call->routine->writes_references ? effects->writes : effects->reads);
    }
}

static void add_effects(const Tracing *tracing, const GPtrArray *nodes, const Effects *effects,
                        bool follows_calls)
{
    GPtrArray *all = nodes_flatten(tracing->nest->unit, nodes);
    FOR_EACH (Node, node, all) {
        const Expr *values[] = {is_count(node) ? NULL : node->value, node->begin, node->end};
        for (size_t k = 0; k < G_N_ELEMENTS(values); k++)
            add_reads(tracing, values[k], false, effects->reads);
        add_reads(tracing, node->target, true, effects->reads);
        if (node->kind == NODE_ASSIGN)
            add_paths(tracing, node->target, is_count(node) ? effects->counts : effects->writes);
        if (node->kind == NODE_CALL && node->routine)
            add_references(tracing, node, effects);
        if (node->kind == NODE_CALL && node->routine && follows_calls)
            add_recursion(tracing, node, effects);
    }
}

static Effects effects_of(const Tracing *tracing, const Operand *operand)
{
    Unit *unit = tracing->nest->unit;
    Effects effects = {unit_list(unit), unit_list(unit), unit_list(unit)};
    add_effects(tracing, operand->nodes, &effects, true);
    add_reads(tracing, operand->value, operand->is_place, effects.reads);
    return effects;
}

// One object holds the other, unless a pointer leads from it to the other.
static bool paths_meet(const char *left, const char *right)
{
    for (; *left && *left == *right && *left != '?'; left++)
        right++;
    if (*left == '?' || *right == '?')
        return true;
    return !(*left && *right) && !strchr(*left ? left : right, '*');
}

static bool any_meet(const GPtrArray *left, const GPtrArray *right)
{
    FOR_EACH (char, one, left)
        FOR_EACH (char, other, right)
            if (paths_meet(one, other))
                return true;
    return false;
}

static bool disturbs(const Effects *actor, const Effects *other)
{
    return any_meet(actor->writes, other->reads) || any_meet(actor->writes, other->writes) ||
           any_meet(actor->writes, other->counts) || any_meet(actor->counts, other->reads);
}

// Without a call, operands that meet have no defined behaviour.
static bool order_matters(const Tracing *tracing, const GPtrArray *operands)
{
    Effects *effects = unit_allocate(tracing->nest->unit, operands->len * sizeof *effects);
    for (guint k = 0; k < operands->len; k++) {
        const Operand *operand = operands->pdata[k];
        effects[k] = effects_of(tracing, operand);
        for (guint earlier = 0; earlier < k; earlier++)
            if ((operand->has_call || ((Operand *)operands->pdata[earlier])->has_call) &&
                (disturbs(&effects[k], &effects[earlier]) ||
                 disturbs(&effects[earlier], &effects[k])))
                return true;
    }
    return false;
}

static Tracing tracing_in(Nest *nest, const GPtrArray *nodes)
{
    Unit *unit = nest->unit;
    Tracing tracing = {nest, unit_list(unit), nodes_addressed(unit, nodes), unit_list(unit)};
    GPtrArray *all = nodes_flatten(unit, nodes);
    FOR_EACH (Node, node, all)
        if (node->kind == NODE_ASSIGN && node->target->kind == EXPR_VARIABLE &&
            node->target->type->kind == TYPE_POINTER)
            g_ptr_array_add(tracing.assignments, node);
    return tracing;
}

void check_order(Nest *nest, const GPtrArray *expressions)
{
    Tracing tracing = tracing_in(nest, nest->body);
    FOR_EACH (Unordered, expression, expressions)
        if (!nest->obstacle.cause && order_matters(&tracing, expression->operands))
            nest_refuse(nest, expression->place, "give the call a statement of its own",
                        "C leaves the order of a call's side effects open");
}

bool may_write(Nest *nest, const GPtrArray *nodes, const Expr *lvalue)
{
    Unit *unit = nest->unit;
    Tracing tracing = tracing_in(nest, nodes);
    GPtrArray *written = unit_list(unit), *paths = unit_list(unit);
    add_effects(&tracing, nodes, &(Effects){unit_list(unit), written, written}, false);
    add_paths(&tracing, lvalue, paths);
    return any_meet(written, paths);
}
