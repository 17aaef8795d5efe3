#include "match/store.h"

G_STATIC_ASSERT(ROW_INFINITE == DFL_INFINITE);

// A row costs an allocation, which so many packets repay.
enum { ROW_MULTIPLICITY = 4 };
enum { CACHED_BUCKETS = 8192, CACHED_ROW_ITEMS = 32768 };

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

static void add_linked(Store *store, const Pattern *pattern, BuranKey key, const BuranDatum *datum,
                       int64_t multiplicity)
{
    Waiting *token = new_waiting(store);
    token->datum = *datum;
    token->key = key;
    token->multiplicity = multiplicity;
    token->link.twin = NULL;
    buran_index_link(pattern->own.items[0], &token->link);
    for (int i = 1; i < pattern->own.count; i++)
        add_twin(store, token, pattern->own.items[i]);
}

static bool suits_row(const Pattern *pattern, int64_t multiplicity)
{
    return pattern->grouped && multiplicity >= ROW_MULTIPLICITY && pattern->own.count == 1;
}

void buran_store_add(Store *store, const Pattern *pattern, BuranKey key, const BuranDatum *datum,
                     int64_t multiplicity)
{
    store->count++;
    store->infinite += multiplicity == DFL_INFINITE;
    store->peak = MAX(store->peak, store->count);
    store->outgrew_cache |=
        pattern->own.items[0]->used > CACHED_BUCKETS || store->infinite > CACHED_ROW_ITEMS;
    if (multiplicity == DFL_INFINITE || (suits_row(pattern, multiplicity) && pattern->probed.count))
        for (int i = 0; i < pattern->own.count; i++)
            buran_index_add_to_row(pattern->own.items[i], datum, multiplicity);
    else
        add_linked(store, pattern, key, datum, multiplicity);
}

static void recycle(Link **spares, Link *link)
{
    link->newer = *spares;
    *spares = link;
}

void buran_store_remove(Store *store, Link *link, Bucket *bucket)
{
    Waiting *token = link->token;
    store->count--;
    for (Link *each = &token->link; each; each = each->twin) {
        buran_index_unlink(each, each == link ? bucket : buran_index_find(each->index, token->key));
        recycle(each == &token->link ? &store->spare_tokens : &store->spare_links, each);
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
    const Pattern *pattern;
    Index *index; // the new one
} Filling;

static void move_link(Link *link, void *context)
{
    const Filling *filling = context;
    if (suits_row(filling->pattern, link->token->multiplicity)) {
        buran_index_add_to_row(filling->index, &link->token->datum, link->token->multiplicity);
        recycle(&filling->store->spare_tokens, link);
    } else
        buran_index_link(filling->index, link);
}

static void twin_link(Link *link, void *context)
{
    const Filling *filling = context;
    add_twin(filling->store, link->token, filling->index);
}

// A finite token that is to be in two indexes needs links, since both must see its multiplicity.
static void copy_or_link(const BuranDatum *datum, int64_t multiplicity, void *context)
{
    const Filling *filling = context;
    if (multiplicity == DFL_INFINITE)
        buran_index_add_to_row(filling->index, datum, multiplicity);
    else
        add_linked(filling->store, filling->pattern, datum->key, datum, multiplicity);
}

// Until it has an opposite, a pattern's one index is only a place to keep tokens, and gives way.
static void fill(Store *store, Pattern *pattern, Index *index)
{
    Filling filling = {store, pattern, index};
    Index *source = pattern->own.items[0];
    bool gives_way = pattern->probed.count == 0;
    buran_index_visit_rows(source, copy_or_link, &filling);
    buran_index_drop_finite(source);
    buran_index_visit(source, gives_way ? move_link : twin_link, &filling);
    if (gives_way)
        buran_index_free(pattern->own.items[--pattern->own.count]);
}

static Index *index_ignoring(Store *store, Pattern *pattern, BuranKey ignored)
{
    for (int i = 0; i < pattern->own.count; i++)
        if (pattern->own.items[i]->ignored == ignored)
            return pattern->own.items[i];
    Index *index = buran_index_new(ignored);
    if (pattern->own.count)
        fill(store, pattern, index);
    append(&pattern->own, index);
    return index;
}

Pattern *buran_store_add_pattern(Store *store, const Token *token)
{
    const Node *node = dfl_node(store->program, token->node);
    const Context *context = node->context;
    Pattern **patterns = store->nodes[token->node].patterns, *pattern = g_new0(Pattern, 1);
    pattern->masked = token->masked;
    pattern->grouped = node->grouped && token->entry <= ENTRY_SECOND;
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

static void visit_finite(const BuranDatum *datum, int64_t multiplicity, void *context)
{
    Tour *tour = context;
    tour->token.datum = *datum;
    tour->token.multiplicity = multiplicity;
    if (multiplicity != DFL_INFINITE)
        tour->visit(&tour->token, tour->context);
}

static void visit_link(Link *link, void *context)
{
    const Waiting *token = link->token;
    visit_finite(&(BuranDatum){token->key, token->datum.value}, token->multiplicity, context);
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
                buran_index_visit_rows(each->own.items[0], visit_finite, &tour);
            }
}
