// libclang reports an array parameter, and whatever is computed from one, with the type that it
// was declared with. So only lvalues may have array types here, and they get them from their parts.
#include "frontend/node.h"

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

static Expr *unknown(const Node *node)
{
    Expr *expr = node_with_children(node, EXPR_OPAQUE);
    expr->text = "a compiler extension";
    return expr;
}

static Expr *read_name(const Node *node)
{
    CXCursor declaration = clang_getCursorReferenced(node->cursor);
    if (declaration.kind == CXCursor_FunctionDecl) {
        Expr *expr = node_make(node, EXPR_FUNCTION, 0);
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
        Expr *lane = node_make(node, EXPR_OPAQUE, 2);
        lane->operands[0] = pointer;
        lane->operands[1] = subscript;
        lane->text = "a lane of a vector";
        return lane;
    }
    Expr *expr = node_make(node, EXPR_INDEX, 2);
    expr->type = pointer->type->element;
    expr->is_by_pointer = !expr_is_decay(pointer);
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
    Expr *left = node_child(node, 0), *right = node_child(node, 1);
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
    Expr *record = node_child(node, 0);
    if (record->type->kind == TYPE_POINTER)
        record = dereference(node, record);
    Expr *expr = node_with_operand(node, EXPR_MEMBER, OP_NONE, record);
    expr->type = node_undecayed_type(node);
    expr->text = reader_string(node->reader, clang_getCursorSpelling(field));
    expr->value = member_offset(node, expr->text);
    expr->is_bit_field = clang_Cursor_isBitField(field);
    if (clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(clang_getCursorType(field))))
        expr->text = "";
    return expr;
}

static Expr *read_increment(const Node *node, Operator op, bool is_postfix)
{
    Expr *expr = node_with_operand(node, EXPR_INCREMENT, op, node_child(node, 0));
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
        return node_with_operand(node, EXPR_ADDRESS, OP_NONE, node_child(node, 0));
    case CXUnaryOperator_Deref:
        return dereference(node, node_child(node, 0));
    case CXUnaryOperator_Minus:
        return node_with_operand(node, EXPR_UNARY, OP_NEGATE, node_child(node, 0));
    case CXUnaryOperator_Not:
        return node_with_operand(node, EXPR_UNARY, OP_BIT_NOT, node_child(node, 0));
    case CXUnaryOperator_LNot:
        return node_with_operand(node, EXPR_UNARY, OP_NOT, node_child(node, 0));
    case CXUnaryOperator_Real:
        return node_with_operand(node, EXPR_UNARY, OP_REAL, node_child(node, 0));
    case CXUnaryOperator_Imag:
        return node_with_operand(node, EXPR_UNARY, OP_IMAGINARY, node_child(node, 0));
    default: // + and __extension__
        return node_child(node, 0);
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
    Expr *expr = node_with_children(node, assigns ? EXPR_ASSIGN : EXPR_BINARY);
    expr->op = binary_operators[kind];
    if (is_compound)
        expr->computation = computation_type(node->reader->unit, expr);
    return expr;
}

static Expr *read_conversion(const Node *node, bool is_implicit)
{
    Expr *operand = node_last_child(node);
    bool has_lengths = !is_implicit && type_is_variable(node->type);
    if (operand->type == node->type && !has_lengths)
        return operand;
    Expr *expr = node_make(node, EXPR_CAST, has_lengths ? (int)node->children->len : 1);
    expr->is_implicit = is_implicit;
    expr->operands[0] = operand;
    for (int i = 1; i < expr->operand_count; i++)
        expr->operands[i] = node_child(node, i - 1);
    return expr;
}

static Expr *read_call(const Node *node)
{
    Expr *call = node_with_children(node, EXPR_CALL), *callee = call->operands[0];
    while ((callee->kind == EXPR_CAST && callee->is_implicit) || callee->kind == EXPR_ADDRESS ||
           (callee->kind == EXPR_INDEX && callee->type->kind == TYPE_FUNCTION))
        callee = callee->operands[0];
    if (callee->kind != EXPR_FUNCTION)
        return call;
    call->operands[0] = callee;
    const char *value = special_value(node->reader->unit, call);
    return value ? node_with_text(node, EXPR_FLOATING, value) : call;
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
        return node_child(node, selected);
    Expr *expr = node_with_children(node, EXPR_OPAQUE);
    expr->text = "_Generic";
    return expr;
}

static Expr *read_compound_literal(const Node *node)
{
    Expr *expr = made_transparent(node_with_children(node, EXPR_OPAQUE), "a compound literal");
    expr->type = node_undecayed_type(node);
    return expr;
}

static Expr *read_statement_expression(const Node *node)
{
    Expr *expr = made_transparent(node_make(node, EXPR_OPAQUE, 0), "a statement expression");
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

static Expr *read_designated(const Node *node)
{
    Expr *expr =
        made_transparent(node_with_children(node, EXPR_OPAQUE), "a designated initializer");
    g_autoptr(GArray) parts = cursor_children(node->cursor, true);
    if (parts->len == 2 && CHILD(parts, 0).kind == CXCursor_MemberRef)
        expr->member = reader_string(node->reader, clang_getCursorSpelling(CHILD(parts, 0)));
    return expr;
}

static Expr *read_unexposed(const Node *node)
{
    if (node->children->len == 1 && spans_child(node, 0))
        return read_conversion(node, true);
    if (omits_middle(node)) {
        g_array_remove_range(node->children, 1, 2);
        return made_transparent(node_with_children(node, EXPR_OPAQUE),
                                "?: without a middle operand");
    }
    const char *first = reader_first_token(node->reader, node->cursor);
    int64_t condition = 0;
    if (g_str_equal(first, "__builtin_choose_expr") &&
        evaluate_integer(CHILD(node->children, 0), &condition))
        return node_child(node, condition ? 1 : 2);
    if (g_str_equal(first, "__builtin_offsetof") ||
        g_str_equal(first, "__builtin_types_compatible_p"))
        return read_constant(node, "a variable offsetof");
    if (g_str_equal(first, "__builtin_va_arg"))
        return made_transparent(node_with_children(node, EXPR_OPAQUE), "va_arg");
    if (g_str_equal(first, ".") || g_str_equal(first, "["))
        return read_designated(node);
    return unknown(node);
}

static Expr *read_list(const Node *node)
{
    Expr *expr = node_with_children(node, EXPR_LIST);
    expr->type = node_undecayed_type(node);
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
        return node_child(node, 0);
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
        return node_with_children(node, EXPR_CONDITIONAL);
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
        return made_transparent(node_make(node, EXPR_OPAQUE, 0), "the address of a label");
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
    Expr *expr = reader_descend(reader)
                     ? read_node(&node)
                     : node_with_text(&node, EXPR_OPAQUE, "code nested too deeply");
    reader->depth--;
    return expr;
}
