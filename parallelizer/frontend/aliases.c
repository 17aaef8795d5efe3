// Kernels stand at the end of the file, and must name the structs that they touch. One without a
// name gets a typedef by way of something that has one. One that is local to a function gets a twin
// with the same members.
#include "common/memory.h"
#include "frontend/reader.h"
#include "ir/print.h"

enum { MOST_TWIN_DEPTH = 4 };

static CXType type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

// What a pointer or an array leads to; or an invalid type.
static CXType element_of(CXType type)
{
    return type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                       : clang_getArrayElementType(type);
}

static void name_record(Reader *reader, Type *record)
{
    record->name = unit_format(reader->unit, "bpar_record%u", ++reader->aliases);
}

static void add_alias(Reader *reader, const Type *record, const char *definition)
{
    Alias *alias = unit_allocate(reader->unit, sizeof *alias);
    *alias = (Alias){record->name, definition};
    g_ptr_array_add(reader->unit->aliases, alias);
}

// ---- At file scope ----

typedef struct {
    Reader *reader;
    const char *value; // an expression of the record's type
} Holder;

static void name_from(Reader *reader, CXType type, const char *value);

static enum CXVisitorResult name_from_member(CXCursor field, void *data)
{
    const Holder *holder = data;
    const char *name = reader_string(holder->reader, clang_getCursorSpelling(field));
    if (*name && !clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type_of(field))))
        name_from(holder->reader, type_of(field),
                  unit_format(holder->reader->unit, "%s.%s", holder->value, name));
    return CXVisit_Continue;
}

static void name_members(Reader *reader, CXType type, const Type *record)
{
    Holder holder = {reader, unit_format(reader->unit, "((%s *)0)[0]", record->name)};
    clang_Type_visitFields(type, name_from_member, &holder);
}

// A qualifier would become part of the typedef.
static void name_from(Reader *reader, CXType type, const char *value)
{
    bool is_qualified = clang_isConstQualifiedType(type) || clang_isVolatileQualifiedType(type);
    if (is_qualified && type.kind != CXType_Pointer)
        return;
    if (element_of(type).kind)
        name_from(reader, element_of(type), unit_format(reader->unit, "%s[0]", value));
    Type *record = type.kind == CXType_Record ? (Type *)read_type(reader, type) : NULL;
    if (!record || record->name)
        return;
    name_record(reader, record);
    add_alias(reader, record,
              unit_format(reader->unit, "typedef __typeof__(%s) %s;\n", value, record->name));
    name_members(reader, type, record);
}

void name_nameless_records(Reader *reader, CXCursor declaration)
{
    CXType type = type_of(declaration);
    bool is_record =
        declaration.kind == CXCursor_StructDecl || declaration.kind == CXCursor_UnionDecl;
    if (is_record && clang_isCursorDefinition(declaration) && read_type(reader, type)->name)
        name_members(reader, type, read_type(reader, type));
    if (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_TypedefDecl)
        return;
    const char *name = reader_string(reader, clang_getCursorSpelling(declaration));
    name_from(reader, type,
              declaration.kind == CXCursor_VarDecl ? name
                                                   : unit_format(reader->unit, "(*(%s *)0)", name));
}

// ---- In functions ----

typedef struct {
    Reader *reader;
    CXType record;
    int depth;
    long end, alignment; // of the members so far
    bool is_plain;
    GString *members;
} Twin;

static bool can_have_twin(Reader *reader, CXType record, int depth);

bool is_in_function(CXType record)
{
    CXCursor parent = clang_getTypeDeclaration(record);
    while (parent.kind == CXCursor_StructDecl || parent.kind == CXCursor_UnionDecl)
        parent = clang_getCursorSemanticParent(parent);
    return parent.kind != CXCursor_TranslationUnit;
}

static bool can_be_spelled(const Twin *twin, CXType type)
{
    if (type.kind == CXType_Pointer || type.kind == CXType_ConstantArray)
        return !clang_isVolatileQualifiedType(type) && can_be_spelled(twin, element_of(type));
    if (type.kind == CXType_Record && is_in_function(type))
        return !clang_isVolatileQualifiedType(type) &&
               (clang_equalTypes(clang_getUnqualifiedType(type), twin->record) ||
                can_have_twin(twin->reader, clang_getUnqualifiedType(type), twin->depth + 1));
    if (element_of(type).kind || type.kind == CXType_Atomic)
        return false;
    return read_type(twin->reader, type)->name;
}

// Attributes and pragmas may have moved a member from where the twin would have it.
static enum CXVisitorResult check_member(CXCursor field, void *data)
{
    Twin *twin = data;
    CXType type = type_of(field);
    long alignment = MAX(clang_Type_getAlignOf(type), 1), offset = round_up(twin->end, alignment);
    twin->is_plain = !clang_Cursor_isBitField(field) &&
                     !clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type)) &&
                     clang_Cursor_getOffsetOfField(field) == 8 * offset &&
                     can_be_spelled(twin, type);
    twin->end = offset + clang_Type_getSizeOf(type);
    twin->alignment = MAX(twin->alignment, alignment);
    return twin->is_plain ? CXVisit_Continue : CXVisit_Break;
}

static bool can_have_twin(Reader *reader, CXType record, int depth)
{
    Twin twin = {reader, record, depth, .alignment = 1};
    if (depth < MOST_TWIN_DEPTH && clang_getTypeDeclaration(record).kind == CXCursor_StructDecl)
        clang_Type_visitFields(record, check_member, &twin);
    return twin.is_plain && clang_Type_getAlignOf(record) == twin.alignment &&
           clang_Type_getSizeOf(record) == round_up(twin.end, twin.alignment);
}

static enum CXVisitorResult write_member(CXCursor field, void *data)
{
    const Twin *twin = data;
    Reader *reader = twin->reader;
    g_string_append_printf(
        twin->members, "    %s;\n",
        print_declaration(reader->unit, read_type(reader, type_of(field)),
                          reader_string(reader, clang_getCursorSpelling(field))));
    return CXVisit_Continue;
}

void name_local_record(Reader *reader, CXType type, Type *record)
{
    if (!is_in_function(type) || !can_have_twin(reader, type, 0))
        return;
    name_record(reader, record);
    g_autoptr(GString) members = g_string_new("");
    clang_Type_visitFields(type, write_member, &(Twin){reader, .members = members});
    add_alias(reader, record,
              unit_format(reader->unit,
                          "#pragma pack(push)\n#pragma pack()\n"
                          "typedef struct __attribute__((__may_alias__)) %s %s;\n"
                          "struct __attribute__((__may_alias__)) %s {\n%s};\n#pragma pack(pop)\n",
                          record->name, record->name, record->name, members->str));
}
