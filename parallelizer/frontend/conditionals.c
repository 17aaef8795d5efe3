// Finds what the conditionals in the user's files rest on. The output is compiled later, perhaps
// with other flags and most likely by another compiler, and must notice if it then reads other
// code.
#include "frontend/reader.h"
#include "ir/source.h"

#include <string.h>

typedef struct {
    GPtrArray *definitions; // CXCursor
    bool is_predefined;     // by the compiler
    bool is_flag;
    bool is_in_file;
    bool is_users;
    bool is_noted, is_followed;
} Macro;

typedef struct {
    Reader *reader;
    Source *source;
    GHashTable *macros; // name -> Macro
} Survey;

static Macro *macro_named(Survey *survey, const char *name)
{
    Macro *macro = g_hash_table_lookup(survey->macros, name);
    if (!macro) {
        macro = unit_allocate(survey->reader->unit, sizeof *macro);
        macro->definitions = unit_list(survey->reader->unit);
        g_hash_table_insert(survey->macros, (void *)name, macro);
    }
    return macro;
}

// The tokens of a definition, its name first.
static GPtrArray *words_of(Reader *reader, const CXCursor *definition)
{
    GPtrArray *words = unit_list(reader->unit);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(reader->translation, clang_getCursorExtent(*definition), &tokens, &count);
    for (unsigned i = 0; i < count; i++) {
        CXString spelling = clang_getTokenSpelling(reader->translation, tokens[i]);
        g_ptr_array_add(words, (void *)reader_string(reader, spelling));
    }
    clang_disposeTokens(reader->translation, tokens, count);
    return words;
}

static enum CXChildVisitResult note_definition(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                               void *data)
{
    Survey *survey = data;
    if (cursor.kind != CXCursor_MacroDefinition)
        return CXChildVisit_Continue;
    const char *name = reader_string(survey->reader, clang_getCursorSpelling(cursor));
    Macro *macro = macro_named(survey, name);
    CXCursor *copy = unit_allocate(survey->reader->unit, sizeof cursor);
    *copy = cursor;
    g_ptr_array_add(macro->definitions, copy);
    CXSourceLocation location = clang_getCursorLocation(cursor);
    CXFile file = NULL;
    clang_getFileLocation(location, &file, NULL, NULL, NULL);
    // The compiler's own definitions count as a system header; those of flags do not.
    bool is_system = clang_Location_isInSystemHeader(location);
    if (!is_system && !macro->is_users)
        g_ptr_array_add(survey->source->macros, (void *)name);
    survey->source->uses_counter |=
        !is_system && g_ptr_array_find_with_equal_func(words_of(survey->reader, &cursor),
                                                       "__COUNTER__", g_str_equal, NULL);
    macro->is_users |= !is_system;
    macro->is_in_file |= file != NULL;
    macro->is_predefined |= !file && is_system;
    macro->is_flag |= !file && !is_system;
    return CXChildVisit_Continue;
}

static bool is_name(const char *word)
{
    static const char *const exempt[] = {"defined",     "__cplusplus",       "__LINE__",
                                         "__COUNTER__", "__INCLUDE_LEVEL__", NULL};
    return (g_ascii_isalpha(*word) || *word == '_') && !strpbrk(word, "'\"") &&
           !g_strv_contains(exempt, word);
}

// Whether it is for the compiler to say if the name is defined.
static bool is_compilers(const char *name, const Macro *macro)
{
    if (macro->is_flag)
        return false;
    bool is_reserved = g_str_has_prefix(name, "__") || g_str_equal(name, "_OPENMP") ||
                       g_str_equal(name, "_REENTRANT");
    bool guards_header = macro->is_in_file &&
                         (!macro->is_users || g_regex_match_simple("_H_*$|INCLUDED", name, 0, 0));
    return macro->is_predefined || (is_reserved && !guards_header);
}

// What one compiler's headers define for their own use, another may have built in.
static bool is_internal(const char *name, const Macro *macro)
{
    return g_str_has_prefix(name, "__") && macro->is_in_file && !macro->is_users;
}

static void assume(Survey *survey, const char *condition)
{
    if (!g_ptr_array_find_with_equal_func(survey->source->assumptions, condition, g_str_equal,
                                          NULL))
        g_ptr_array_add(survey->source->assumptions, (void *)condition);
}

// A condition under which one of the compiler's names means what it does now.
static const char *state_of(Survey *survey, const char *name, const Macro *macro, bool needs_value)
{
    Unit *unit = survey->reader->unit;
    if (g_str_has_prefix(name, "__has_"))
        return "defined __clang__";
    if (!macro->is_predefined)
        return unit_format(unit, "!defined %s", name);
    GPtrArray *words = words_of(survey->reader, macro->definitions->pdata[0]);
    const char *value = words->len == 2 ? words->pdata[1] : "";
    bool is_integer = g_ascii_isdigit(*value) && !strchr(value, '.');
    return needs_value && is_integer ? unit_format(unit, "%s == %s", name, value)
                                     : unit_format(unit, "defined %s", name);
}

