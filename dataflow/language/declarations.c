// Modules, and all that they declare. The modules of a file share one set of names.
#include "language/parse.h"
#include "language/parser.h"

#include <string.h>

// Tokens name nodes and contexts in 16 bits. The C compiler would tire long before.
enum { MOST_OF_A_KIND = 10000 };
enum { MOST_NODE_CELLS = 1 << 16 };

typedef struct {
    Program *program;
    const char *const *settings;
    bool *setting_used;
} Reading;

static Symbol *new_symbol(Parser *parser, SymbolKind kind, const char *what)
{
    Symbol *symbol = PARSER_NEW(parser, Symbol);
    symbol->kind = kind;
    symbol->place = dfl_place(parser);
    symbol->name = dfl_name(parser, what);
    return symbol;
}

static void declare(Parser *parser, Names *names, Symbol *symbol)
{
    if (!dfl_names_add(names, symbol->name, symbol))
        dfl_fail(&parser->lexer, symbol->place, "'%s' is declared twice", symbol->name);
}

// Returns its number.
static int enrol(Parser *parser, GPtrArray *list, void *item, const char *kind)
{
    if (list->len == MOST_OF_A_KIND)
        dfl_fail(&parser->lexer, dfl_place(parser), "a program has at most %d %s", MOST_OF_A_KIND,
                 kind);
    g_ptr_array_add(list, item);
    return (int)list->len - 1;
}

// Whether a list of declarations goes on. Only the lexeme after a name tells `data: real` from
// `data x: real`.
static bool at_declaration(Lexer *lexer)
{
    if (lexer->current.kind != LEX_NAME)
        return false;
    LexemeKind next = dfl_peek(lexer);
    return next == LEX_EQUAL || next == LEX_COLON || next == LEX_COMMA;
}

// Reads "a, b, c:", and links the symbols in that order.
static Symbol *name_list(Parser *parser, SymbolKind kind, const char *what)
{
    Symbol *first = NULL, **tail = &first;
    do {
        *tail = new_symbol(parser, kind, what);
        tail = &(*tail)->next;
    } while (dfl_accept(&parser->lexer, LEX_COMMA));
    dfl_expect(&parser->lexer, LEX_COLON);
    return first;
}

static bool accept_separator(Lexer *lexer)
{
    return dfl_accept(lexer, LEX_COMMA) || dfl_accept(lexer, LEX_SEMICOLON);
}

static Type value_type(Lexer *lexer, bool may_be_boolean)
{
    static const char *const integers[] = {"integer", "int", "byte", "word", "dword"};
    for (size_t i = 0; i < G_N_ELEMENTS(integers); i++)
        if (dfl_accept_word(lexer, integers[i]))
            return TYPE_INTEGER;
    if (dfl_accept_word(lexer, "real") || dfl_accept_word(lexer, "double"))
        return TYPE_REAL;
    if (may_be_boolean && dfl_accept_word(lexer, "boolean"))
        return TYPE_BOOLEAN;
    dfl_expected(lexer,
                 may_be_boolean ? "integer, real, double or boolean" : "integer, real or double");
}

// ---- Constants, parameters and data ----

static void read_setting(Parser *parser, void *context)
{
    Symbol *parameter = context;
    dfl_advance(&parser->lexer);
    dfl_expect(&parser->lexer, LEX_EQUAL);
    const Expr *value = dfl_typed_expression(parser, parameter->type, "this parameter");
    if (parser->lexer.current.kind != LEX_END_OF_FILE)
        dfl_expected(&parser->lexer, "nothing more");
    parameter->value = dfl_constant_of(parser, value);
}

static void apply_settings(Parser *parser, const Reading *reading, Symbol *parameter)
{
    size_t length = strlen(parameter->name);
    for (int i = 0; reading->settings && reading->settings[i]; i++) {
        const char *text = reading->settings[i];
        if (strncmp(text, parameter->name, length) != 0 || text[length] != '=')
            continue;
        Parser inner;
        dfl_parser_init(&inner, parser->program, parser->arena);
        buran_lines_of_text(&inner.lexer.lines, text, text, strlen(text));
        if (!dfl_parser_run(&inner, read_setting, parameter, &parser->lexer.error))
            longjmp(parser->lexer.escape, 1);
        reading->setting_used[i] = true;
    }
}

