#include "frontend/frontend.h"
#include "frontend/reader.h"
#include "ir/source.h"

#include <string.h>

static enum CXChildVisitResult add_any(CXCursor child, CXCursor parent G_GNUC_UNUSED, void *data)
{
    g_array_append_val(data, child);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult add_code(CXCursor child, CXCursor parent, void *data)
{
    bool is_code = clang_isExpression(child.kind) || clang_isStatement(child.kind);
    return is_code ? add_any(child, parent, data) : CXChildVisit_Continue;
}

GArray *cursor_children(CXCursor cursor, bool all)
{
    GArray *children = g_array_new(false, false, sizeof(CXCursor));
    clang_visitChildren(cursor, all ? add_any : add_code, children);
    return children;
}

const char *reader_string(Reader *reader, CXString string)
{
    const char *text = clang_getCString(string);
    const char *copy = unit_format(reader->unit, "%s", text ? text : "");
    clang_disposeString(string);
    return copy;
}

static const char *file_name(Reader *reader, CXFile file)
{
    const char *name = g_hash_table_lookup(reader->file_names, file);
    if (!name) {
        name = reader_string(reader, clang_getFileName(file));
        g_hash_table_insert(reader->file_names, file, (void *)name);
    }
    return name;
}

// A range that ends in a macro's argument reports the start of the macro's use as its end.
static size_t end_offset(const Source *source, CXSourceLocation end, size_t expanded)
{
    const Token *token = source_token_at(source, expanded);
    bool is_inside = token->is_macro && token->begin <= expanded &&
                     (token->begin < expanded || !clang_Location_isFromMainFile(end));
    return is_inside ? token->end : expanded;
}

Place reader_place(Reader *reader, CXCursor cursor)
{
    CXSourceRange range = clang_getCursorExtent(cursor);
    CXFile first = NULL, last = NULL;
    unsigned begin = 0, end = 0;
    Place place = {0};
    clang_getExpansionLocation(clang_getRangeStart(range), &first, &place.line, &place.column,
                               &begin);
    clang_getExpansionLocation(clang_getRangeEnd(range), &last, NULL, NULL, &end);
    place.file = file_name(reader, first);
    place.in_main_file =
        clang_File_isEqual(first, reader->main_file) && clang_File_isEqual(last, first);
    if (place.in_main_file) {
        place.begin = begin;
        place.end = end_offset(reader->unit->source, clang_getRangeEnd(range), end);
    }
    return place;
}

const char *reader_first_token(Reader *reader, CXCursor cursor)
{
    CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(cursor));
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(reader->translation, clang_getRange(start, start), &tokens, &count);
    const char *text =
        count ? reader_string(reader, clang_getTokenSpelling(reader->translation, tokens[0])) : "";
    clang_disposeTokens(reader->translation, tokens, count);
    return text;
}

bool reader_has_attribute(Reader *reader, CXCursor declaration, const char *name)
{
    if (!clang_Cursor_hasAttrs(declaration))
        return false;
    g_autoptr(GArray) children = cursor_children(declaration, true);
    g_autofree char *underscored = g_strdup_printf("__%s__", name);
    for (unsigned i = 0; i < children->len; i++) {
        if (!clang_isAttribute(CHILD(children, i).kind))
            continue;
        const char *word = reader_first_token(reader, CHILD(children, i));
        // Of [[gnu::name]] only the scope shows, so it may be any attribute.
        if (g_str_equal(word, name) || g_str_equal(word, underscored) || g_str_equal(word, "gnu"))
            return true;
    }
    return false;
}

bool reader_descend(Reader *reader)
{
    if (++reader->depth <= FRONTEND_MAX_DEPTH)
        return true;
    reader->unit->obstacle =
        unit_format(reader->unit, "its code nests more than %d levels deep", FRONTEND_MAX_DEPTH);
    return false;
}
