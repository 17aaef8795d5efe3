#include "frontend/reader.h"

#include <string.h>

static void *find_entity(Reader *reader, CXCursor declaration)
{
    CXCursor first = clang_getCanonicalCursor(declaration);
    return g_hash_table_lookup(reader->entities, &first);
}

static void *add_entity(Reader *reader, CXCursor declaration, size_t bytes)
{
    CXCursor first = clang_getCanonicalCursor(declaration);
    void *entity = unit_allocate(reader->unit, bytes);
    g_hash_table_insert(reader->entities, g_memdup2(&first, sizeof first), entity);
    return entity;
}

static CXCursor best_declaration(CXCursor declaration)
{
    CXCursor definition = clang_getCursorDefinition(declaration);
    return clang_Cursor_isNull(definition) ? declaration : definition;
}

static bool is_in_system_header(CXCursor cursor)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static Storage storage_of(CXCursor declaration)
{
    if (declaration.kind == CXCursor_ParmDecl)
        return STORAGE_PARAMETER;
    if (clang_getCursorLinkage(declaration) != CXLinkage_NoLinkage)
        return STORAGE_GLOBAL;
    return clang_Cursor_hasVarDeclGlobalStorage(declaration) ? STORAGE_STATIC_LOCAL : STORAGE_LOCAL;
}

static void describe_variable(Reader *reader, Variable *variable, CXCursor declaration)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    bool is_parameter = declaration.kind == CXCursor_ParmDecl;
    *variable = (Variable){
        .name = reader_string(reader, clang_getCursorSpelling(declaration)),
        .type = is_parameter ? read_decayed_type(reader, type) : read_type(reader, type),
        .storage = storage_of(declaration),
        .place = reader_place(reader, declaration),
        .is_external = clang_getCursorLinkage(declaration) == CXLinkage_External,
        .is_const = clang_isConstQualifiedType(type) &&
                    !(is_parameter && read_type(reader, type)->kind == TYPE_ARRAY),
        .is_thread_local = clang_getCursorTLSKind(declaration) != CXTLS_None,
        .is_register = clang_Cursor_getStorageClass(declaration) == CX_SC_Register,
        .has_cleanup = reader_has_attribute(reader, declaration, "cleanup"),
    };
}

Variable *read_variable(Reader *reader, CXCursor declaration)
{
    Variable *variable = find_entity(reader, declaration);
    if (variable)
        return variable;
    variable = add_entity(reader, declaration, sizeof *variable);
    describe_variable(reader, variable, best_declaration(declaration));
    if (variable->storage == STORAGE_GLOBAL)
        g_ptr_array_add(reader->unit->globals, variable);
    return variable;
}

// clang's <tgmath.h> calls overloads such as __tg_sqrt. Returns the name in libm, or else `name`.
static const char *specific_name(Reader *reader, CXCursor function, const char *name)
{
    static const char prefix[] = "__tg_";
    static const char *const complex_only[] = {"carg", "cimag", "conj", "cproj", "creal", NULL};
    if (!g_str_has_prefix(name, prefix) || !is_in_system_header(function))
        return name;
    const char *generic = name + strlen(prefix);
    const Type *type = read_type(reader, clang_getArgType(clang_getCursorType(function), 0));
    bool is_complex = type->kind == TYPE_COMPLEX;
    int64_t size = is_complex ? type->size / 2 : type->size;
    const char *suffix = size == sizeof(float) ? "f" : size == sizeof(double) ? "" : "l";
    if (!is_complex || g_strv_contains(complex_only, generic))
        return unit_format(reader->unit, "%s%s", generic, suffix);
    return unit_format(reader->unit, "c%s%s", g_str_equal(generic, "fabs") ? "abs" : generic,
                       suffix);
}

static bool has_assembler_name(CXCursor function)
{
    CXString own = clang_getCursorSpelling(function), linked = clang_Cursor_getMangling(function);
    bool differs = !g_str_equal(clang_getCString(own), clang_getCString(linked));
    clang_disposeString(own);
    clang_disposeString(linked);
    return differs;
}

Function *read_function(Reader *reader, CXCursor declaration)
{
    Function *function = find_entity(reader, declaration);
    if (function)
        return function;
    function = add_entity(reader, declaration, sizeof *function);
    CXCursor best = best_declaration(declaration);
    function->name =
        specific_name(reader, best, reader_string(reader, clang_getCursorSpelling(best)));
    function->result = read_type(reader, clang_getCursorResultType(best));
    function->place = reader_place(reader, best);
    function->parameters = unit_list(reader->unit);
    function->is_external = clang_getCursorLinkage(best) == CXLinkage_External;
    function->has_attributes = clang_Cursor_hasAttrs(best);
    function->is_variadic = clang_Cursor_isVariadic(best);
    function->is_system = g_str_has_prefix(function->name, "__builtin_") ||
                          is_in_system_header(clang_getCanonicalCursor(declaration));
    function->is_replaceable = reader_has_attribute(reader, best, "weak") ||
                               reader_has_attribute(reader, best, "target_clones") ||
                               (!function->is_system && has_assembler_name(best)) ||
                               (function->is_external && clang_Cursor_isFunctionInlined(best));
    g_ptr_array_add(reader->unit->functions, function);
    return function;
}

static Expr *sequence(Reader *reader, Expr *first, Expr *second)
{
    return first ? expr_binary(reader->unit, second->type, OP_COMMA, first, second) : second;
}