// `reading` is NULL unless they are parameters.
static void constants(Parser *parser, Names *names, const Reading *reading)
{
    do {
        Symbol *symbol = new_symbol(parser, SYMBOL_CONSTANT, "a name");
        dfl_expect(&parser->lexer, LEX_EQUAL);
        const Expr *value = dfl_expression(parser);
        symbol->type = value->type;
        symbol->value = dfl_constant_of(parser, value);
        dfl_expect(&parser->lexer, LEX_SEMICOLON);
        if (reading)
            apply_settings(parser, reading, symbol);
        declare(parser, names, symbol);
    } while (at_declaration(&parser->lexer));
}

static void data_files(Parser *parser, Program *program)
{
    do {
        Symbol *first = name_list(parser, SYMBOL_DATA, "a name");
        Type type = value_type(&parser->lexer, false);
        dfl_expect(&parser->lexer, LEX_SEMICOLON);
        for (Symbol *symbol = first; symbol; symbol = symbol->next) {
            symbol->type = type;
            symbol->number = enrol(parser, program->data, symbol, "data files");
            declare(parser, &program->globals, symbol);
        }
    } while (at_declaration(&parser->lexer));
}

// ---- Context types ----

static int field_bits(Lexer *lexer)
{
    if (dfl_accept_word(lexer, "byte"))
        return 8;
    if (dfl_accept_word(lexer, "word"))
        return 16;
    if (dfl_accept_word(lexer, "dword"))
        return 32;
    dfl_expected(lexer, "byte, word or dword");
}

static void field_group(Parser *parser, Context *context)
{
    Symbol *first = name_list(parser, SYMBOL_FIELD, "a field");
    int bits = field_bits(&parser->lexer);
    for (Symbol *field = first; field; field = field->next) {
        if (context->fields[0].shift + context->fields[0].bits + bits > DFL_CONTEXT_BITS)
            dfl_fail(&parser->lexer, field->place, "with '%s' the context has more than %d bits",
                     field->name, DFL_CONTEXT_BITS);
        declare(parser, &parser->fields, field);
        dfl_append_field(context, field->name, bits);
    }
}

static void context_types(Parser *parser, Program *program)
{
    Lexer *lexer = &parser->lexer;
    do {
        Symbol *symbol = new_symbol(parser, SYMBOL_CONTEXT, "a name");
        Context *context = PARSER_NEW(parser, Context);
        context->name = symbol->name;
        context->number = enrol(parser, program->contexts, context, "types");
        dfl_expect(lexer, LEX_EQUAL);
        dfl_expect(lexer, LEX_OPEN);
        do
            field_group(parser, context);
        while (accept_separator(lexer));
        dfl_names_clear(&parser->fields);
        dfl_expect(lexer, LEX_CLOSE);
        dfl_expect(lexer, LEX_SEMICOLON);
        symbol->context = context;
        declare(parser, &program->globals, symbol);
    } while (at_declaration(lexer));
}

// ---- Bodies ----

// A node's arrays are on the stack. The host's may take their size from its data.
static void array_bounds(Parser *parser, Body *body, Expr **bounds, const Symbol *names)
{
    dfl_expect(&parser->lexer, LEX_OPEN_BRACKET);
    bounds[0] = dfl_typed_expression(parser, TYPE_INTEGER, "a bound");
    dfl_expect(&parser->lexer, LEX_RANGE);
    bounds[1] = dfl_typed_expression(parser, TYPE_INTEGER, "a bound");
    dfl_expect(&parser->lexer, LEX_CLOSE_BRACKET);
    if (!dfl_accept_word(&parser->lexer, "of"))
        dfl_expected(&parser->lexer, "'of'");
    for (const Symbol *array = names; array && !parser->in_host; array = array->next) {
        uint64_t cells = dfl_cell_count(dfl_constant_of(parser, bounds[0]).integer,
                                        dfl_constant_of(parser, bounds[1]).integer);
        if (cells > MOST_NODE_CELLS - body->cell_count)
            dfl_fail(&parser->lexer, array->place, "a node's arrays have at most %d cells in all",
                     MOST_NODE_CELLS);
        body->cell_count += cells;
    }
}

