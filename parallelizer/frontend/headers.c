// A for cursor omits its absent parts, and its semicolons may lie in macros. The function as clang
// prints it has no macros, so the headers there, taken in order, tell which parts are present.
#include "frontend/reader.h"

#include <string.h>

// The next character that is not inside the literal that may start here.
static const char *advance(const char *at)
{
    char quote = *at++;
    if (quote != '"' && quote != '\'')
        return at;
    while (*at && *at != quote)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

// `at` follows the opening parenthesis.
static unsigned parts_of_header(const char *at)
{
    unsigned parts = 0, part = HEADER_START;
    for (int depth = 0; *at && (depth > 0 || *at != ')'); at = advance(at)) {
        depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
        if (*at == ';' && depth == 0)
            part <<= 1;
        else if (*at != ' ')
            parts |= part;
    }
    return parts;
}

static GArray *printed_headers(CXCursor function)
{
    GArray *headers = g_array_new(false, false, sizeof(unsigned));
    CXString printed = clang_getCursorPrettyPrinted(function, NULL);
    for (const char *at = clang_getCString(printed); *at; at = advance(at))
        if (g_ascii_isspace(*at) && strncmp(at + 1, "for (", strlen("for (")) == 0) {
            unsigned parts = parts_of_header(at + strlen(" for ("));
            g_array_append_val(headers, parts);
        }
    clang_disposeString(printed);
    return headers;
}

static void *key_of(CXCursor loop)
{
    return GUINT_TO_POINTER(clang_getCursorLocation(loop).int_data);
}

// Numbers the loops from 1.
static enum CXChildVisitResult number(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, void *data)
{
    if (cursor.kind == CXCursor_ForStmt && !g_hash_table_contains(data, key_of(cursor)))
        g_hash_table_insert(data, key_of(cursor), GUINT_TO_POINTER(g_hash_table_size(data) + 1));
    return CXChildVisit_Recurse;
}

static GHashTable *find_headers(CXCursor function)
{
    GHashTable *loops = g_hash_table_new(NULL, NULL);
    clang_visitChildren(function, number, loops);
    g_autoptr(GArray) headers = printed_headers(function);
    if (headers->len != g_hash_table_size(loops))
        g_hash_table_remove_all(loops);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, loops);
    for (void *index; g_hash_table_iter_next(&iterator, NULL, &index);) {
        unsigned parts = g_array_index(headers, unsigned, GPOINTER_TO_UINT(index) - 1);
        g_hash_table_iter_replace(&iterator, GUINT_TO_POINTER(parts));
    }
    return loops;
}

unsigned read_header_parts(Reader *reader, CXCursor loop)
{
    if (!reader->headers)
        reader->headers = find_headers(reader->function);
    return GPOINTER_TO_UINT(g_hash_table_lookup(reader->headers, key_of(loop)));
}
