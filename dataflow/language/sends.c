// send [<fsum>] VALUE to NODE[.INPUT] [{FIELD, [MASKED], ...}] [<<MULTIPLICITY>>]
#include "language/parser.h"
#include "language/rules.h"

#include <math.h>
#include <string.h>

void dfl_send_sum(Parser *parser, Send *send)
{
    Lexer *lexer = &parser->lexer;
    if (!dfl_accept(lexer, LEX_LESS))
        return;
    send->sums = true;
    send->sum_type = dfl_at_word(lexer, "isum") ? TYPE_INTEGER : TYPE_REAL;
    if (!dfl_accept_word(lexer, "fsum") && !dfl_accept_word(lexer, "isum"))
        dfl_expected(lexer, "'fsum' or 'isum'");
    dfl_expect(lexer, LEX_GREATER);
}

void dfl_send_target(Parser *parser, Send *send)
{
    send->target_place = dfl_place(parser);
    if (dfl_accept_word(&parser->lexer, "host"))
        return;
    send->node_name = dfl_name(parser, "a node or 'host'");
    if (dfl_accept(&parser->lexer, LEX_DOT))
        send->input_name = dfl_name(parser, "an input");
}

static void field(Parser *parser, Send *send)
{
    Lexer *lexer = &parser->lexer;
    if (send->field_count == DFL_MOST_FIELDS)
        dfl_fail(lexer, dfl_place(parser), "a context has at most %d fields", DFL_MOST_FIELDS);
    bool masked = dfl_accept(lexer, LEX_OPEN_BRACKET);
    send->masked |= (FieldSet)masked << send->field_count;
    send->fields[send->field_count++] = dfl_typed_expression(parser, TYPE_INTEGER, "a field");
    if (masked)
        dfl_expect(lexer, LEX_CLOSE_BRACKET);
}

static void context(Parser *parser, Send *send)
{
    if (dfl_accept(&parser->lexer, LEX_CLOSE_BRACE))
        return;
    do
        field(parser, send);
    while (dfl_accept(&parser->lexer, LEX_COMMA));
    if (!dfl_accept(&parser->lexer, LEX_CLOSE_BRACE))
        dfl_expected(&parser->lexer, "',' or '}'");
}

static void multiplicity(Parser *parser, Send *send)
{
    Expr *count = dfl_expression(parser);
    send->infinite =
        count->kind == EXPR_CONSTANT && count->type == TYPE_REAL && count->value.real == INFINITY;
    if (!send->infinite)
        send->multiplicity = dfl_convert(parser, count, TYPE_INTEGER, "a multiplicity");
    dfl_expect(&parser->lexer, LEX_CLOSE_COUNT);
}

Send *dfl_send(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Send *send = PARSER_NEW(parser, Send);
    send->place = dfl_place(parser);
    send->sender = parser->node;
    dfl_expect(lexer, LEX_SEND);
    dfl_send_sum(parser, send);
    send->value = dfl_expression(parser);
    dfl_expect(lexer, LEX_TO);
    dfl_send_target(parser, send);
    if (dfl_accept(lexer, LEX_OPEN_BRACE))
        context(parser, send);
    else
        send->field_count = DFL_NO_FIELD;
    if (dfl_accept(lexer, LEX_OPEN_COUNT))
        multiplicity(parser, send);
    return send;
}

// ---- Resolution ----

static Entry named_input(Parser *parser, const Send *send)
{
    const Node *node = send->node;
    for (int i = 0; i < node->input_count; i++)
        if (strcmp(node->inputs[i]->name, send->input_name) == 0)
            return i;
    for (int i = 0; i < node->input_count; i++)
        if (g_ascii_strcasecmp(node->inputs[i]->name, send->input_name) == 0)
            return i;
    dfl_fail(&parser->lexer, send->target_place, "%s has no input '%s'", node->name,
             send->input_name);
}

