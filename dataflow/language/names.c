#include "language/names.h"

static guint hash_any_case(gconstpointer name)
{
    guint hash = 0;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (guchar)g_ascii_tolower(*letter);
    return hash;
}

static gboolean equal_any_case(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

bool dfl_names_add(Names *names, const char *name, void *meaning)
{
    if (!names->exact) {
        names->exact = g_hash_table_new(g_str_hash, g_str_equal);
        names->any_case = g_hash_table_new(hash_any_case, equal_any_case);
    }
    bool ambiguous = g_hash_table_contains(names->any_case, name);
    g_hash_table_insert(names->any_case, (char *)name, ambiguous ? NULL : meaning);
    return g_hash_table_insert(names->exact, (char *)name, meaning);
}

void *dfl_names_find(const Names *names, const char *name)
{
    void *meaning = NULL;
    for (const Names *scope = names; scope; scope = scope->outer)
        if (scope->exact && g_hash_table_lookup_extended(scope->exact, name, NULL, &meaning))
            return meaning;
    for (const Names *scope = names; scope; scope = scope->outer)
        if (scope->exact && g_hash_table_lookup_extended(scope->any_case, name, NULL, &meaning))
            return meaning;
    return NULL;
}

void dfl_names_clear(Names *names)
{
    g_clear_pointer(&names->exact, g_hash_table_unref);
    g_clear_pointer(&names->any_case, g_hash_table_unref);
}
