#include "match/token.h"

#include <inttypes.h>

BuranKey buran_field_bits(const Context *context, FieldSet fields)
{
    BuranKey bits = 0;
    for (int i = 0; i < context->count; i++)
        if (fields >> i & 1)
            bits |= (BuranKey)dfl_field_limit(&context->fields[i]) << context->fields[i].shift;
    return bits;
}

Token buran_token_for(const Send *send)
{
    return (Token){.node = send->node ? send->node->number : TOKEN_RESULT,
                   .masked = send->masked,
                   .entry = send->entry,
                   .type = send->value->type,
                   .context = send->context->number};
}

bool buran_literal_token(const Send *send, Token *token, GError **error)
{
    *token = buran_token_for(send);
    if (token->type == TYPE_REAL)
        token->datum.value.real = send->value->value.real;
    else
        token->datum.value.integer = send->value->value.integer;
    for (int i = 0; i < send->field_count; i++) {
        const Field *field = &send->context->fields[i];
        int64_t value = send->fields[i]->value.integer;
        if (!dfl_check_field(field, value, send->fields[i]->place, error))
            return false;
        token->datum.key |= (BuranKey)value << field->shift;
    }
    token->multiplicity = send->infinite       ? DFL_INFINITE
                          : send->multiplicity ? send->multiplicity->value.integer
                                               : 1;
    return !send->node || dfl_check_token(send->node, send->entry, send->masked,
                                          token->multiplicity, send->place, error);
}

char *buran_describe_token(const Node *node, const Token *token)
{
    GString *text = g_string_new(node->name);
    if (token->entry != ENTRY_FINALIZER)
        g_string_append_printf(text, ".%s", node->inputs[token->entry == ENTRY_SECOND]->name);
    for (int i = 0; i < node->context->count; i++) {
        bool masked = token->masked >> i & 1;
        g_string_append_printf(text, "%s%s%" PRId64 "%s", i ? ", " : " {", masked ? "[" : "",
                               buran_field(token->datum.key, &node->context->fields[i]),
                               masked ? "]" : "");
    }
    return g_string_free(g_string_append_c(text, '}'), false);
}
