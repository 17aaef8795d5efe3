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
