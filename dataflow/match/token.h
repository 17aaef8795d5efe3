// A token as it travels.
#pragma once

#include "code/abi.h"
#include "language/rules.h"

// In place of a node's number: a token for the host, and the news that the run has failed.
enum { TOKEN_RESULT = UINT16_MAX - 1, TOKEN_STOP };

typedef struct {
    BuranDatum datum;
    int64_t multiplicity; // for an addend, how many addends it is the sum of
    uint16_t node;
    uint16_t masked;  // a FieldSet
    uint8_t entry;    // an Entry
    uint8_t type;     // of the value
    uint16_t context; // the number of its type
} Token;

static inline int64_t buran_field(BuranKey key, const Field *field)
{
    return (int64_t)((uint64_t)(key >> field->shift) & dfl_field_limit(field));
}

// The bits of a key that hold the fields.
BuranKey buran_field_bits(const Context *context, FieldSet fields);
// All but the datum and the multiplicity.
Token buran_token_for(const Send *send);
// For a send of constants. Checks the token.
bool buran_literal_token(const Send *send, Token *token, GError **error);
// Such as "Multiply.signal {1, [0], 2}", for g_free.
char *buran_describe_token(const Node *node, const Token *token);

// Tokens with no priority, or which mask it, have this one, and are admitted first.
enum { NO_PRIORITY = -1 };

static inline int64_t buran_priority(const Program *program, const Token *token)
{
    if (token->node >= TOKEN_RESULT)
        return NO_PRIORITY;
    const Node *node = dfl_node(program, token->node);
    if (node->priority == DFL_NO_FIELD || token->masked >> node->priority & 1)
        return NO_PRIORITY;
    return buran_field(token->datum.key, &node->context->fields[node->priority]);
}
