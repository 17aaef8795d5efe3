#include "machine/leftovers.h"

#include <inttypes.h>

static long shown(const Leftovers *leftovers)
{
    return MIN(leftovers->count, LEFTOVERS_SHOWN);
}

static bool is_before(const Token *a, const Token *b)
{
    if (a->node != b->node)
        return a->node < b->node;
    return a->datum.key != b->datum.key ? a->datum.key < b->datum.key : a->entry < b->entry;
}

static void add(const Token *token, void *context)
{
    Leftovers *leftovers = context;
    long at = shown(leftovers);
    for (; at && is_before(token, &leftovers->first[at - 1]); at--)
        if (at < LEFTOVERS_SHOWN)
            leftovers->first[at] = leftovers->first[at - 1];
    if (at < LEFTOVERS_SHOWN)
        leftovers->first[at] = *token;
    leftovers->count++;
}

void buran_leftovers_collect(Leftovers *leftovers, const Store *store)
{
    buran_store_visit(store, add, leftovers);
}

void buran_leftovers_merge(void *leftovers, const void *others, void *unused)
{
    (void)unused;
    const Leftovers *more = others;
    for (long i = 0; i < shown(more); i++)
        add(&more->first[i], leftovers);
    ((Leftovers *)leftovers)->count += more->count - shown(more);
}

static void describe(GString *report, const Node *node, const Token *token)
{
    g_autofree char *name = buran_describe_token(node, token);
    int64_t count = token->multiplicity;
    const char *plural = count == 1 ? "" : "s";
    g_string_append_printf(report, "\n  %s: ", name);
    if (token->entry == ENTRY_ADDEND)
        g_string_append_printf(report, "%" PRId64 " addend%s with no finalizer", count, plural);
    else if (token->entry == ENTRY_FINALIZER)
        g_string_append_printf(report, "a finalizer that lacks %" PRId64 " addend%s", count,
                               plural);
    else
        g_string_append_printf(report, "multiplicity %" PRId64 " left", count);
}

char *buran_leftovers_report(const Leftovers *leftovers, const Program *program)
{
    if (!leftovers->count)
        return NULL;
    GString *report = g_string_new(NULL);
    g_string_printf(report, "%ld token%s left unmatched:", leftovers->count,
                    leftovers->count == 1 ? " was" : "s were");
    for (long i = 0; i < shown(leftovers); i++)
        describe(report, dfl_node(program, leftovers->first[i].node), &leftovers->first[i]);
    if (leftovers->count > shown(leftovers))
        g_string_append_printf(report, "\n  and %ld more", leftovers->count - shown(leftovers));
    return g_string_free(report, false);
}
