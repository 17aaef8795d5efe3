#include "ir/print.h"

#include <inttypes.h>
#include <string.h>

// How tightly a form binds. Operators whose mixing -Wparentheses questions share LEVEL_LOOSE.
typedef enum {
    LEVEL_ASSIGN,
    LEVEL_CONDITIONAL,
    LEVEL_LOOSE,
    LEVEL_COMPARE,
    LEVEL_SHIFT,
    LEVEL_ADD,
    LEVEL_MULTIPLY,
    LEVEL_UNARY,
    LEVEL_POSTFIX
} Level;

typedef struct {
    Unit *unit;
    GString *text;
} Printer;

static const struct {
    const char *text;
    Level level;
} operators[] = {
    [OP_NONE] = {"", LEVEL_ASSIGN},
    [OP_ADD] = {"+", LEVEL_ADD},
    [OP_SUBTRACT] = {"-", LEVEL_ADD},
    [OP_MULTIPLY] = {"*", LEVEL_MULTIPLY},
    [OP_DIVIDE] = {"/", LEVEL_MULTIPLY},
    [OP_REMAINDER] = {"%", LEVEL_MULTIPLY},
    [OP_SHIFT_LEFT] = {"<<", LEVEL_SHIFT},
    [OP_SHIFT_RIGHT] = {">>", LEVEL_SHIFT},
    [OP_BIT_AND] = {"&", LEVEL_LOOSE},
    [OP_BIT_OR] = {"|", LEVEL_LOOSE},
    [OP_BIT_XOR] = {"^", LEVEL_LOOSE},
    [OP_LESS] = {"<", LEVEL_COMPARE},
    [OP_LESS_EQUAL] = {"<=", LEVEL_COMPARE},
    [OP_GREATER] = {">", LEVEL_COMPARE},
    [OP_GREATER_EQUAL] = {">=", LEVEL_COMPARE},
    [OP_EQUAL] = {"==", LEVEL_COMPARE},
    [OP_NOT_EQUAL] = {"!=", LEVEL_COMPARE},
    [OP_AND] = {"&&", LEVEL_LOOSE},
    [OP_OR] = {"||", LEVEL_LOOSE},
    [OP_COMMA] = {",", LEVEL_POSTFIX}, // always printed in parentheses
    [OP_NEGATE] = {"-", LEVEL_UNARY},
    [OP_NOT] = {"!", LEVEL_UNARY},
    [OP_BIT_NOT] = {"~", LEVEL_UNARY},
    [OP_REAL] = {"__real__ ", LEVEL_UNARY},
    [OP_IMAGINARY] = {"__imag__ ", LEVEL_UNARY},
};

static void put(Printer *printer, const Expr *expr, Level least);

const char *print_operator(Operator op)
{
    return operators[op].text;
}

static const Expr *visible(const Expr *expr)
{
    while (expr->kind == EXPR_CAST && expr->is_implicit)
        expr = expr->operands[0];
    return expr;
}

static Level level_of(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
        return expr->value < 0 && expr->type->kind == TYPE_SIGNED ? LEVEL_UNARY : LEVEL_POSTFIX;
    case EXPR_FLOATING:
        return expr->text[0] == '-' ? LEVEL_UNARY : LEVEL_POSTFIX;
    case EXPR_BINARY:
        return operators[expr->op].level;
    case EXPR_ASSIGN:
        return LEVEL_ASSIGN;
    case EXPR_CONDITIONAL:
        return LEVEL_CONDITIONAL;
    case EXPR_INCREMENT:
        return expr->is_postfix ? LEVEL_POSTFIX : LEVEL_UNARY;
    case EXPR_UNARY:
    case EXPR_CAST:
    case EXPR_ADDRESS:
        return LEVEL_UNARY;
    default:
        return LEVEL_POSTFIX;
    }
}

static void put_integer(GString *text, const Expr *expr)
{
    const char *suffix = expr->type->size == 8 ? "L" : "";
    int64_t least = expr->type->size == 8 ? INT64_MIN : INT32_MIN;
    if (expr->type->kind == TYPE_UNSIGNED && expr->type->size >= 4)
        g_string_append_printf(text, "%" PRIu64 "U%s",
                               *suffix ? (uint64_t)expr->value : (uint32_t)expr->value, suffix);
    else if (expr->value == least) // its negation has no literal of the type
        g_string_append_printf(text, "(%" PRId64 "%s - 1)", least + 1, suffix);
    else
        g_string_append_printf(text, "%" PRId64 "%s", expr->value, suffix);
}

