#include "language/parser.h"

enum { DEEPEST_NESTING = 1000 };

void dfl_parser_init(Parser *parser, const Program *program, Arena *arena)
{
    *parser = (Parser){.program = program, .arena = arena};
    parser->locals.outer = &parser->fields;
    parser->fields.outer = &program->globals;
}

bool dfl_parser_run(Parser *parser, void (*read)(Parser *, void *), void *context, GError **error)
{
    if (setjmp(parser->lexer.escape) == 0) {
        dfl_advance(&parser->lexer);
        read(parser, context);
    }
    buran_lines_close(&parser->lexer.lines);
    dfl_names_clear(&parser->locals);
    dfl_names_clear(&parser->fields);
    return buran_pass_on(error, parser->lexer.error);
}

const char *dfl_name(Parser *parser, const char *what)
{
    if (parser->lexer.current.kind != LEX_NAME)
        dfl_expected(&parser->lexer, what);
    const char *name = buran_arena_copy(parser->arena, parser->lexer.current.name);
    dfl_advance(&parser->lexer);
    return name;
}

const Symbol *dfl_symbol(Parser *parser, const char *what)
{
    Lexer *lexer = &parser->lexer;
    if (lexer->current.kind != LEX_NAME)
        dfl_expected(lexer, what);
    const Symbol *symbol = dfl_names_find(&parser->locals, lexer->current.name);
    if (!symbol)
        dfl_fail(lexer, dfl_place(parser), "'%s' is not declared", lexer->current.name);
    dfl_advance(lexer);
    return symbol;
}

void dfl_enter(Parser *parser)
{
    if (++parser->nesting > DEEPEST_NESTING)
        dfl_fail(&parser->lexer, dfl_place(parser), "this is nested more than %d deep",
                 DEEPEST_NESTING);
}