static void variable_group(Parser *parser, Body *body, bool are_inputs)
{
    Symbol *first = name_list(parser, SYMBOL_VARIABLE, are_inputs ? "an input" : "a variable");
    Expr *bounds[2] = {0};
    if (!are_inputs && dfl_accept_word(&parser->lexer, "array"))
        array_bounds(parser, body, bounds, first);
    Type type = value_type(&parser->lexer, !are_inputs);
    *(body->last_variable ? &body->last_variable->next : &body->variables) = first;
    for (Symbol *variable = first; variable; variable = variable->next) {
        variable->kind = bounds[0] ? SYMBOL_ARRAY : SYMBOL_VARIABLE;
        variable->type = type;
        variable->number = body->variable_count++;
        memcpy((void *)variable->bounds, (void *)bounds, sizeof bounds);
        body->last_variable = variable;
        declare(parser, &parser->locals, variable);
    }
}

static void variables(Parser *parser, Body *body)
{
    do {
        variable_group(parser, body, false);
        dfl_expect(&parser->lexer, LEX_SEMICOLON);
    } while (at_declaration(&parser->lexer));
}

static void read_body(Parser *parser, Body *body)
{
    Lexer *lexer = &parser->lexer;
    for (;;)
        if (dfl_accept(lexer, LEX_VAR))
            variables(parser, body);
        else if (dfl_accept_word(lexer, "const"))
            constants(parser, &parser->locals, NULL);
        else
            break;
    body->first_send = (int)parser->program->sends->len;
    body->statements = dfl_block(parser);
    body->send_count = (int)parser->program->sends->len - body->first_send;
    dfl_expect(lexer, LEX_SEMICOLON);
    dfl_names_clear(&parser->locals);
    dfl_names_clear(&parser->fields);
}

static void host_section(Parser *parser, Program *program)
{
    Body *body = PARSER_NEW(parser, Body);
    enrol(parser, program->hosts, body, "host sections");
    dfl_accept(&parser->lexer, LEX_SEMICOLON);
    parser->in_host = true;
    read_body(parser, body);
    parser->in_host = false;
}

// ---- Nodes ----

static void inputs(Parser *parser, Node *node)
{
    dfl_expect(&parser->lexer, LEX_OPEN);
    do
        variable_group(parser, &node->body, true);
    while (accept_separator(&parser->lexer));
    dfl_expect(&parser->lexer, LEX_CLOSE);
    node->input_count = node->body.variable_count;
    if (node->input_count > 2)
        dfl_fail(&parser->lexer, node->place, "a node has one input or two, and %s has %d",
                 node->name, node->input_count);
    for (const Symbol *input = node->body.variables; input; input = input->next)
        node->inputs[input->number] = input;
}

static void node_context(Parser *parser, Node *node)
{
    Place place = dfl_place(parser);
    const Symbol *type = dfl_symbol(parser, "a context type");
    if (type->kind != SYMBOL_CONTEXT)
        dfl_fail(&parser->lexer, place, "'%s' is not a context type", type->name);
    node->context = type->context;
    node->distribution.used = (1U << node->context->count) - 1;
    for (int i = 0; i < node->context->count; i++) {
        Symbol *field = PARSER_NEW(parser, Symbol);
        *field = (Symbol){SYMBOL_FIELD, node->context->fields[i].name, place, .number = i};
        declare(parser, &parser->fields, field);
    }
}

static void attributes(Parser *parser, Node *node)
{
    for (const Clause *clause;;)
        if (dfl_accept_word(&parser->lexer, "dgrouped")) {
            node->grouped = true;
            dfl_expect(&parser->lexer, LEX_SEMICOLON);
        } else if ((clause = dfl_clause(parser)))
            dfl_apply_to_node(parser, clause, node);
        else
            return;
}

