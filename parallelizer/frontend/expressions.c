// libclang reports an array parameter, and whatever is computed from one, with the type that it
// was declared with. So only lvalues may have array types here, and they get them from their parts.
#include "frontend/reader.h"

#include <string.h>

typedef struct {
    Reader *reader;
    CXCursor cursor;
    GArray *children;
    const Type *type; // decayed
    Place place;
} Node;

static const Operator binary_operators[] = {
    [CXBinaryOperator_Mul] = OP_MULTIPLY,
    [CXBinaryOperator_Div] = OP_DIVIDE,
    [CXBinaryOperator_Rem] = OP_REMAINDER,
    [CXBinaryOperator_Add] = OP_ADD,
    [CXBinaryOperator_Sub] = OP_SUBTRACT,
    [CXBinaryOperator_Shl] = OP_SHIFT_LEFT,
    [CXBinaryOperator_Shr] = OP_SHIFT_RIGHT,
    [CXBinaryOperator_LT] = OP_LESS,
    [CXBinaryOperator_GT] = OP_GREATER,
    [CXBinaryOperator_LE] = OP_LESS_EQUAL,
    [CXBinaryOperator_GE] = OP_GREATER_EQUAL,
    [CXBinaryOperator_EQ] = OP_EQUAL,
    [CXBinaryOperator_NE] = OP_NOT_EQUAL,
    [CXBinaryOperator_And] = OP_BIT_AND,
    [CXBinaryOperator_Xor] = OP_BIT_XOR,
    [CXBinaryOperator_Or] = OP_BIT_OR,
    [CXBinaryOperator_LAnd] = OP_AND,
    [CXBinaryOperator_LOr] = OP_OR,
    [CXBinaryOperator_Assign] = OP_NONE,
    [CXBinaryOperator_MulAssign] = OP_MULTIPLY,
    [CXBinaryOperator_DivAssign] = OP_DIVIDE,
    [CXBinaryOperator_RemAssign] = OP_REMAINDER,
    [CXBinaryOperator_AddAssign] = OP_ADD,
    [CXBinaryOperator_SubAssign] = OP_SUBTRACT,
    [CXBinaryOperator_ShlAssign] = OP_SHIFT_LEFT,
    [CXBinaryOperator_ShrAssign] = OP_SHIFT_RIGHT,
    [CXBinaryOperator_AndAssign] = OP_BIT_AND,
    [CXBinaryOperator_XorAssign] = OP_BIT_XOR,
    [CXBinaryOperator_OrAssign] = OP_BIT_OR,
    [CXBinaryOperator_Comma] = OP_COMMA,
};

static Expr *make(const Node *node, ExprKind kind, int operand_count)
{
    Expr *expr = expr_new(node->reader->unit, kind, node->type, operand_count);
    expr->place = node->place;
    return expr;
}

static Expr *child(const Node *node, unsigned index)
{
    return read_expr(node->reader, CHILD(node->children, index));
}

static Expr *last_child(const Node *node)
{
    return child(node, node->children->len - 1);
}

static const Type *undecayed_type(const Node *node)
{
    return read_type(node->reader, clang_getCursorType(node->cursor));
}

static Expr *with_children(const Node *node, ExprKind kind)
{
    Expr *expr = make(node, kind, (int)node->children->len);
    for (int i = 0; i < expr->operand_count; i++)
        expr->operands[i] = child(node, i);
    return expr;
}

static Expr *with_operand(const Node *node, ExprKind kind, Operator op, Expr *operand)
{
    Expr *expr = make(node, kind, 1);
    expr->op = op;
    expr->operands[0] = operand;
    return expr;
}

static Expr *with_text(const Node *node, ExprKind kind, const char *text)
{
    Expr *expr = make(node, kind, 0);
    expr->text = text;
    return expr;
}

static Expr *transparent(Expr *expr, const char *name)
{
    expr->text = name;
    expr->is_transparent = true;
    return expr;
}

static Expr *unknown(const Node *node)
{
    Expr *expr = with_children(node, EXPR_OPAQUE);
    expr->text = "a compiler extension";
    return expr;
}

static bool evaluate(CXCursor cursor, int64_t *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    bool is_integer = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    if (result)
        clang_EvalResult_dispose(result);
    return is_integer;
}

