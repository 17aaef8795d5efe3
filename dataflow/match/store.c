#include "match/store.h"

void buran_store_init(Store *store, const Program *program)
{
    *store = (Store){.program = program, .nodes = g_new0(NodeStore, program->nodes->len)};
}

static void free_patterns(Pattern *pattern)
{
    for (Pattern *next; pattern; pattern = next) {
        next = pattern->next;
        for (int i = 0; i < pattern->own.count; i++)
            buran_index_free(pattern->own.items[i]);
        g_free((void *)pattern->own.items);
        g_free((void *)pattern->probed.items);
        g_free(pattern);
    }
}

void buran_store_clear(Store *store)
{
    for (guint node = 0; node < store->program->nodes->len; node++)
        for (Entry entry = 0; entry <= ENTRY_FINALIZER; entry++)
            free_patterns(store->nodes[node].patterns[entry]);
    g_free(store->nodes);
    buran_arena_free(&store->arena);
}

// ---- Tokens ----

// Spare tokens are chained by the links inside them.
static Waiting *new_waiting(Store *store)
{
    Link *spare = store->spare_tokens;
    if (spare) {
        store->spare_tokens = spare->newer;
        return spare->token;
    }
    Waiting *token = ARENA_NEW(&store->arena, Waiting);
    token->link.token = token;
    store->peak_waiting++;
    return token;
}

static void add_twin(Store *store, Waiting *token, Index *index)
{
    Link *link = store->spare_links;
    if (link)
        store->spare_links = link->newer;
    else
        link = ARENA_NEW(&store->arena, Link);
    link->token = token;
    link->twin = token->link.twin;
    token->link.twin = link;
    buran_index_link(index, link);
}

void buran_store_add(Store *store, const Pattern *pattern, BuranKey key, const BuranDatum *datum,
                     int64_t multiplicity)
{
    store->count++;
    store->peak = MAX(store->peak, store->count);
    if (multiplicity == DFL_INFINITE) {
        for (int i = 0; i < pattern->own.count; i++)
            buran_index_stand(pattern->own.items[i], datum);
        return;
    }
    Waiting *token = new_waiting(store);
    token->datum = *datum;
    token->key = key;
    token->multiplicity = multiplicity;
    token->link.twin = NULL;
    buran_index_link(pattern->own.items[0], &token->link);
    for (int i = 1; i < pattern->own.count; i++)
        add_twin(store, token, pattern->own.items[i]);
}

void buran_store_prefetch(const Store *store, const Token *token)
{
    const Pattern *pattern = buran_store_pattern(store, token);
    if (!pattern)
        return;
    __builtin_prefetch(buran_index_home(pattern->own.items[0], token->datum.key));
    if (pattern->probed.count)
        __builtin_prefetch(buran_index_home(pattern->probed.items[0], token->datum.key));
}

void buran_store_remove(Store *store, Link *link, Bucket *bucket)
{
    Waiting *token = link->token;
    store->count--;
    for (Link *each = &token->link; each; each = each->twin) {
        buran_index_unlink(each, each == link ? bucket : buran_index_find(each->index, token->key));
        Link **spares = each == &token->link ? &store->spare_tokens : &store->spare_links;
        each->newer = *spares;
        *spares = each;
    }
}

// ---- Patterns ----

static void append(IndexList *list, Index *index)
{
    list->items = (Index **)g_realloc_n((void *)list->items, list->count + 1, sizeof(Index *));
    list->items[list->count++] = index;
}

typedef struct {
    Store *store;
    Index *index;
    bool moves;
} Filling;

static void fill(Link *link, void *context)
{
    const Filling *filling = context;
    if (filling->moves)
        buran_index_link(filling->index, link);
    else
        add_twin(filling->store, link->token, filling->index);
}

// Until it has an opposite, a pattern's one index is only a place to keep tokens, and gives way.
static Index *index_ignoring(Store *store, Pattern *pattern, BuranKey ignored)
{
    for (int i = 0; i < pattern->own.count; i++)
        if (pattern->own.items[i]->ignored == ignored)
            return pattern->own.items[i];
    Filling filling = {store, buran_index_new(ignored), .moves = pattern->probed.count == 0};
    if (pattern->own.count) {
        buran_index_visit(pattern->own.items[0], fill, &filling);
        buran_index_copy_standing(filling.index, pattern->own.items[0]);
        if (filling.moves)
            buran_index_free(pattern->own.items[--pattern->own.count]);
    }
    append(&pattern->own, filling.index);
    return filling.index;
}

Pattern *buran_store_add_pattern(Store *store, const Token *token)
{
    const Context *context = dfl_node(store->program, token->node)->context;
    Pattern **patterns = store->nodes[token->node].patterns, *pattern = g_new0(Pattern, 1);
    pattern->masked = token->masked;
    for (Pattern *other = patterns[token->entry ^ 1]; other; other = other->next) {
        BuranKey ignored = buran_field_bits(context, pattern->masked | other->masked);
        Index *ours = index_ignoring(store, pattern, ignored);
        Index *theirs = index_ignoring(store, other, ignored);
        append(&pattern->probed, theirs);
        append(&other->probed, ours);
    }
    if (!pattern->own.count)
        index_ignoring(store, pattern, buran_field_bits(context, pattern->masked));
    pattern->next = patterns[token->entry];
    return patterns[token->entry] = pattern;
}

// ---- Visits ----

typedef struct {
    Token token;
    TokenVisitor *visit;
    void *context;
} Tour;

static void visit_link(Link *link, void *context)
{
    Tour *tour = context;
    tour->token.datum = (BuranDatum){link->token->key, link->token->datum.value};
    tour->token.multiplicity = link->token->multiplicity;
    tour->visit(&tour->token, tour->context);
}

void buran_store_visit(const Store *store, TokenVisitor *visit, void *context)
{
    for (guint node = 0; node < store->program->nodes->len; node++)
        for (Entry entry = 0; entry <= ENTRY_FINALIZER; entry++)
            for (const Pattern *each = store->nodes[node].patterns[entry]; each;
                 each = each->next) {
                Tour tour = {
                    {.node = node, .entry = entry, .masked = each->masked}, visit, context};
                buran_index_visit(each->own.items[0], visit_link, &tour);
            }
}
