#include "frontend/node.h"

bool evaluate_integer(CXCursor cursor, int64_t *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    bool is_integer = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    if (result)
        clang_EvalResult_dispose(result);
    return is_integer;
}

Expr *read_constant(const Node *node, const char *name)
{
    Expr *expr = node_make(node, EXPR_INTEGER, 0);
    if (type_is_integer(node->type) && evaluate_integer(node->cursor, &expr->value))
        return expr;
    return made_transparent(node_with_children(node, EXPR_OPAQUE), name);
}

// The token itself, since libclang evaluates a long double only to a double.
Expr *read_floating(const Node *node)
{
    Unit *unit = node->reader->unit;
    const char *token = reader_first_token(node->reader, node->cursor);
    g_auto(GStrv) pieces = g_strsplit_set(token, "\\ \t\r\n", -1);
    g_autofree char *text = g_strjoinv("", pieces);
    if (node->cursor.kind == CXCursor_ImaginaryLiteral)
        return node_with_text(node, EXPR_FLOATING, unit_format(unit, "(__extension__ %s)", text));
    return node_with_text(node, EXPR_FLOATING, unit_format(unit, "%s", text));
}

Expr *read_string(const Node *node)
{
    // clang's spelling may hold what another compiler takes for a trigraph.
    g_auto(GStrv) pieces =
        g_strsplit(reader_string(node->reader, clang_getCursorSpelling(node->cursor)), "?", -1);
    g_autofree char *text = g_strjoinv("\\?", pieces);
    Expr *expr = node_with_text(node, EXPR_STRING, unit_format(node->reader->unit, "%s", text));
    expr->type = node_undecayed_type(node);
    return expr;
}

const char *special_value(Unit *unit, const Expr *call)
{
    const char *name = call->operands[0]->function->name;
    if (g_str_has_prefix(name, "__builtin_inf") || g_str_has_prefix(name, "__builtin_huge_val"))
        return unit_format(unit, "%s()", name);
    if (!g_str_has_prefix(name, "__builtin_nan") || call->operand_count != 2)
        return NULL;
    const Expr *payload = call->operands[1];
    bool is_literal = expr_is_decay(payload) && payload->operands[0]->kind == EXPR_STRING;
    return is_literal ? unit_format(unit, "%s(%s)", name, payload->operands[0]->text) : NULL;
}