// The node's value if it is an integer constant, and otherwise an opaque node of that name.
static Expr *read_constant(const Node *node, const char *name)
{
    Expr *expr = make(node, EXPR_INTEGER, 0);
    if (type_is_integer(node->type) && evaluate(node->cursor, &expr->value))
        return expr;
    return transparent(with_children(node, EXPR_OPAQUE), name);
}

// The token itself, since libclang evaluates a long double only to a double.
static Expr *read_floating(const Node *node)
{
    Unit *unit = node->reader->unit;
    const char *token = reader_first_token(node->reader, node->cursor);
    g_auto(GStrv) pieces = g_strsplit_set(token, "\\ \t\r\n", -1);
    g_autofree char *text = g_strjoinv("", pieces);
    if (node->cursor.kind == CXCursor_ImaginaryLiteral)
        return with_text(node, EXPR_FLOATING, unit_format(unit, "(__extension__ %s)", text));
    return with_text(node, EXPR_FLOATING, unit_format(unit, "%s", text));
}

static Expr *read_string(const Node *node)
{
    Expr *expr = with_text(node, EXPR_STRING,
                           reader_string(node->reader, clang_getCursorSpelling(node->cursor)));
    expr->type = undecayed_type(node);
    return expr;
}

static Expr *read_name(const Node *node)
{
    CXCursor declaration = clang_getCursorReferenced(node->cursor);
    if (declaration.kind == CXCursor_FunctionDecl) {
        Expr *expr = make(node, EXPR_FUNCTION, 0);
        expr->function = read_function(node->reader, declaration);
        expr->type = read_type(node->reader, clang_getCursorType(declaration));
        return expr;
    }
    if (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl)
        return read_constant(node, "a wide constant");
    Expr *expr = expr_variable(node->reader->unit, read_variable(node->reader, declaration));
    expr->place = node->place;
    return expr;
}

static Expr *make_index(const Node *node, Expr *pointer, Expr *subscript)
{
    if (pointer->type->kind != TYPE_POINTER) {
        Expr *lane = make(node, EXPR_OPAQUE, 2);
        lane->operands[0] = pointer;
        lane->operands[1] = subscript;
        lane->text = "a lane of a vector";
        return lane;
    }
    Expr *expr = make(node, EXPR_INDEX, 2);
    expr->type = pointer->type->element;
    expr->operands[0] = pointer;
    expr->operands[1] = subscript;
    return expr;
}

static Expr *dereference(const Node *node, Expr *pointer)
{
    Expr *zero = expr_integer(node->reader->unit, type_int(node->reader->unit), 0);
    zero->place = node->place;
    return make_index(node, pointer, zero);
}

static Expr *read_index(const Node *node)
{
    Expr *left = child(node, 0), *right = child(node, 1);
    bool is_swapped = right->type->kind == TYPE_POINTER;
    return make_index(node, is_swapped ? right : left, is_swapped ? left : right);
}

static int64_t member_offset(const Node *node, const char *name)
{
    CXType record = clang_getCanonicalType(clang_getCursorType(CHILD(node->children, 0)));
    if (record.kind == CXType_Pointer)
        record = clang_getPointeeType(record);
    else if (record.kind != CXType_Record)
        record = clang_getArrayElementType(record);
    long long bits = clang_Type_getOffsetOf(record, name);
    return bits < 0 ? -1 : bits / 8;
}

static Expr *read_member(const Node *node)
{
    CXCursor field = clang_getCursorReferenced(node->cursor);
    Expr *record = child(node, 0);
    if (record->type->kind == TYPE_POINTER)
        record = dereference(node, record);
    Expr *expr = with_operand(node, EXPR_MEMBER, OP_NONE, record);
    expr->type = undecayed_type(node);
    expr->text = reader_string(node->reader, clang_getCursorSpelling(field));
    expr->value = member_offset(node, expr->text);
    expr->is_bit_field = clang_Cursor_isBitField(field);
    return expr;
}

static Expr *read_increment(const Node *node, Operator op, bool is_postfix)
{
    Expr *expr = with_operand(node, EXPR_INCREMENT, op, child(node, 0));
    expr->is_postfix = is_postfix;
    return expr;
}

