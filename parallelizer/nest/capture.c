#include "nest/capture.h"

#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/flow.h"

typedef struct {
    Nest *nest;
    GPtrArray *wholes; // Expr: structs that the nest reads or writes whole
    bool has_captured;
} Capturing;

bool is_shared_constant(const Variable *variable)
{
    return variable->storage == STORAGE_GLOBAL && variable->is_const && variable->initializer &&
           !variable->type->holds_pointer;
}

Expr *capture_lvalue(const Capture *capture)
{
    Expr *origin = capture->origin;
    return origin->kind == EXPR_VARIABLE || is_reference(origin) ? origin : NULL;
}

static const char *name_of(Unit *unit, const Expr *origin)
{
    if (origin->kind == EXPR_VARIABLE)
        return origin->variable->name;
    if (origin->kind == EXPR_MEMBER && origin->text && *origin->text)
        return origin->text;
    if (origin->kind == EXPR_BINARY || origin->kind == EXPR_UNARY)
        return unit_format(unit, "%s_%s", name_of(unit, origin->operands[0]),
                           origin->op == OP_SUBTRACT ? "distance" : "test");
    return origin->operand_count ? name_of(unit, origin->operands[0]) : "value";
}

static const Capture *capture_with(const Nest *nest, const Expr *origin)
{
    FOR_EACH (Capture, known, nest->captures)
        if (expr_equal(known->origin, origin))
            return known;
    return NULL;
}

static Expr *capture(Nest *nest, const char *name, Expr *origin)
{
    if (capture_with(nest, origin))
        return expr_variable(nest->unit, capture_with(nest, origin)->variable);
    Capture *made = unit_allocate(nest->unit, sizeof *made);
    made->variable = nest_variable(nest, name, origin->type);
    made->variable->place = origin->place;
    made->origin = origin;
    const Variable *whole = variable_of(origin);
    made->is_output =
        !whole || nest->is_block || is_live_after_stmt(nest->function, nest->stmt, whole);
    g_ptr_array_add(nest->captures, made);
    return expr_variable(nest->unit, made->variable);
}

static bool is_foreign(const Nest *nest, const Variable *variable)
{
    return !nest_owns(nest, variable) && !is_shared_constant(variable);
}

static bool has_load(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return may_trap(expr, NULL) || expr->kind == EXPR_STRING;
}

static bool is_local(const Expr *expr, const void *data)
{
    const Nest *nest = data;
    if (expr->kind != EXPR_VARIABLE || is_shared_constant(expr->variable))
        return false;
    return !nest_capture_of(nest, expr->variable) || nodes_write(nest->body, expr->variable);
}

// Whether the launch can compute the value from captures alone.
static bool is_settled(const Nest *nest, const Expr *expr)
{
    return !expr_any(expr, is_local, nest) && !expr_any(expr, has_load, NULL);
}

static bool indexes_otherwise(const Expr *expr, const void *index)
{
    const Expr *known = index;
    return expr->kind == EXPR_INDEX && expr_equal(expr->operands[0], known->operands[0]) &&
           !expr_equal(expr->operands[1], known->operands[1]);
}

static bool bounds_loop(const Node *node, const void *expr)
{
    return node->kind == NODE_LOOP && node_any_expr(node, is_same, expr);
}

static bool is_indexed_by(const Expr *expr, const void *part)
{
    return expr->kind == EXPR_INDEX && expr_any(expr->operands[1], is_same, part);
}

// Whether the first iteration, if there is one, reads the value.
static bool surely_reads(Unit *unit, const GPtrArray *nodes, const Expr *value)
{
    GPtrArray *found = unit_list(unit);
    FOR_EACH (Node, node, nodes) {
        if (node->target)
            find_sure(node->target, is_same, value, found);
        if (node->value)
            find_sure(node->value, is_same, value, found);
        if (node->kind == NODE_LOOP && surely_reads(unit, node->body, value))
            return true;
    }
    return found->len && !nodes_escape(nodes);
}

static bool is_named_array(const Nest *nest, const Expr *pointer)
{
    const Capture *root =
        pointer->kind == EXPR_VARIABLE ? nest_capture_of(nest, pointer->variable) : NULL;
    return root && expr_is_decay(root->origin);
}

