// Expressions, by precedence climbing. Operations on constants are folded at once.
#include "language/parser.h"

enum { DEEPEST_EXPRESSION = 1000 };

// Unlike Pascal's, `and` and `or` bind more loosely than comparisons.
enum { BINDS_OR = 1, BINDS_AND, BINDS_NOT, BINDS_COMPARISON, BINDS_SUM, BINDS_PRODUCT, BINDS_SIGN };

// clang-format off
static const int bindings[LEX_KINDS] = {
    [LEX_OR] = BINDS_OR, [LEX_XOR] = BINDS_OR, [LEX_AND] = BINDS_AND,
    [LEX_EQUAL] = BINDS_COMPARISON, [LEX_UNEQUAL] = BINDS_COMPARISON,
    [LEX_LESS] = BINDS_COMPARISON, [LEX_AT_MOST] = BINDS_COMPARISON,
    [LEX_GREATER] = BINDS_COMPARISON, [LEX_AT_LEAST] = BINDS_COMPARISON,
    [LEX_PLUS] = BINDS_SUM, [LEX_MINUS] = BINDS_SUM,
    [LEX_TIMES] = BINDS_PRODUCT, [LEX_SLASH] = BINDS_PRODUCT, [LEX_DIV] = BINDS_PRODUCT,
    [LEX_MOD] = BINDS_PRODUCT, [LEX_SHL] = BINDS_PRODUCT, [LEX_SHR] = BINDS_PRODUCT,
};
// clang-format on

static Expr *binding_at_least(Parser *parser, int weakest);

static Expr *new_expr(Parser *parser, ExprKind kind, Type type, Place place)
{
    Expr *expr = PARSER_NEW(parser, Expr);
    expr->kind = kind;
    expr->type = type;
    expr->place = place;
    return expr;
}

static Expr *new_constant(Parser *parser, Type type, Constant value, Place place)
{
    Expr *expr = new_expr(parser, EXPR_CONSTANT, type, place);
    expr->value = value;
    return expr;
}

static void attach(Parser *parser, Expr *expr, Expr *a, Expr *b)
{
    expr->operands[0] = a;
    expr->operands[1] = b;
    expr->depth = 1 + MAX(a->depth, b ? b->depth : 0);
    if (expr->depth > DEEPEST_EXPRESSION)
        dfl_fail(&parser->lexer, expr->place, "this expression is more than %d operations deep",
                 DEEPEST_EXPRESSION);
}

// An operation that would fail is left for the run, which may never reach it.
static Expr *apply(Parser *parser, const Operation *operation, Expr *a, Expr *b, Place place)
{
    Constant folded = {0};
    if (a->kind == EXPR_CONSTANT && (!b || b->kind == EXPR_CONSTANT) &&
        dfl_evaluate(operation, a->value, b ? b->value : (Constant){0}, &folded))
        return new_constant(parser, operation->result, folded, place);
    Expr *expr = new_expr(parser, EXPR_OPERATION, operation->result, place);
    expr->operation = operation;
    attach(parser, expr, a, b);
    return expr;
}

static bool converts(const Expr *expr, Type type)
{
    return !expr || expr->type == type || (expr->type == TYPE_INTEGER && type == TYPE_REAL);
}

Expr *dfl_convert(Parser *parser, Expr *expr, Type type, const char *what)
{
    if (!converts(expr, type))
        dfl_fail(&parser->lexer, expr->place, "%s must be %s, not %s", what, dfl_type_name(type),
                 dfl_type_name(expr->type));
    if (expr->type == type)
        return expr;
    return apply(parser, dfl_find_operation("real", 1, TYPE_INTEGER), expr, NULL, expr->place);
}