static bool is_only_tested(const GPtrArray *words, unsigned index)
{
    static const char *const tests[] = {"defined", "ifdef", "ifndef", "elifdef", "elifndef", NULL};
    unsigned before = index - 1 - (index > 1 && g_str_equal(words->pdata[index - 1], "("));
    return g_strv_contains(tests, words->pdata[before]);
}

// Notes the state of each name after the first word, and of those that their values mention.
static void note_names(Survey *survey, const GPtrArray *words, bool notes_compilers)
{
    for (unsigned i = 1; i < words->len; i++) {
        const char *name = words->pdata[i];
        if (!is_name(name))
            continue;
        Macro *macro = macro_named(survey, name);
        bool needs_value = !is_only_tested(words, i);
        if (is_compilers(name, macro)) {
            if (notes_compilers)
                assume(survey, state_of(survey, name, macro, needs_value));
        } else if (!macro->is_flag && !macro->is_noted && !is_internal(name, macro)) {
            macro->is_noted = true;
            g_ptr_array_add(survey->source->unset, (void *)name);
        }
        if (!needs_value || macro->is_followed || macro->is_predefined)
            continue;
        macro->is_followed = true;
        FOR_EACH (CXCursor, definition, macro->definitions)
            note_names(survey, words_of(survey->reader, definition), true);
    }
}

// Whether the condition asks about the compiler, and means the same at the top of the file.
static bool asks_compiler(Survey *survey, const GPtrArray *words)
{
    bool asks = false;
    for (unsigned i = 1; i < words->len; i++) {
        const char *word = words->pdata[i];
        const Macro *macro = macro_named(survey, word);
        if (macro->is_in_file || *word == '"')
            return false;
        asks |= is_name(word) && is_compilers(word, macro);
    }
    return asks;
}

static const char *condition_of(Unit *unit, const Directive *directive, const char *text)
{
    const char *keyword = directive->words->pdata[0];
    if (g_str_has_suffix(keyword, "def"))
        return unit_format(unit, "%sdefined %s", g_str_has_suffix(keyword, "ndef") ? "!" : "",
                           (char *)directive->words->pdata[1]);
    const char *begin = strstr(text + directive->begin, keyword) + strlen(keyword);
    begin += strspn(begin, " \t");
    return unit_format(unit, "%.*s", (int)(text + directive->end - begin), begin);
}

static void note_condition(Survey *survey, const Directive *directive, const char *text, bool holds)
{
    Unit *unit = survey->reader->unit;
    bool is_repeated = asks_compiler(survey, directive->words);
    if (is_repeated)
        assume(survey,
               unit_format(unit, holds ? "%s" : "!(%s)", condition_of(unit, directive, text)));
    note_names(survey, directive->words, !is_repeated);
}

static void survey_file(Survey *survey, CXFile file)
{
    size_t length = 0;
    const char *text = clang_getFileContents(survey->reader->translation, file, &length);
    const size_t *resumes = find_skipped(survey->reader, file);
    GPtrArray *directives = read_directives(survey->reader, file, NULL);
    // For each open conditional, whether its later branches go untested.
    g_autoptr(GString) is_decided = g_string_new("");
    FOR_EACH (Directive, directive, directives) {
        const char *keyword = directive->words->len ? directive->words->pdata[0] : "";
        size_t resume = resumes[directive->begin];
        survey->source->has_openmp |=
            !resume && g_str_equal(keyword, "pragma") && directive_word_is(directive, 1, "omp");
        if (g_str_equal(keyword, "endif") && is_decided->len)
            g_string_truncate(is_decided, is_decided->len - 1);
        if (g_str_has_prefix(keyword, "if"))
            g_string_append_c(is_decided, (char)(resume && directive->begin &&
                                                 resumes[directive->begin - 1] == resume));
        else if (!g_str_has_prefix(keyword, "elif"))
            continue;
        if (!is_decided->len || is_decided->str[is_decided->len - 1] || directive->words->len < 2)
            continue;
        bool holds = resume <= next_line_start(text, length, directive->end);
        is_decided->str[is_decided->len - 1] = (char)holds;
        note_condition(survey, directive, text, holds);
    }
}

static void note_file(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED, unsigned depth,
                      void *data)
{
    Survey *survey = data;
    Reader *reader = survey->reader;
    if (depth > 0 && clang_File_isEqual(file, reader->main_file))
        reader->unit->obstacle = "it includes itself";
    if (!clang_Location_isInSystemHeader(clang_getLocationForOffset(reader->translation, file, 0)))
        survey_file(survey, file);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void read_conditionals(Reader *reader)
{
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    Survey survey = {reader, reader->unit->source, macros};
    survey.source->macros = unit_list(reader->unit);
    survey.source->uses_counter = strstr(reader->unit->text, "__COUNTER__");
    survey.source->unset = unit_list(reader->unit);
    survey.source->assumptions = unit_list(reader->unit);
    clang_visitChildren(clang_getTranslationUnitCursor(reader->translation), note_definition,
                        &survey);
    g_ptr_array_sort(survey.source->macros, compare_names);
    clang_getInclusions(reader->translation, note_file, &survey);
}