// The loosest operand that a binary operator takes without parentheses.
static Level operand_level(const Expr *expr, int side)
{
    const Expr *operand = visible(expr->operands[side]);
    Level level = operators[expr->op].level;
    if (operand->kind == EXPR_UNARY && operand->op == OP_NOT && side == 0 && expr->op != OP_AND &&
        expr->op != OP_OR)
        return LEVEL_POSTFIX;
    if (level == LEVEL_ADD || level == LEVEL_MULTIPLY)
        return level + side;
    if (level == LEVEL_COMPARE)
        return LEVEL_ADD;
    if (expr->op != OP_AND && expr->op != OP_OR)
        return LEVEL_UNARY;
    bool continues = side == 0 && operand->kind == EXPR_BINARY && operand->op == expr->op;
    return continues ? LEVEL_LOOSE : LEVEL_COMPARE;
}

static void put_list(Printer *printer, const Expr *expr, int first, const char brackets[2])
{
    g_string_append_c(printer->text, brackets[0]);
    for (int i = first; i < expr->operand_count; i++) {
        g_string_append(printer->text, i > first ? ", " : "");
        put(printer, expr->operands[i], LEVEL_ASSIGN);
    }
    g_string_append_c(printer->text, brackets[1]);
}

static void put_binary(Printer *printer, const Expr *expr)
{
    if (expr->op == OP_COMMA) {
        put_list(printer, expr, 0, "()");
        return;
    }
    put(printer, expr->operands[0], operand_level(expr, 0));
    g_string_append_printf(printer->text, " %s ", print_operator(expr->op));
    put(printer, expr->operands[1], operand_level(expr, 1));
}

static void put_assignment(Printer *printer, const Expr *expr)
{
    put(printer, expr->operands[0], LEVEL_UNARY);
    g_string_append_printf(printer->text, " %s= ", print_operator(expr->op));
    put(printer, expr->operands[1], LEVEL_ASSIGN);
}

static void put_prefixed(Printer *printer, const char *prefix, const Expr *operand)
{
    g_string_append(printer->text, prefix);
    put(printer, operand, LEVEL_POSTFIX);
}

static void put_increment(Printer *printer, const Expr *expr)
{
    const char *sign = expr->op == OP_ADD ? "++" : "--";
    put_prefixed(printer, expr->is_postfix ? "" : sign, expr->operands[0]);
    g_string_append(printer->text, expr->is_postfix ? sign : "");
}

static void put_conditional(Printer *printer, const Expr *expr)
{
    Level condition = level_of(visible(expr->operands[0]));
    put(printer, expr->operands[0], condition == LEVEL_COMPARE ? LEVEL_COMPARE : LEVEL_UNARY);
    g_string_append(printer->text, " ? ");
    put(printer, expr->operands[1], LEVEL_LOOSE);
    g_string_append(printer->text, " : ");
    put(printer, expr->operands[2], LEVEL_CONDITIONAL);
}

static void put_cast(Printer *printer, const Expr *expr)
{
    g_string_append_printf(printer->text, "(%s)", print_declaration(printer->unit, expr->type, ""));
    put(printer, expr->operands[0], LEVEL_UNARY);
}

// Whether it is a variable or a member, or a row of one. No launch checks the subscripts of those.
static bool is_named_array(const Expr *array)
{
    return array->kind != EXPR_INDEX ||
           (expr_is_decay(array->operands[0]) && is_named_array(array->operands[0]->operands[0]));
}

static bool may_walk_rows(const Expr *element)
{
    if (!expr_is_decay(element->operands[0]))
        return false;
    const Expr *row = element->operands[0]->operands[0];
    return row->kind == EXPR_INDEX &&
           (element->may_leave_row || (element->is_by_pointer && is_named_array(row)));
}

static void put_index(Printer *printer, const Expr *expr)
{
    // A compiler takes a subscript of the row itself to stay in it.
    if (may_walk_rows(expr)) {
        g_string_append(printer->text, "(&");
        put(printer, expr->operands[0]->operands[0], LEVEL_POSTFIX);
        g_string_append(printer->text, "[0])");
    } else {
        put(printer, expr->operands[0], LEVEL_POSTFIX);
    }
    // -Wchar-subscripts
    bool is_char = g_strcmp0(visible(expr->operands[1])->type->name, "char") == 0;
    g_string_append(printer->text, is_char ? "[(int)" : "[");
    put(printer, expr->operands[1], is_char ? LEVEL_UNARY : LEVEL_ASSIGN);
    g_string_append_c(printer->text, ']');
}

