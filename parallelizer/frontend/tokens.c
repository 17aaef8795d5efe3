// Sorts a file's raw tokens into directives and code.
#include "frontend/reader.h"
#include "ir/source.h"

#include <string.h>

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

size_t *find_skipped(Reader *reader, CXFile file)
{
    size_t length = 0;
    clang_getFileContents(reader->translation, file, &length);
    size_t *resumes = unit_allocate(reader->unit, (length + 1) * sizeof *resumes);
    CXSourceRangeList *list = clang_getSkippedRanges(reader->translation, file);
    for (unsigned i = 0; i < list->count; i++) {
        Token range = token_of(list->ranges[i]);
        for (size_t at = range.begin; at < range.end; at++)
            resumes[at] = range.end;
    }
    clang_disposeSourceRangeList(list);
    return resumes;
}

typedef struct {
    Reader *reader;
    Source *source;
    GHashTable *macro_ends; // by the offset where the use begins
} Uses;

// The name in an #include may come from a macro.
static void note_inclusion(Uses *uses, CXCursor cursor, size_t begin)
{
    size_t index = source_directive_index(uses->source, begin);
    if (index == uses->source->directives->len)
        return;
    Directive *directive = uses->source->directives->pdata[index];
    if (directive->words->len > 1 && !directive_word_is(directive, 1, "<"))
        directive->header = reader_string(uses->reader, clang_getCursorSpelling(cursor));
}

static enum CXChildVisitResult note_use(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, void *data)
{
    Uses *uses = data;
    if (!clang_isPreprocessing(cursor.kind) ||
        !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    Token use = token_of(clang_getCursorExtent(cursor));
    if (cursor.kind == CXCursor_MacroExpansion)
        g_hash_table_insert(uses->macro_ends, (void *)use.begin, (void *)use.end);
    else if (cursor.kind == CXCursor_InclusionDirective)
        note_inclusion(uses, cursor, use.begin);
    return CXChildVisit_Continue;
}

static void keep_tokens(Uses *uses, GArray *raw, const size_t *resumes)
{
    Source *source = uses->source;
    size_t reached = 0, length = uses->reader->unit->length;
    source->tokens = unit_allocate(uses->reader->unit, (raw->len + 1) * sizeof(Token));
    for (unsigned i = 0; i < raw->len; i++) {
        Token token = g_array_index(raw, Token, i);
        if (resumes[token.begin] || token.begin < reached)
            continue;
        size_t end = (size_t)g_hash_table_lookup(uses->macro_ends, (void *)token.begin);
        if (source_token_is(source, &token, "_Pragma") && i + 3 < raw->len)
            end = g_array_index(raw, Token, i + 3).end;
        reached = MAX(end, token.end);
        source->tokens[source->token_count++] = (Token){token.begin, reached, end > 0};
    }
    source->tokens[source->token_count] = (Token){length, length, false};
}

static void describe_directive(Reader *reader, Directive *directive, const size_t *resumes)
{
    Unit *unit = reader->unit;
    size_t next = next_line_start(unit->text, unit->length, directive->end);
    clang_getPresumedLocation(
        clang_getLocationForOffset(reader->translation, reader->main_file, next), NULL,
        &directive->line, NULL);
    directive->is_skipped = resumes[directive->begin] > 0;
    const char *name = directive->words->len > 1 ? directive->words->pdata[1] : "";
    if (directive_word_is(directive, 0, "include") && name[0] == '"')
        directive->header = unit_format(unit, "%.*s", (int)strlen(name) - 2, name + 1);
}

Source *read_source(Reader *reader)
{
    g_autoptr(GArray) raw = g_array_new(false, false, sizeof(Token));
    const size_t *resumes = find_skipped(reader, reader->main_file);
    Source *source = unit_allocate(reader->unit, sizeof *source);
    source->text = reader->unit->text;
    source->directives = read_directives(reader, reader->main_file, raw);
    FOR_EACH (Directive, directive, source->directives)
        describe_directive(reader, directive, resumes);
    g_autoptr(GHashTable) macro_ends = g_hash_table_new(NULL, NULL);
    Uses uses = {reader, source, macro_ends};
    clang_visitChildren(clang_getTranslationUnitCursor(reader->translation), note_use, &uses);
    keep_tokens(&uses, raw, resumes);
    return source;
}
