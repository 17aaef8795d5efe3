// Sorts a file's raw tokens into directives and code.
#include "frontend/reader.h"
#include "ir/source.h"

static size_t offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static Token token_of(CXSourceRange range)
{
    return (Token){.begin = offset_of(clang_getRangeStart(range)),
                   .end = offset_of(clang_getRangeEnd(range))};
}

// Whether the white space between two tokens ends a logical line.
static bool breaks_line(const char *text, size_t begin, size_t end)
{
    bool is_spliced = false;
    for (size_t at = begin; at < end; at++) {
        bool is_break = text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n');
        if (is_break && !is_spliced)
            return true;
        is_spliced = text[at] == '\\' || (is_spliced && !is_break);
    }
    return false;
}

static Directive *start_directive(Reader *reader, GPtrArray *directives, Token hash)
{
    Directive *directive = unit_allocate(reader->unit, sizeof *directive);
    *directive =
        (Directive){.begin = hash.begin, .end = hash.end, .words = unit_list(reader->unit)};
    g_ptr_array_add(directives, directive);
    return directive;
}

static void add_word(Reader *reader, Directive *directive, CXToken raw, Token token)
{
    CXString spelling = clang_getTokenSpelling(reader->translation, raw);
    g_ptr_array_add(directive->words, (void *)reader_string(reader, spelling));
    directive->end = token.end;
}

static CXSourceRange whole_file(Reader *reader, CXFile file, size_t length)
{
    return clang_getRange(clang_getLocationForOffset(reader->translation, file, 0),
                          clang_getLocationForOffset(reader->translation, file, length));
}

GPtrArray *read_directives(Reader *reader, CXFile file, GArray *tokens)
{
    size_t length = 0, previous = 0;
    const char *text = clang_getFileContents(reader->translation, file, &length);
    CXToken *raw = NULL;
    unsigned count = 0;
    clang_tokenize(reader->translation, whole_file(reader, file, length), &raw, &count);
    GPtrArray *directives = unit_list(reader->unit);
    Directive *open = NULL;
    bool starts_line = true;
    for (unsigned i = 0; i < count; i++) {
        Token token = token_of(clang_getTokenExtent(reader->translation, raw[i]));
        starts_line |= breaks_line(text, previous, token.begin);
        previous = token.end;
        if (clang_getTokenKind(raw[i]) == CXToken_Comment)
            continue;
        if (starts_line)
            open = text[token.begin] == '#' ? start_directive(reader, directives, token) : NULL;
        else if (open)
            add_word(reader, open, raw[i], token);
        if (!open && tokens)
            g_array_append_val(tokens, token);
        starts_line = false;
    }
    clang_disposeTokens(reader->translation, raw, count);
    return directives;
}

// One flag for each byte of the main file: whether a conditional left it out.
static bool *find_skipped(Reader *reader)
{
    bool *is_skipped = g_new0(bool, reader->unit->length + 1);
    CXSourceRangeList *list = clang_getSkippedRanges(reader->translation, reader->main_file);
    for (unsigned i = 0; i < list->count; i++) {
        Token range = token_of(list->ranges[i]);
        for (size_t at = range.begin; at < range.end; at++)
            is_skipped[at] = true;
    }
    clang_disposeSourceRangeList(list);
    return is_skipped;
}

static enum CXChildVisitResult note_macro(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          void *data)
{
    if (cursor.kind == CXCursor_MacroExpansion &&
        clang_Location_isFromMainFile(clang_getCursorLocation(cursor))) {
        Token use = token_of(clang_getCursorExtent(cursor));
        g_hash_table_insert(data, GSIZE_TO_POINTER(use.begin), GSIZE_TO_POINTER(use.end));
    }
    return CXChildVisit_Continue;
}

static void keep_tokens(Reader *reader, Source *source, GArray *raw, const bool *is_skipped)
{
    g_autoptr(GHashTable) macro_ends = g_hash_table_new(NULL, NULL);
    clang_visitChildren(clang_getTranslationUnitCursor(reader->translation), note_macro,
                        macro_ends);
    source->tokens = unit_allocate(reader->unit, (raw->len + 1) * sizeof(Token));
    size_t reached = 0;
    for (unsigned i = 0; i < raw->len; i++) {
        Token token = g_array_index(raw, Token, i);
        if (is_skipped[token.begin] || token.begin < reached)
            continue;
        size_t end = GPOINTER_TO_SIZE(g_hash_table_lookup(macro_ends, (void *)token.begin));
        reached = MAX(end, token.end);
        source->tokens[source->token_count++] = (Token){token.begin, reached, end > 0};
    }
    source->tokens[source->token_count] =
        (Token){reader->unit->length, reader->unit->length, false};
}

static void find_next_line(Reader *reader, Directive *directive)
{
    const Unit *unit = reader->unit;
    size_t at = directive->end;
    while (at < unit->length && unit->text[at++] != '\n')
        ;
    CXString file;
    clang_getPresumedLocation(
        clang_getLocationForOffset(reader->translation, reader->main_file, at), &file,
        &directive->next_line, NULL);
    directive->file = reader_string(reader, file);
}

Source *read_source(Reader *reader)
{
    Source *source = unit_allocate(reader->unit, sizeof *source);
    *source = (Source){.text = reader->unit->text, .directives = unit_list(reader->unit)};
    g_autoptr(GArray) raw = g_array_new(false, false, sizeof(Token));
    g_autofree bool *is_skipped = find_skipped(reader);
    GPtrArray *directives = read_directives(reader, reader->main_file, raw);
    FOR_EACH (Directive, directive, directives) {
        if (is_skipped[directive->begin])
            continue;
        find_next_line(reader, directive);
        g_ptr_array_add(source->directives, directive);
    }
    keep_tokens(reader, source, raw, is_skipped);
    return source;
}