static Entry sum_entry(Parser *parser, const Send *send)
{
    const Node *node = send->node;
    if (node->input_count != 1)
        dfl_fail(&parser->lexer, send->target_place,
                 "a sum needs a node with one input, and %s has two", node->name);
    if (node->inputs[0]->type != send->sum_type)
        dfl_fail(&parser->lexer, send->target_place, "the input of %s is %s, so its sum is <%s>",
                 node->name, dfl_type_name(node->inputs[0]->type),
                 send->sum_type == TYPE_REAL ? "isum" : "fsum");
    return send->input_name ? ENTRY_ADDEND : ENTRY_FINALIZER;
}

void dfl_resolve_target(Parser *parser, Send *send)
{
    Node *node = dfl_names_find(&parser->program->node_names, send->node_name);
    if (!node)
        dfl_fail(&parser->lexer, send->target_place, "there is no node '%s'", send->node_name);
    send->node = node;
    send->context = node->context;
    if (send->input_name)
        send->entry = named_input(parser, send);
    if (send->sums)
        send->entry = sum_entry(parser, send);
    else if (!send->input_name && node->input_count == 2)
        dfl_fail(&parser->lexer, send->target_place, "say which input: %s.%s or %s.%s", node->name,
                 node->inputs[0]->name, node->name, node->inputs[1]->name);
}

static const Context *result_context(Parser *parser, const Send *send)
{
    const Context *own = send->sender ? send->sender->context : NULL;
    if (own && (send->field_count == DFL_NO_FIELD || send->field_count == own->count))
        return own;
    if (send->field_count > DFL_MOST_RESULT_FIELDS)
        dfl_fail(&parser->lexer, send->target_place,
                 "a result has the fields of its node's context, or at most %d of its own",
                 DFL_MOST_RESULT_FIELDS);
    return g_ptr_array_index(parser->program->contexts, MAX(send->field_count, 0));
}

static void resolve_result(Parser *parser, Send *send)
{
    if (send->sums || send->masked || send->multiplicity || send->infinite)
        dfl_fail(&parser->lexer, send->target_place,
                 "a token for the host has no sum, mask or multiplicity");
    if (send->value->type == TYPE_BOOLEAN)
        dfl_fail(&parser->lexer, send->value->place, "a token's value is an integer or a real");
    send->context = result_context(parser, send);
}

static void check_context(Parser *parser, const Send *send)
{
    const Context *wanted = send->context;
    if (send->field_count == DFL_NO_FIELD) {
        if (!send->sender || send->sender->context != wanted)
            dfl_fail(&parser->lexer, send->target_place,
                     "a token for %s needs a context of type %s", send->node->name, wanted->name);
    } else if (send->field_count != wanted->count)
        dfl_fail(&parser->lexer, send->target_place,
                 "the context of %s has %d field%s, and this token has %d", send->node->name,
                 wanted->count, wanted->count == 1 ? "" : "s", send->field_count);
}

static void check_token(Parser *parser, const Send *send)
{
    const Expr *count = send->multiplicity;
    int64_t known = count && count->kind == EXPR_CONSTANT ? count->value.integer : 1;
    // A negative count may lie in a branch that the parameters rule out, so it waits for the run.
    if (!dfl_check_token(send->node, send->entry, send->masked,
                         send->infinite ? DFL_INFINITE : MAX(known, 0), send->place,
                         &parser->lexer.error))
        longjmp(parser->lexer.escape, 1);
}

void dfl_resolve_send(Parser *parser, Send *send)
{
    if (!send->node_name) {
        resolve_result(parser, send);
        return;
    }
    dfl_resolve_target(parser, send);
    Node *node = send->node;
    Type type = node->inputs[send->entry == ENTRY_SECOND]->type;
    send->value = dfl_convert(parser, send->value, type, "the value for this input");
    check_context(parser, send);
    if (node->distribution.rule == DISTRIBUTE_HASH)
        node->distribution.used &= ~dfl_masked_routing(node, send->entry, send->masked);
    check_token(parser, send);
}