// Appends the expressions in a declaration's type to `lengths`, if they are evaluated.
static Expr *add_lengths(Reader *reader, CXCursor declaration, Expr *lengths)
{
    if (!type_is_variable(read_type(reader, clang_getCursorType(declaration))))
        return lengths;
    g_autoptr(GArray) children = cursor_children(declaration, false);
    bool is_initialized = !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration));
    for (unsigned i = 0; i + is_initialized < children->len; i++)
        lengths = sequence(reader, lengths, read_expr(reader, CHILD(children, i)));
    return lengths;
}

static Variable *read_variable_declaration(Reader *reader, CXCursor declaration)
{
    Variable *variable = read_variable(reader, declaration);
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    if (variable->type->size < 0) // a later declaration may complete an array
        variable->type = read_type(reader, clang_getCursorType(declaration));
    if (!clang_Cursor_isNull(initializer))
        variable->initializer = read_expr(reader, initializer);
    return variable;
}

static void read_other_names(Reader *reader, CXCursor cursor, GPtrArray *names)
{
    if (cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_EnumConstantDecl)
        g_ptr_array_add(names, (char *)reader_string(reader, clang_getCursorSpelling(cursor)));
    if (cursor.kind != CXCursor_EnumDecl && cursor.kind != CXCursor_StructDecl &&
        cursor.kind != CXCursor_UnionDecl)
        return;
    g_autoptr(GArray) children = cursor_children(cursor, true);
    for (unsigned i = 0; i < children->len; i++)
        read_other_names(reader, CHILD(children, i), names);
}

void read_local_declarations(Reader *reader, CXCursor cursor, Stmt *stmt)
{
    g_autoptr(GArray) children = cursor_children(cursor, true);
    stmt->variables = unit_list(reader->unit);
    stmt->other_names = unit_list(reader->unit);
    for (unsigned i = 0; i < children->len; i++) {
        CXCursor child = CHILD(children, i);
        read_other_names(reader, child, stmt->other_names);
        if (child.kind == CXCursor_VarDecl || child.kind == CXCursor_TypedefDecl)
            stmt->expr = add_lengths(reader, child, stmt->expr);
        if (child.kind == CXCursor_VarDecl && storage_of(child) != STORAGE_GLOBAL)
            g_ptr_array_add(stmt->variables, read_variable_declaration(reader, child));
    }
}

static void read_definition(Reader *reader, CXCursor cursor)
{
    Function *function = read_function(reader, cursor);
    reader->function = cursor;
    function->order = reader->order;
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
        CXCursor parameter = clang_Cursor_getArgument(cursor, i);
        g_ptr_array_add(function->parameters, read_variable(reader, parameter));
        function->lengths = add_lengths(reader, parameter, function->lengths);
    }
    g_autoptr(GArray) children = cursor_children(cursor, false);
    if (children->len && CHILD(children, children->len - 1).kind == CXCursor_CompoundStmt)
        function->body = read_stmt(reader, CHILD(children, children->len - 1));
    g_clear_pointer(&reader->headers, g_hash_table_unref);
}

// Code that only an attribute names is called from places that the trees do not show.
static void read_attributes(Reader *reader, CXCursor cursor)
{
    if (reader_has_attribute(reader, cursor, "alias") ||
        reader_has_attribute(reader, cursor, "ifunc"))
        reader->unit->obstacle = "it gives a function or variable a second name by an attribute";
    if (cursor.kind != CXCursor_FunctionDecl)
        return;
    if (reader_has_attribute(reader, cursor, "destructor") ||
        reader_has_attribute(reader, cursor, "constructor"))
        reader->unit->has_hooks = read_function(reader, cursor)->address_taken = true;
}

static void read_global(Reader *reader, CXCursor cursor)
{
    Variable *variable = read_variable_declaration(reader, cursor);
    if (!variable->order && read_type(reader, clang_getCursorType(cursor)) == variable->type)
        variable->order = reader->order;
    variable->is_defined |=
        variable->initializer || !clang_Cursor_hasVarDeclExternalStorage(cursor);
}

// Unit.functions has only those that are defined or mentioned.
static void note_prototype(Reader *reader, CXCursor cursor)
{
    CXCursor definition = clang_getCursorDefinition(cursor);
    if (clang_Cursor_isNull(definition) || is_in_system_header(definition) ||
        clang_getCanonicalType(clang_getCursorType(cursor)).kind != CXType_FunctionProto)
        return;
    Function *function = read_function(reader, cursor);
    function->prototype_order =
        function->prototype_order ? function->prototype_order : reader->order;
}

static enum CXChildVisitResult read_outer(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          void *data)
{
    Reader *reader = data;
    if (!clang_isDeclaration(cursor.kind) || is_in_system_header(cursor))
        return CXChildVisit_Continue;
    reader->order++;
    read_attributes(reader, cursor);
    name_nameless_records(reader, cursor);
    bool is_record = cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl;
    if (cursor.kind == CXCursor_VarDecl)
        read_global(reader, cursor);
    else if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor))
        read_definition(reader, cursor);
    else if (cursor.kind == CXCursor_FunctionDecl)
        note_prototype(reader, cursor);
    else if (is_record && clang_isCursorDefinition(cursor))
        ((Type *)read_type(reader, clang_getCursorType(cursor)))->order = reader->order;
    return CXChildVisit_Continue;
}

void read_top_level(Reader *reader)
{
    clang_visitChildren(clang_getTranslationUnitCursor(reader->translation), read_outer, reader);
}