static void put_member(Printer *printer, const Expr *expr)
{
    const Expr *record = expr->operands[0];
    while (record->kind == EXPR_MEMBER && !*record->text)
        record = record->operands[0];
    bool is_arrow = record->kind == EXPR_INDEX && !expr_is_decay(record->operands[0]) &&
                    record->operands[1]->kind == EXPR_INTEGER && record->operands[1]->value == 0;
    put(printer, is_arrow ? record->operands[0] : record, LEVEL_POSTFIX);
    g_string_append_printf(printer->text, "%s%s", is_arrow ? "->" : ".", expr->text);
}

static void put_node(Printer *printer, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
        put_integer(printer->text, expr);
        break;
    case EXPR_FLOATING:
    case EXPR_STRING:
    case EXPR_OPAQUE:
        g_string_append(printer->text, expr->text);
        break;
    case EXPR_VARIABLE:
        g_string_append(printer->text, expr->variable->name);
        break;
    case EXPR_FUNCTION:
        g_string_append(printer->text, expr->function->name);
        break;
    case EXPR_UNARY:
        put_prefixed(printer, print_operator(expr->op), expr->operands[0]);
        break;
    case EXPR_BINARY:
        put_binary(printer, expr);
        break;
    case EXPR_ASSIGN:
        put_assignment(printer, expr);
        break;
    case EXPR_INCREMENT:
        put_increment(printer, expr);
        break;
    case EXPR_CONDITIONAL:
        put_conditional(printer, expr);
        break;
    case EXPR_CAST:
        put_cast(printer, expr);
        break;
    case EXPR_INDEX:
        put_index(printer, expr);
        break;
    case EXPR_MEMBER:
        put_member(printer, expr);
        break;
    case EXPR_ADDRESS:
        put_prefixed(printer, "&", expr->operands[0]);
        break;
    case EXPR_CALL:
        put(printer, expr->operands[0], LEVEL_POSTFIX);
        put_list(printer, expr, 1, "()");
        break;
    case EXPR_LIST:
        put_list(printer, expr, 0, "{}");
        break;
    }
}

static void put(Printer *printer, const Expr *expr, Level least)
{
    expr = visible(expr);
    bool is_enclosed = level_of(expr) < least;
    g_string_append(printer->text, is_enclosed ? "(" : "");
    put_node(printer, expr);
    g_string_append(printer->text, is_enclosed ? ")" : "");
}

static const char *print_at(Unit *unit, const Expr *expr, Level least)
{
    g_autoptr(GString) text = g_string_new("");
    put(&(Printer){unit, text}, expr, least);
    return unit_format(unit, "%s", text->str);
}

const char *print_expr(Unit *unit, const Expr *expr)
{
    return print_at(unit, expr, LEVEL_ASSIGN);
}

const char *print_operand(Unit *unit, const Expr *expr)
{
    return print_at(unit, expr, LEVEL_POSTFIX);
}

bool type_is_printable(const Type *type)
{
    if (type->kind == TYPE_ARRAY && type->length < 0)
        return false;
    return type->element ? type_is_printable(type->element) : type->name != NULL;
}

const char *print_declaration(Unit *unit, const Type *type, const char *name)
{
    if (type->kind == TYPE_POINTER) {
        const char *star = unit_format(unit, "*%s%s", type->is_volatile ? "volatile " : "", name);
        bool is_enclosed = type->element->kind == TYPE_ARRAY;
        return print_declaration(unit, type->element,
                                 is_enclosed ? unit_format(unit, "(%s)", star) : star);
    }
    if (type->kind == TYPE_ARRAY)
        return print_declaration(unit, type->element,
                                 unit_format(unit, "%s[%" PRId64 "]", name, type->length));
    return unit_format(unit, "%s%s%s%s", type->is_volatile ? "volatile " : "",
                       type->name ? type->name : "?", *name ? " " : "", name);
}

const char *print_string(Unit *unit, const char *text)
{
    g_autofree char *escaped = g_strescape(text, NULL);
    g_autoptr(GString) literal = g_string_new("");
    for (const char *at = escaped; *at; at++) {
        bool could_be_trigraph = at > escaped && at[0] == '?' && at[-1] == '?';
        g_string_append(literal, could_be_trigraph ? "\\" : "");
        g_string_append_c(literal, *at);
    }
    return unit_format(unit, "\"%s\"", literal->str);
}