// Takes the operation for the operands' own type, or else the one for reals.
static Expr *operate(Parser *parser, const char *name, Expr *a, Expr *b, Place place)
{
    const Type candidates[] = {a->type, TYPE_REAL};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        Type type = candidates[i];
        const Operation *operation = dfl_find_operation(name, b ? 2 : 1, type);
        if (operation && converts(a, type) && converts(b, type))
            return apply(parser, operation, dfl_convert(parser, a, type, name),
                         b ? dfl_convert(parser, b, type, name) : NULL, place);
    }
    dfl_fail(&parser->lexer, place, "'%s' does not apply to %s%s%s", name, dfl_type_name(a->type),
             b ? " and " : "", b ? dfl_type_name(b->type) : "");
}

static Expr *data_expr(Parser *parser, ExprKind kind, const Symbol *data, Place place)
{
    if (data->kind != SYMBOL_DATA)
        dfl_fail(&parser->lexer, place, "'%s' is not a data file", data->name);
    if (!parser->in_host)
        dfl_fail(&parser->lexer, place, "only the host section can read '%s'", data->name);
    Expr *expr = new_expr(parser, kind, kind == EXPR_ELEMENT ? data->type : TYPE_INTEGER, place);
    expr->symbol = data;
    return expr;
}

static Expr *element(Parser *parser, const Symbol *data, Place place)
{
    Expr *expr = data_expr(parser, EXPR_ELEMENT, data, place);
    dfl_expect(&parser->lexer, LEX_OPEN_BRACKET);
    Expr *first = dfl_typed_expression(parser, TYPE_INTEGER, "an index"), *second = NULL;
    if (dfl_accept(&parser->lexer, LEX_COMMA))
        second = dfl_typed_expression(parser, TYPE_INTEGER, "an index");
    dfl_expect(&parser->lexer, LEX_CLOSE_BRACKET);
    attach(parser, expr, first, second);
    return expr;
}

static Expr *data_size(Parser *parser, const char *function, Place place)
{
    const Symbol *data = dfl_symbol(parser, "a data file");
    Expr *rows = data_expr(parser, EXPR_ROWS, data, place);
    Expr *columns = data_expr(parser, EXPR_COLUMNS, data, place);
    if (g_ascii_strcasecmp(function, "length") == 0)
        return operate(parser, "*", rows, columns, place);
    return g_ascii_strcasecmp(function, "rows") == 0 ? rows : columns;
}

static Expr *arguments(Parser *parser, const char *function, Place place)
{
    int arity = dfl_function_arity(function);
    if (!arity)
        dfl_fail(&parser->lexer, place, "there is no function '%s'", function);
    Expr *first = dfl_expression(parser);
    Expr *second = dfl_accept(&parser->lexer, LEX_COMMA) ? dfl_expression(parser) : NULL;
    if (arity != (second ? 2 : 1) || parser->lexer.current.kind == LEX_COMMA)
        dfl_fail(&parser->lexer, place, "'%s' takes %s", function,
                 arity == 1 ? "one argument" : "two arguments");
    return operate(parser, function, first, second, place);
}

static Expr *call(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Place place = dfl_place(parser);
    bool is_size =
        dfl_at_word(lexer, "rows") || dfl_at_word(lexer, "columns") || dfl_at_word(lexer, "length");
    const char *function = dfl_name(parser, "a function");
    dfl_expect(lexer, LEX_OPEN);
    Expr *expr = is_size ? data_size(parser, function, place) : arguments(parser, function, place);
    dfl_expect(lexer, LEX_CLOSE);
    return expr;
}

static Expr *cell(Parser *parser, const Symbol *array, Place place)
{
    Expr *expr = new_expr(parser, EXPR_CELL, array->type, place);
    expr->symbol = array;
    dfl_expect(&parser->lexer, LEX_OPEN_BRACKET);
    attach(parser, expr, dfl_typed_expression(parser, TYPE_INTEGER, "an index"), NULL);
    dfl_expect(&parser->lexer, LEX_CLOSE_BRACKET);
    return expr;
}

