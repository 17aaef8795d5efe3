// What the parser's files share. It descends recursively, and checks types as it goes; only the
// targets of sends wait for the end of the program. All that it allocates lies in an arena or in
// the Parser, so an error can jump straight out.
#pragma once

#include "language/lexer.h"
#include "language/tree.h"

typedef struct {
    Lexer lexer;
    const Program *program;
    Arena *arena;
    Names locals, fields; // of the body being read; then come the program's globals
    const Node *node;     // whose body that is, or NULL
    bool in_host;
    int nesting;
} Parser;

#define PARSER_NEW(parser, Type) ARENA_NEW((parser)->arena, Type)

static inline Place dfl_place(const Parser *parser)
{
    return parser->lexer.current.place;
}

// ---- parser.c ----

// The caller opens parser->lexer.lines.
void dfl_parser_init(Parser *parser, const Program *program, Arena *arena);
// Calls `read` at the first lexeme, and then frees what the parser holds.
bool dfl_parser_run(Parser *parser, void (*read)(Parser *, void *), void *context, GError **error);
// Returns a copy of the current name, and steps over it.
const char *dfl_name(Parser *parser, const char *what);
// Steps over the current name, which must have been declared.
const Symbol *dfl_symbol(Parser *parser, const char *what);
// Limits the depth of recursion. Leave by decrementing `nesting`.
void dfl_enter(Parser *parser);

// ---- expressions.c ----

Expr *dfl_expression(Parser *parser);
// A name, and its indices if it takes any.
Expr *dfl_named_value(Parser *parser);
// Only an integer converts, to a real. `what` is what needs the type.
Expr *dfl_convert(Parser *parser, Expr *expr, Type type, const char *what);
Expr *dfl_typed_expression(Parser *parser, Type type, const char *what);
// Fails unless the expression was folded.
Constant dfl_constant_of(Parser *parser, const Expr *expr);

// ---- statements.c ----

// From `begin` to `end`.
Stmt *dfl_block(Parser *parser);

// ---- sends.c ----

// From `send` on. The target is left unresolved.
Send *dfl_send(Parser *parser);
// The two parts that name a target: "<fsum>", which may be absent, and "Node.input".
void dfl_send_sum(Parser *parser, Send *send);
void dfl_send_target(Parser *parser, Send *send);
void dfl_resolve_target(Parser *parser, Send *send);
// Resolves the target, and checks the rest against it.
void dfl_resolve_send(Parser *parser, Send *send);

// ---- clauses.c ----

// A `distribute` or `priority` line. It names fields, which each node looks up in its own context.
typedef struct Clause {
    struct Clause *next;
    Place place;
    bool is_priority;
    Distribution distribution; // but for its fields
    const char *names[DFL_MOST_FIELDS];
} Clause;

// NULL unless a clause starts here.
Clause *dfl_clause(Parser *parser);
// The node must have the clause's fields.
void dfl_apply_to_node(Parser *parser, const Clause *clause, Node *node);
// Applies each to those of the nodes that have its fields and no clause of their own.
void dfl_apply_to_module(Parser *parser, const Clause *clauses, Node **nodes, int count);
