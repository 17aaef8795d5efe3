#include "language/parser.h"

static Stmt *statement(Parser *parser);

static Stmt *new_stmt(Parser *parser, StmtKind kind)
{
    Stmt *stmt = PARSER_NEW(parser, Stmt);
    stmt->kind = kind;
    return stmt;
}

static Expr *condition(Parser *parser)
{
    return dfl_typed_expression(parser, TYPE_BOOLEAN, "a condition");
}

// Reads the closing word too.
static Stmt *sequence(Parser *parser, LexemeKind closer)
{
    Stmt *first = NULL, **tail = &first;
    do {
        if ((*tail = statement(parser)))
            tail = &(*tail)->next;
    } while (dfl_accept(&parser->lexer, LEX_SEMICOLON));
    if (!dfl_accept(&parser->lexer, closer))
        dfl_expected(&parser->lexer, closer == LEX_END ? "';' or 'end'" : "';' or 'until'");
    return first;
}

Stmt *dfl_block(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_BLOCK);
    dfl_expect(&parser->lexer, LEX_BEGIN);
    stmt->body = sequence(parser, LEX_END);
    return stmt;
}

static Stmt *assignment(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_ASSIGN);
    const Expr *target = stmt->target = dfl_named_value(parser);
    if (target->kind != EXPR_CELL &&
        (target->kind != EXPR_NAME || target->symbol->kind != SYMBOL_VARIABLE))
        dfl_fail(&parser->lexer, target->place, "only a variable can be assigned to");
    dfl_expect(&parser->lexer, LEX_BECOMES);
    stmt->value = dfl_typed_expression(parser, target->type, "the value assigned");
    return stmt;
}

static Stmt *if_statement(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Stmt *stmt = new_stmt(parser, STMT_IF);
    dfl_advance(lexer);
    stmt->value = condition(parser);
    dfl_expect(lexer, LEX_THEN);
    stmt->body = statement(parser);
    if (lexer->current.kind == LEX_SEMICOLON && dfl_peek(lexer) == LEX_ELSE)
        dfl_advance(lexer);
    if (dfl_accept(lexer, LEX_ELSE))
        stmt->otherwise = statement(parser);
    return stmt;
}

static Stmt *for_statement(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    dfl_advance(lexer);
    Stmt *stmt = assignment(parser);
    stmt->kind = STMT_FOR;
    if (stmt->target->kind != EXPR_NAME || stmt->target->type != TYPE_INTEGER)
        dfl_fail(lexer, stmt->target->place, "a loop's counter must be an integer variable");
    stmt->downwards = dfl_accept(lexer, LEX_DOWNTO);
    if (!stmt->downwards)
        dfl_expect(lexer, LEX_TO);
    stmt->last = dfl_typed_expression(parser, TYPE_INTEGER, "a loop's bound");
    dfl_expect(lexer, LEX_DO);
    stmt->body = statement(parser);
    return stmt;
}

static Stmt *while_statement(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_WHILE);
    dfl_advance(&parser->lexer);
    stmt->value = condition(parser);
    dfl_expect(&parser->lexer, LEX_DO);
    stmt->body = statement(parser);
    return stmt;
}

static Stmt *repeat_statement(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_REPEAT);
    dfl_advance(&parser->lexer);
    stmt->body = sequence(parser, LEX_UNTIL);
    stmt->value = condition(parser);
    return stmt;
}

static Stmt *send_statement(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_SEND);
    Send *send = dfl_send(parser);
    send->number = (int)parser->program->sends->len;
    g_ptr_array_add(parser->program->sends, send);
    stmt->send = send;
    return stmt;
}

// NULL for the empty statement.
static Stmt *statement(Parser *parser)
{
    static Stmt *(*const readers[LEX_KINDS])(Parser *) = {
        [LEX_NAME] = assignment,     [LEX_BEGIN] = dfl_block,       [LEX_IF] = if_statement,
        [LEX_FOR] = for_statement,   [LEX_WHILE] = while_statement, [LEX_REPEAT] = repeat_statement,
        [LEX_SEND] = send_statement,
    };
    LexemeKind kind = parser->lexer.current.kind;
    dfl_enter(parser);
    Stmt *stmt = readers[kind] ? readers[kind](parser) : NULL;
    parser->nesting--;
    return stmt;
}