typedef struct {
    const Nest *nest;
    const Expr *base;
} Indexing;

static bool indexes_freely(const Expr *expr, const void *data)
{
    const Indexing *indexing = data;
    return expr->kind == EXPR_INDEX && expr_equal(expr->operands[0], indexing->base) &&
           !is_settled(indexing->nest, expr->operands[1]);
}

static bool indexes_by_variable(const Expr *expr, const void *base)
{
    return expr->kind == EXPR_INDEX && expr_equal(expr->operands[0], base) &&
           expr->operands[1]->kind != EXPR_INTEGER;
}

static bool is_swept(const Nest *nest, const Expr *base)
{
    return nodes_any_expr(nest->body, indexes_freely, &(Indexing){nest, base});
}

// Whether an element at a settled place is better found by the launch than treated as part of an
// array. `whole` is the lvalue in use: the element, or a member of it.
static bool is_cell(const Nest *nest, const Expr *element, const Expr *whole)
{
    const Expr *base = element->operands[0], *subscript = element->operands[1];
    if (type_is_variable(base->type))
        return false;
    bool is_named = is_named_array(nest, base);
    // In u[0][j] = u[n - 2][j] both rows must belong to one table, or the runtime sees two.
    if (whole->type->kind == TYPE_POINTER && whole == element && !is_named)
        return subscript->kind == EXPR_INTEGER &&
               !nodes_any_expr(nest->body, indexes_by_variable, base);
    if (whole->type->kind == TYPE_POINTER)
        return whole != element || !is_swept(nest, base);
    if (whole->type->kind == TYPE_ARRAY && whole != element)
        return !is_swept(nest, base);
    // Alone, p[0] = x sets the edge of an array. The subscript of *p = x has no place of its own.
    bool is_edge = nest->stmt->kind == STMT_EXPR && subscript->place.begin != element->place.begin;
    if (!is_named && !is_edge && is_constant(subscript, 0) &&
        !nodes_any_expr(nest->body, indexes_otherwise, element))
        return true;
    return type_is_integer(whole->type) && !nodes_store_through(nest->body, root_of(base)) &&
           (capture_with(nest, whole) || nodes_any(nest->body, bounds_loop, whole) ||
            (nodes_any_expr(nest->body, is_indexed_by, whole) &&
             surely_reads(nest->unit, nest->body, whole)));
}

// Whether the lvalue, a part of `whole`, lies at one place throughout the nest and is a cell.
static bool is_fixed(const Nest *nest, const Expr *lvalue, const Expr *whole)
{
    switch (lvalue->kind) {
    case EXPR_VARIABLE:
        return is_foreign(nest, lvalue->variable);
    case EXPR_MEMBER:
        return is_fixed(nest, lvalue->operands[0], whole);
    case EXPR_INDEX:
        return !expr_is_decay(lvalue->operands[0]) && is_settled(nest, lvalue->operands[0]) &&
               is_settled(nest, lvalue->operands[1]) && is_cell(nest, lvalue, whole);
    default:
        return false;
    }
}

static bool has_pointer_operand(const Expr *expr)
{
    return expr->operand_count && expr->operands[0]->type->kind == TYPE_POINTER;
}

// A cast or a comparison of pointers, which only the host can evaluate.
static bool is_pointer_formula(const Nest *nest, const Expr *expr)
{
    bool is_operation = expr->kind == EXPR_CAST || expr->kind == EXPR_UNARY ||
                        (expr->kind == EXPR_BINARY && expr->type->kind != TYPE_POINTER);
    return is_operation && has_pointer_operand(expr) && expr->operands[0]->kind != EXPR_INTEGER &&
           is_settled(nest, expr);
}

// Opaque text, to be evaluated where the nest stands, or a function's address as a number.
static bool is_hosts_number(const Expr *expr)
{
    return type_is_arithmetic(expr->type) &&
           ((expr->kind == EXPR_OPAQUE && !expr->operand_count) ||
            (expr->kind == EXPR_CAST && expr->operands[0]->kind == EXPR_FUNCTION));
}

static Expr *capture_value(Expr *expr, void *data);

static bool is_aggregate(const Expr *expr)
{
    return expr->type->kind == TYPE_RECORD || expr->type->kind == TYPE_ARRAY;
}

