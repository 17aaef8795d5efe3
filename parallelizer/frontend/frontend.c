#include "frontend/frontend.h"

#include "frontend/reader.h"

#include <string.h>

G_DEFINE_QUARK(bpar_frontend_error, frontend_error)

// clang rejects by default some old C that gcc accepts with a warning; -w lets it through.
static const char *const fixed_flags[] = {
    "-xc",
    "-resource-dir",
    BPAR_CLANG_RESOURCES,
    "-fbracket-depth=1024",
    "-w",
    "-Wno-implicit-function-declaration",
    "-Wno-implicit-int",
    "-Wno-int-conversion",
    "-Wno-incompatible-function-pointer-types",
    "-Wno-return-type",
    "-Wno-return-mismatch",
};

static CXTranslationUnit parse(CXIndex index, const Unit *unit, const char *const *flags)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_flags); i++)
        g_ptr_array_add(arguments, (void *)fixed_flags[i]);
    // OpenMP's statements have no trees here, so only its macro is wanted.
    for (; *flags; flags++)
        g_ptr_array_add(arguments,
                        g_str_equal(*flags, "-fopenmp") ? "-D_OPENMP=201511" : (void *)*flags);
    struct CXUnsavedFile text = {unit->path, unit->text, unit->length};
    // libclang would otherwise parse on a thread of its own, with a small stack.
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
    return clang_parseTranslationUnit(index, unit->path, (const char *const *)arguments->pdata,
                                      (int)arguments->len, &text, 1,
                                      CXTranslationUnit_DetailedPreprocessingRecord);
}

static void append_diagnostic(GString *text, CXDiagnostic diagnostic)
{
    CXString line = clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation |
                                                           CXDiagnostic_DisplayColumn);
    g_string_append_printf(text, "%s%s", text->len ? "\n" : "", clang_getCString(line));
    clang_disposeString(line);
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++)
        append_diagnostic(text, clang_getDiagnosticInSet(notes, i));
}

static bool is_valid(CXTranslationUnit translation, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    if (!translation)
        g_string_printf(text, "%s: error: libclang cannot parse it with these flags", path);
    for (unsigned i = 0; translation && i < clang_getNumDiagnostics(translation); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(translation, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            append_diagnostic(text, diagnostic);
        clang_disposeDiagnostic(diagnostic);
    }
    if (text->len)
        g_set_error_literal(error, FRONTEND_ERROR, FRONTEND_ERROR_INVALID, text->str);
    return text->len == 0;
}

static unsigned hash_cursor(const void *cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean cursors_equal(const void *left, const void *right)
{
    return clang_equalCursors(*(const CXCursor *)left, *(const CXCursor *)right) != 0;
}

static void convert(Unit *unit, CXTranslationUnit translation, bool has_code)
{
    g_autoptr(GHashTable) entities =
        g_hash_table_new_full(hash_cursor, cursors_equal, g_free, NULL);
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) file_names = g_hash_table_new(NULL, NULL);
    Reader reader = {.unit = unit,
                     .translation = translation,
                     .main_file = clang_getFile(translation, unit->path),
                     .entities = entities,
                     .types = types,
                     .file_names = file_names};
    unit->source = read_source(&reader);
    read_conditionals(&reader);
    if (has_code)
        read_top_level(&reader);
    mark_usage(unit);
    FOR_EACH (Function, function, unit->obstacle ? NULL : unit->functions)
        if (function->body)
            settle_extents(unit->source, function->body);
}

static void note_flag(Unit *unit, const char *flag)
{
    static const char *const old[] = {"-ansi",
                                      "-std=c89",
                                      "-std=c90",
                                      "-std=gnu89",
                                      "-std=gnu90",
                                      "-std=iso9899:1990",
                                      "-std=iso9899:199409",
                                      NULL};
    static const char *const loose[] = {"-ffast-math", "-Ofast", "-fassociative-math",
                                        "-funsafe-math-optimizations", NULL};
    static const char *const strict[] = {"-fno-fast-math", "-fno-associative-math",
                                         "-fno-unsafe-math-optimizations", NULL};
    if (g_str_has_prefix(flag, "-std=") || g_str_equal(flag, "-ansi"))
        unit->is_c89 = g_strv_contains(old, flag);
    if (g_strv_contains(loose, flag) || g_strv_contains(strict, flag))
        unit->may_reassociate = g_strv_contains(loose, flag);
}

Unit *frontend_read(const char *path, const char *const *flags, GError **error)
{
    g_autoptr(Unit) unit = unit_new();
    char *text = NULL;
    if (!g_file_get_contents(path, &text, &unit->length, error))
        return NULL;
    g_ptr_array_add(unit->memory, text);
    unit->text = text;
    unit->path = unit_format(unit, "%s", path);
    for (const char *const *flag = flags; *flag; flag++)
        note_flag(unit, *flag);

    CXIndex index = clang_createIndex(false, false);
    CXTranslationUnit translation = parse(index, unit, flags);
    bool is_read = is_valid(translation, path, error);
    if (translation)
        convert(unit, translation, is_read);
    clang_disposeTranslationUnit(translation);
    clang_disposeIndex(index);
    return translation ? g_steal_pointer(&unit) : NULL;
}