static Expr *read_unary(const Node *node)
{
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(node->cursor);
    switch (kind) {
    case CXUnaryOperator_PostInc:
    case CXUnaryOperator_PreInc:
        return read_increment(node, OP_ADD, kind == CXUnaryOperator_PostInc);
    case CXUnaryOperator_PostDec:
    case CXUnaryOperator_PreDec:
        return read_increment(node, OP_SUBTRACT, kind == CXUnaryOperator_PostDec);
    case CXUnaryOperator_AddrOf:
        return with_operand(node, EXPR_ADDRESS, OP_NONE, child(node, 0));
    case CXUnaryOperator_Deref:
        return dereference(node, child(node, 0));
    case CXUnaryOperator_Minus:
        return with_operand(node, EXPR_UNARY, OP_NEGATE, child(node, 0));
    case CXUnaryOperator_Not:
        return with_operand(node, EXPR_UNARY, OP_BIT_NOT, child(node, 0));
    case CXUnaryOperator_LNot:
        return with_operand(node, EXPR_UNARY, OP_NOT, child(node, 0));
    case CXUnaryOperator_Real:
        return with_operand(node, EXPR_UNARY, OP_REAL, child(node, 0));
    case CXUnaryOperator_Imag:
        return with_operand(node, EXPR_UNARY, OP_IMAGINARY, child(node, 0));
    default: // + and __extension__
        return child(node, 0);
    }
}

// clang has converted the right operand to this type, but for shifts, pointers and mixed complex.
static const Type *computation_type(Unit *unit, const Expr *assignment)
{
    const Type *left = assignment->type, *right = assignment->operands[1]->type;
    if (assignment->op == OP_SHIFT_LEFT || assignment->op == OP_SHIFT_RIGHT)
        return left->size < type_int(unit)->size ? type_int(unit) : left;
    if (left->kind == TYPE_COMPLEX && right->kind == TYPE_FLOATING)
        return type_named(unit, TYPE_COMPLEX, unit_format(unit, "_Complex %s", right->name),
                          2 * right->size);
    return left->kind == TYPE_POINTER ? left : right;
}

static Expr *read_binary(const Node *node)
{
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(node->cursor);
    bool is_compound = node->cursor.kind == CXCursor_CompoundAssignOperator;
    bool assigns = is_compound || kind == CXBinaryOperator_Assign;
    Expr *expr = with_children(node, assigns ? EXPR_ASSIGN : EXPR_BINARY);
    expr->op = binary_operators[kind];
    if (is_compound)
        expr->computation = computation_type(node->reader->unit, expr);
    return expr;
}

static Expr *read_conversion(const Node *node, bool is_implicit)
{
    Expr *operand = last_child(node);
    bool has_lengths = !is_implicit && type_is_variable(node->type);
    if (operand->type == node->type && !has_lengths)
        return operand;
    Expr *expr = make(node, EXPR_CAST, has_lengths ? (int)node->children->len : 1);
    expr->is_implicit = is_implicit;
    expr->operands[0] = operand;
    for (int i = 1; i < expr->operand_count; i++)
        expr->operands[i] = child(node, i - 1);
    return expr;
}

// INFINITY, HUGE_VAL and NAN are calls of builtins.
static const char *special_value(Unit *unit, const Expr *call)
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

static Expr *read_call(const Node *node)
{
    Expr *call = with_children(node, EXPR_CALL), *callee = call->operands[0];
    while ((callee->kind == EXPR_CAST && callee->is_implicit) || callee->kind == EXPR_ADDRESS ||
           (callee->kind == EXPR_INDEX && callee->type->kind == TYPE_FUNCTION))
        callee = callee->operands[0];
    if (callee->kind != EXPR_FUNCTION)
        return call;
    call->operands[0] = callee;
    const char *value = special_value(node->reader->unit, call);
    return value ? with_text(node, EXPR_FLOATING, value) : call;
}

// libclang does not say which association was selected, but the type usually does.
static Expr *read_generic(const Node *node)
{
    CXType type = clang_getCursorType(node->cursor);
    unsigned matches = 0, selected = 0;
    for (unsigned i = 1; i < node->children->len; i++)
        if (clang_equalTypes(type, clang_getCursorType(CHILD(node->children, i)))) {
            matches++;
            selected = i;
        }
    if (matches == 1)
        return child(node, selected);
    Expr *expr = with_children(node, EXPR_OPAQUE);
    expr->text = "_Generic";
    return expr;
}

static Expr *read_compound_literal(const Node *node)
{
    Expr *expr = transparent(with_children(node, EXPR_OPAQUE), "a compound literal");
    expr->type = undecayed_type(node);
    return expr;
}