// Captures within an expression. A struct or an array that is only a way to a part is left alone.
static Expr *capture_within(Capturing *pass, Expr *expr)
{
    if (!expr->operand_count)
        return expr;
    Expr *copy = expr_copy(pass->nest->unit, expr);
    for (int k = 0; k < expr->operand_count; k++) {
        Expr *operand = expr->operands[k];
        copy->operands[k] = is_aggregate(operand) && find_equal(pass->wholes, operand) < 0
                                ? capture_within(pass, operand)
                                : capture_value(operand, pass);
    }
    return copy;
}

static bool is_part_of_whole(const Capturing *pass, const Expr *lvalue)
{
    return lvalue->kind == EXPR_MEMBER && (find_equal(pass->wholes, lvalue->operands[0]) >= 0 ||
                                           is_part_of_whole(pass, lvalue->operands[0]));
}

static Expr *capture_value(Expr *expr, void *data)
{
    Capturing *pass = data;
    Nest *nest = pass->nest;
    const Expr *lvalue = expr_is_decay(expr) ? expr->operands[0] : expr;
    if (expr->is_bit_field || is_part_of_whole(pass, lvalue) ||
        !(is_fixed(nest, lvalue, lvalue) || is_pointer_formula(nest, expr) ||
          is_hosts_number(expr)))
        return capture_within(pass, expr);
    pass->has_captured = true;
    return capture(nest, name_of(nest->unit, expr), expr);
}

static void find_wholes(const Expr *expr, GPtrArray *wholes)
{
    for (int k = 0; k < expr->operand_count; k++) {
        Expr *operand = expr->operands[k];
        if (operand->type->kind == TYPE_RECORD && expr->kind != EXPR_MEMBER &&
            expr->kind != EXPR_ADDRESS)
            g_ptr_array_add(wholes, operand);
        find_wholes(operand, wholes);
    }
}

static bool note_wholes(const Node *node, const void *wholes)
{
    Expr *parts[] = {node->target, node->value};
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++) {
        if (parts[k] && parts[k]->type->kind == TYPE_RECORD)
            g_ptr_array_add((GPtrArray *)wholes, parts[k]);
        if (parts[k])
            find_wholes(parts[k], (GPtrArray *)wholes);
    }
    return false;
}

// Each pass captures what rests on earlier passes' captures, and so sees one spelling of it.
void capture_values(Nest *nest)
{
    Capturing pass;
    do {
        pass = (Capturing){nest, unit_list(nest->unit), false};
        nodes_any(nest->body, note_wholes, pass.wholes);
        nodes_rewrite(nest->unit, nest->body, capture_value, &pass);
    } while (pass.has_captured);
}

static Expr *origin_of(Expr *expr, void *nest)
{
    const Capture *known =
        expr->kind == EXPR_VARIABLE ? nest_capture_of(nest, expr->variable) : NULL;
    return known ? capture_source(nest, known->origin) : NULL;
}

Expr *capture_source(const Nest *nest, Expr *expr)
{
    return expr_rewrite(nest->unit, expr, origin_of, (Nest *)nest);
}

static void find_lengths(Nest *nest, Capture *pointer)
{
    Unit *unit = nest->unit;
    const char *row = print_operand(unit, capture_source(nest, pointer->origin));
    pointer->lengths = unit_list(unit);
    for (const Type *type = pointer->variable->type->element; type; type = type->element) {
        row = unit_format(unit, "%s[0]", row);
        if (type->kind != TYPE_ARRAY)
            continue;
        Expr *length = make_long(unit, type->length);
        if (type->length < 0) {
            length = expr_new(unit, EXPR_OPAQUE, type_long(unit), 0);
            length->text = unit_format(unit, "(long)(sizeof %s / sizeof %s[0])", row, row);
            length = capture(nest, unit_format(unit, "%s_length", pointer->variable->name), length);
        }
        g_ptr_array_add(pointer->lengths, length);
    }
}

void capture_lengths(Nest *nest)
{
    for (guint k = 0; k < nest->captures->len; k++) {
        Capture *known = nest->captures->pdata[k];
        if (known->variable->type->kind == TYPE_POINTER)
            find_lengths(nest, known);
    }
}
