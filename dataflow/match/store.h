// The associative memory of one core: ternary matching by exact hashing.
//
// Tokens of one node and entry that mask the same fields form a *pattern*. Two tokens match if they
// agree outside the union of their masks, which depends only on their patterns. So a pattern keeps
// its tokens in one index for each such union, and a new token finds all its partners with one
// lookup for each opposite pattern. A token that brings a new pattern builds the indexes it needs.
//
// Infinite tokens never leave, so each index has copies of them in its rows. A dgrouped token that
// will have several partners is in a row too, while its pattern has one index. The rest are linked.
#pragma once

#include "match/index.h"
#include "match/token.h"

typedef struct {
    Index **items;
    int count;
} IndexList;

typedef struct Pattern {
    struct Pattern *next;
    FieldSet masked;
    bool grouped;
    IndexList own;    // each holds all of its tokens
    IndexList probed; // one of each opposite pattern's
} Pattern;

typedef struct {
    Pattern *patterns[ENTRY_FINALIZER + 1];
} NodeStore;

typedef struct {
    const Program *program;
    NodeStore *nodes;
    Arena arena; // of waiting tokens and links
    Link *spare_tokens, *spare_links;
    long count, peak, infinite; // of tokens
    bool outgrew_cache;         // it has, at some time
} Store;

void buran_store_init(Store *store, const Program *program);
void buran_store_clear(Store *store);

Pattern *buran_store_add_pattern(Store *store, const Token *token);

// NULL if the token is the first of its pattern.
static inline Pattern *buran_store_pattern(const Store *store, const Token *token)
{
    Pattern *pattern = store->nodes[token->node].patterns[token->entry];
    while (pattern && pattern->masked != token->masked)
        pattern = pattern->next;
    return pattern;
}

// `key` is what it matches by. Only a finalizer's datum may have another.
void buran_store_add(Store *store, const Pattern *pattern, BuranKey key, const BuranDatum *datum,
                     int64_t multiplicity);
// As buran_index_prefetch, for what the token will need.
G_ALWAYS_INLINE static inline void buran_store_prefetch(const Store *store, const Token *token,
                                                        int depth)
{
    const Pattern *pattern = buran_store_pattern(store, token);
    if (pattern && depth == 0)
        buran_index_prefetch(pattern->own.items[0], token->datum.key, depth);
    if (pattern && pattern->probed.count)
        buran_index_prefetch(pattern->probed.items[0], token->datum.key, depth);
}

// Removes the token that was found at `link`, in `bucket`.
void buran_store_remove(Store *store, Link *link, Bucket *bucket);

typedef void TokenVisitor(const Token *token, void *context);
// Visits the tokens of finite multiplicity.
void buran_store_visit(const Store *store, TokenVisitor *visit, void *context);