Expr *dfl_named_value(Parser *parser)
{
    Place place = dfl_place(parser);
    const Symbol *symbol = dfl_symbol(parser, "a value");
    if (symbol->kind == SYMBOL_CONSTANT)
        return new_constant(parser, symbol->type, symbol->value, place);
    if (symbol->kind == SYMBOL_DATA)
        return element(parser, symbol, place);
    if (symbol->kind == SYMBOL_ARRAY)
        return cell(parser, symbol, place);
    if (symbol->kind == SYMBOL_CONTEXT)
        dfl_fail(&parser->lexer, place, "'%s' is a type, not a value", symbol->name);
    Expr *expr = new_expr(parser, EXPR_NAME, symbol->type, place);
    expr->symbol = symbol;
    return expr;
}

static Expr *number(Parser *parser, Type type)
{
    Expr *expr = new_constant(parser, type, parser->lexer.current.value, dfl_place(parser));
    dfl_advance(&parser->lexer);
    return expr;
}

// For truth values the two orders of binding agree wherever both make sense. For bits they do not.
static void require_plain_bits(Parser *parser, const Expr *operand, LexemeKind sign, Place place)
{
    bool binds_the_same = sign != LEX_NOT && operand->binding == bindings[sign];
    if (operand->type == TYPE_INTEGER && operand->binding && !binds_the_same)
        dfl_fail(&parser->lexer, place, "put parentheses round the operands of a bitwise '%s'",
                 dfl_spelling(sign));
}

static Expr *prefixed(Parser *parser)
{
    LexemeKind sign = parser->lexer.current.kind;
    Place place = dfl_place(parser);
    dfl_advance(&parser->lexer);
    Expr *operand = binding_at_least(parser, sign == LEX_NOT ? BINDS_NOT : BINDS_SIGN);
    if (sign == LEX_NOT)
        require_plain_bits(parser, operand, sign, place);
    return sign == LEX_PLUS ? operand : operate(parser, dfl_spelling(sign), operand, NULL, place);
}

static Expr *parenthesized(Parser *parser)
{
    dfl_advance(&parser->lexer);
    Expr *expr = dfl_expression(parser);
    dfl_expect(&parser->lexer, LEX_CLOSE);
    expr->binding = 0;
    return expr;
}

static Expr *factor(Parser *parser)
{
    switch (parser->lexer.current.kind) {
    case LEX_INTEGER:
        return number(parser, TYPE_INTEGER);
    case LEX_REAL:
        return number(parser, TYPE_REAL);
    case LEX_NAME:
        return dfl_peek(&parser->lexer) == LEX_OPEN ? call(parser) : dfl_named_value(parser);
    case LEX_OPEN:
        return parenthesized(parser);
    case LEX_PLUS:
    case LEX_MINUS:
    case LEX_NOT:
        return prefixed(parser);
    default:
        dfl_expected(&parser->lexer, "a value");
    }
}

static Expr *binding_at_least(Parser *parser, int weakest)
{
    dfl_enter(parser);
    Expr *left = factor(parser);
    for (LexemeKind sign; bindings[sign = parser->lexer.current.kind] >= weakest;) {
        Place place = dfl_place(parser);
        dfl_advance(&parser->lexer);
        Expr *right = binding_at_least(parser, bindings[sign] + 1);
        if (bindings[sign] < BINDS_NOT) {
            require_plain_bits(parser, left, sign, place);
            require_plain_bits(parser, right, sign, place);
        }
        left = operate(parser, dfl_spelling(sign), left, right, place);
        left->binding = bindings[sign];
    }
    parser->nesting--;
    return left;
}

Expr *dfl_expression(Parser *parser)
{
    return binding_at_least(parser, BINDS_OR);
}

Expr *dfl_typed_expression(Parser *parser, Type type, const char *what)
{
    return dfl_convert(parser, dfl_expression(parser), type, what);
}

Constant dfl_constant_of(Parser *parser, const Expr *expr)
{
    if (expr->kind == EXPR_CONSTANT)
        return expr->value;
    if (expr->kind != EXPR_OPERATION)
        dfl_fail(&parser->lexer, expr->place, "'%s' is not a constant", expr->symbol->name);
    for (int i = 0; i < expr->operation->arity; i++)
        dfl_constant_of(parser, expr->operands[i]);
    dfl_fail(&parser->lexer, expr->place, "%s", expr->operation->fault);
}
