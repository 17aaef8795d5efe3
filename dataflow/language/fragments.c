// Text that is read against a finished program.
#include "language/parse.h"
#include "language/parser.h"

#include <string.h>

typedef struct {
    DflSendVisitor *visit;
    void *context;
} Visitor;

static void read_tokens(Parser *parser, void *context)
{
    const Visitor *visitor = context;
    Lexer *lexer = &parser->lexer;
    while (lexer->current.kind != LEX_END_OF_FILE) {
        if (dfl_accept(lexer, LEX_SEMICOLON))
            continue;
        Send *send = dfl_send(parser);
        if (lexer->current.kind != LEX_END_OF_FILE && lexer->current.kind != LEX_SEMICOLON)
            dfl_expected(lexer, "';'");
        dfl_resolve_send(parser, send);
        const Expr *unfolded = dfl_variable_part(send);
        if (unfolded)
            dfl_constant_of(parser, unfolded); // says why it is not one
        if (!visitor->visit(send, visitor->context, &lexer->error))
            return;
        buran_arena_reset(parser->arena);
    }
}

bool dfl_parse_tokens(Program *program, Lines lines, DflSendVisitor *visit, void *context,
                      GError **error)
{
    Arena scratch = {0};
    Parser parser;
    dfl_parser_init(&parser, program, &scratch);
    parser.lexer.lines = lines;
    bool read = dfl_parser_run(&parser, read_tokens, &(Visitor){visit, context}, error);
    buran_arena_free(&scratch);
    return read;
}

static void read_target(Parser *parser, void *context)
{
    Send *send = context;
    dfl_send_sum(parser, send);
    dfl_send_target(parser, send);
    if (!send->node_name)
        dfl_fail(&parser->lexer, send->target_place, "the target must be a node");
    if (parser->lexer.current.kind != LEX_END_OF_FILE)
        dfl_expected(&parser->lexer, "nothing more");
    dfl_resolve_target(parser, send);
}

bool dfl_parse_target(const Program *program, const char *text, int *node, Entry *entry,
                      GError **error)
{
    Arena scratch = {0};
    Parser parser;
    Send send = {0};
    dfl_parser_init(&parser, program, &scratch);
    buran_lines_of_text(&parser.lexer.lines, text, text, strlen(text));
    bool read = dfl_parser_run(&parser, read_target, &send, error);
    buran_arena_free(&scratch);
    if (read) {
        *node = send.node->number;
        *entry = send.entry;
    }
    return read;
}