static Expr *read_statement_expression(const Node *node)
{
    Expr *expr = transparent(make(node, EXPR_OPAQUE, 0), "a statement expression");
    expr->body = read_stmt(node->reader, CHILD(node->children, 0));
    return expr;
}

static bool spans_child(const Node *node, unsigned index)
{
    return clang_equalRanges(clang_getCursorExtent(node->cursor),
                             clang_getCursorExtent(CHILD(node->children, index)));
}

// a ?: b shows `a` three times.
static bool omits_middle(const Node *node)
{
    return node->children->len == 4 &&
           clang_equalRanges(clang_getCursorExtent(CHILD(node->children, 0)),
                             clang_getCursorExtent(CHILD(node->children, 1)));
}

static Expr *read_unexposed(const Node *node)
{
    if (node->children->len == 1 && spans_child(node, 0))
        return read_conversion(node, true);
    if (omits_middle(node)) {
        g_array_remove_range(node->children, 1, 2);
        return transparent(with_children(node, EXPR_OPAQUE), "?: without a middle operand");
    }
    const char *first = reader_first_token(node->reader, node->cursor);
    int64_t condition = 0;
    if (g_str_equal(first, "__builtin_choose_expr") &&
        evaluate(CHILD(node->children, 0), &condition))
        return child(node, condition ? 1 : 2);
    if (g_str_equal(first, "__builtin_offsetof") ||
        g_str_equal(first, "__builtin_types_compatible_p"))
        return read_constant(node, "a variable offsetof");
    if (g_str_equal(first, "__builtin_va_arg"))
        return transparent(with_children(node, EXPR_OPAQUE), "va_arg");
    if (g_str_equal(first, ".") || g_str_equal(first, "["))
        return transparent(with_children(node, EXPR_OPAQUE), "a designated initializer");
    return unknown(node);
}

static Expr *read_list(const Node *node)
{
    Expr *expr = with_children(node, EXPR_LIST);
    expr->type = undecayed_type(node);
    bool is_scalar = type_is_arithmetic(expr->type) || expr->type->kind == TYPE_POINTER;
    if (is_scalar && expr->operand_count == 1)
        return expr_cast(node->reader->unit, expr->type, expr->operands[0]);
    return expr;
}

static Expr *read_node(const Node *node)
{
    switch (node->cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
        return read_constant(node, "a wide constant");
    case CXCursor_UnaryExpr:
        return read_constant(node, "the size of a variable-length array");
    case CXCursor_FloatingLiteral:
    case CXCursor_ImaginaryLiteral:
        return read_floating(node);
    case CXCursor_StringLiteral:
        return read_string(node);
    case CXCursor_DeclRefExpr:
        return read_name(node);
    case CXCursor_ParenExpr:
        return child(node, 0);
    case CXCursor_ArraySubscriptExpr:
        return read_index(node);
    case CXCursor_MemberRefExpr:
        return read_member(node);
    case CXCursor_UnaryOperator:
        return read_unary(node);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return read_binary(node);
    case CXCursor_ConditionalOperator:
        return with_children(node, EXPR_CONDITIONAL);
    case CXCursor_CStyleCastExpr:
        return read_conversion(node, false);
    case CXCursor_CallExpr:
        return read_call(node);
    case CXCursor_InitListExpr:
        return read_list(node);
    case CXCursor_GenericSelectionExpr:
        return read_generic(node);
    case CXCursor_CompoundLiteralExpr:
        return read_compound_literal(node);
    case CXCursor_StmtExpr:
        return read_statement_expression(node);
    case CXCursor_AddrLabelExpr:
        return transparent(make(node, EXPR_OPAQUE, 0), "the address of a label");
    case CXCursor_UnexposedExpr:
        return read_unexposed(node);
    default:
        return unknown(node);
    }
}

Expr *read_expr(Reader *reader, CXCursor cursor)
{
    g_autoptr(GArray) children = cursor_children(cursor, false);
    Node node = {reader, cursor, children, read_decayed_type(reader, clang_getCursorType(cursor)),
                 reader_place(reader, cursor)};
    Expr *expr = reader_descend(reader) ? read_node(&node)
                                        : with_text(&node, EXPR_OPAQUE, "code nested too deeply");
    reader->depth--;
    return expr;
}