static void read_node(Parser *parser, Program *program)
{
    Lexer *lexer = &parser->lexer;
    Node *node = PARSER_NEW(parser, Node);
    *node = (Node){.place = dfl_place(parser), .priority = DFL_NO_FIELD};
    if (dfl_at_word(lexer, "host"))
        dfl_fail(lexer, node->place, "a node cannot be called 'host'");
    node->name = dfl_name(parser, "a name");
    node->number = enrol(parser, program->nodes, node, "nodes");
    if (!dfl_names_add(&program->node_names, node->name, node))
        dfl_fail(lexer, node->place, "the node %s is declared twice", node->name);
    inputs(parser, node);
    dfl_expect(lexer, LEX_COLON);
    node_context(parser, node);
    dfl_expect(lexer, LEX_SEMICOLON);
    attributes(parser, node);
    parser->node = node;
    read_body(parser, &node->body);
    parser->node = NULL;
}

// ---- Modules ----

static void declaration(Parser *parser, const Reading *reading)
{
    Lexer *lexer = &parser->lexer;
    Program *program = reading->program;
    if (dfl_accept_word(lexer, "const"))
        constants(parser, &program->globals, NULL);
    else if (dfl_accept_word(lexer, "param"))
        constants(parser, &program->globals, reading);
    else if (dfl_accept_word(lexer, "data"))
        data_files(parser, program);
    else if (dfl_accept_word(lexer, "type"))
        context_types(parser, program);
    else if (dfl_accept_word(lexer, "node"))
        read_node(parser, program);
    else if (dfl_accept_word(lexer, "host"))
        host_section(parser, program);
    else
        dfl_expected(lexer, "const, param, data, type, distribute, priority, node, host or endmod");
}

static void module(Parser *parser, const Reading *reading)
{
    Lexer *lexer = &parser->lexer;
    GPtrArray *nodes = reading->program->nodes;
    guint first_node = nodes->len;
    if (!dfl_accept_word(lexer, "module"))
        dfl_expected(lexer, "'module'");
    dfl_name(parser, "a name");
    dfl_expect(lexer, LEX_SEMICOLON);
    Clause *clauses = NULL, **tail = &clauses;
    while (!dfl_accept(lexer, LEX_ENDMOD))
        if ((*tail = dfl_clause(parser)))
            tail = &(*tail)->next;
        else
            declaration(parser, reading);
    dfl_expect(lexer, LEX_DOT);
    if (nodes->len > first_node)
        dfl_apply_to_module(parser, clauses, (Node **)&nodes->pdata[first_node],
                            (int)(nodes->len - first_node));
}

static void read_program(Parser *parser, void *context)
{
    const Reading *reading = context;
    do
        module(parser, reading);
    while (parser->lexer.current.kind != LEX_END_OF_FILE);
    for (guint i = 0; i < reading->program->sends->len; i++)
        dfl_resolve_send(parser, g_ptr_array_index(reading->program->sends, i));
    for (int i = 0; reading->settings && reading->settings[i]; i++)
        if (!reading->setting_used[i])
            dfl_fail(&parser->lexer, (Place){0}, "%s has no parameter for the setting '%s'",
                     parser->lexer.lines.name, reading->settings[i]);
}

Program *dfl_parse(const char *name, const char *text, size_t bytes, const char *const *settings,
                   GError **error)
{
    g_autoptr(Program) program = dfl_program_new();
    g_autofree bool *used = g_new0(bool, settings ? g_strv_length((char **)settings) : 0);
    Parser parser;
    dfl_parser_init(&parser, program, &program->arena);
    buran_lines_of_text(&parser.lexer.lines, buran_arena_copy(&program->arena, name), text, bytes);
    if (!dfl_parser_run(&parser, read_program, &(Reading){program, settings, used}, error))
        return NULL;
    return g_steal_pointer(&program);
}
