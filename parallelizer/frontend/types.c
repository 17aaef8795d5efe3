#include "frontend/reader.h"

#include <string.h>

static TypeKind kind_of(CXType type)
{
    switch (type.kind) {
    case CXType_Void:
        return TYPE_VOID;
    case CXType_Bool:
        return TYPE_BOOL;
    case CXType_Char_U:
    case CXType_UChar:
    case CXType_UShort:
    case CXType_UInt:
    case CXType_ULong:
    case CXType_ULongLong:
        return TYPE_UNSIGNED;
    case CXType_Char_S:
    case CXType_SChar:
    case CXType_Short:
    case CXType_Int:
    case CXType_Long:
    case CXType_LongLong:
        return TYPE_SIGNED;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
        return TYPE_FLOATING;
    case CXType_Complex:
        return kind_of(clang_getElementType(type)) == TYPE_FLOATING ? TYPE_COMPLEX : TYPE_OTHER;
    default:
        return TYPE_OTHER;
    }
}

// What a type without parts is, apart from its name and size.
static Type plain_model(CXType type)
{
    return (Type){.kind = kind_of(type),
                  .is_text = type.kind == CXType_Char_S || type.kind == CXType_Char_U};
}

static enum CXVisitorResult note_field(CXCursor field, void *data)
{
    Type *record = data;
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    record->holds_const |= clang_isConstQualifiedType(type);
    for (; clang_getArrayElementType(type).kind; type = clang_getArrayElementType(type))
        record->holds_array = true;
    if (type.kind == CXType_Atomic)
        type = clang_getCanonicalType(clang_Type_getValueType(type));
    record->holds_pointer |= type.kind == CXType_Pointer;
    if (type.kind == CXType_Record)
        clang_Type_visitFields(type, note_field, record);
    return CXVisit_Continue;
}

typedef struct {
    int hops; // how many more pointers to structs may be followed
    bool is_found;
} DataSearch;

static bool holds_data(CXType record, int hops);

static enum CXVisitorResult find_data(CXCursor field, void *data)
{
    enum { LEAST_DATA_BYTES = 1024 };
    DataSearch *search = data;
    CXType whole = clang_getCanonicalType(clang_getCursorType(field)), type = whole;
    int pointers = 0;
    while (type.kind == CXType_Pointer || clang_getArrayElementType(type).kind) {
        pointers += type.kind == CXType_Pointer;
        type = type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                           : clang_getArrayElementType(type);
    }
    Type plain = plain_model(type);
    if (type.kind == CXType_Record)
        search->is_found =
            search->hops >= !!pointers && holds_data(type, search->hops - !!pointers);
    else if (type_is_number(&plain))
        search->is_found = pointers || plain.kind == TYPE_FLOATING ||
                           clang_Type_getSizeOf(whole) >= LEAST_DATA_BYTES;
    return search->is_found ? CXVisit_Break : CXVisit_Continue;
}

static bool holds_data(CXType record, int hops)
{
    DataSearch search = {hops, false};
    if (clang_getTypeDeclaration(record).kind != CXCursor_UnionDecl)
        clang_Type_visitFields(record, find_data, &search);
    return search.is_found;
}

static const Type *read_record(Reader *reader, CXType type)
{
    g_autofree char *key = g_strdup_printf("{%p}", type.data[0]);
    const Type *known = g_hash_table_lookup(reader->unit->types, key);
    if (known)
        return known;
    CXCursor declaration = clang_getTypeDeclaration(type);
    const char *name = reader_string(reader, clang_getTypeSpelling(type));
    Type model = {.kind = TYPE_RECORD,
                  .holds_data = holds_data(type, 1),
                  .name = !is_in_function(type) && !strpbrk(name, "(:") ? name : NULL,
                  .size = MAX(clang_Type_getSizeOf(type), -1),
                  .is_union = declaration.kind == CXCursor_UnionDecl};
    clang_Type_visitFields(type, note_field, &model);
    model.members = read_members(reader, type, &model);
    const Type *record = type_intern(reader->unit, key, &model);
    name_local_record(reader, type, (Type *)record);
    return record;
}

static const Type *read_plain(Reader *reader, CXType type)
{
    const char *name = reader_string(reader, clang_getTypeSpelling(type));
    Type model = plain_model(type);
    // libclang cannot size the placeholder type of a builtin function.
    bool has_size = model.kind != TYPE_VOID && type.kind != CXType_Unexposed;
    model.name = model.kind == TYPE_OTHER ? NULL : name;
    model.size = has_size ? MAX(clang_Type_getSizeOf(type), -1) : -1;
    return type_intern(reader->unit, name, &model);
}

static const Type *make_volatile(Reader *reader, const Type *type)
{
    if (type->is_volatile)
        return type;
    if (type->kind == TYPE_ARRAY)
        return type_array(reader->unit, make_volatile(reader, type->element), type->length);
    Type model = *type;
    model.is_volatile = true;
    g_autofree char *key = g_strdup_printf("volatile %p", (const void *)type);
    return type_intern(reader->unit, key, &model);
}

static const Type *read_unqualified(Reader *reader, CXType type)
{
    switch (type.kind) {
    case CXType_Pointer:
        return type_pointer(reader->unit, read_type(reader, clang_getPointeeType(type)));
    case CXType_ConstantArray:
    case CXType_VariableArray:
    case CXType_IncompleteArray:
        return type_array(reader->unit, read_type(reader, clang_getArrayElementType(type)),
                          clang_getArraySize(type));
    case CXType_Record:
        return read_record(reader, type);
    case CXType_Enum:
        return read_type(reader, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    case CXType_Atomic:
        return make_volatile(reader, read_type(reader, clang_Type_getValueType(type)));
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return type_intern(reader->unit, "()", &(Type){.kind = TYPE_FUNCTION, .size = -1});
    case CXType_Invalid:
        return type_intern(reader->unit, "?", &(Type){.kind = TYPE_OTHER, .size = -1});
    default:
        return read_plain(reader, type);
    }
}

const Type *read_type(Reader *reader, CXType type)
{
    type = clang_getCanonicalType(type);
    const Type *result = g_hash_table_lookup(reader->types, type.data[0]);
    if (result)
        return result;
    result = read_unqualified(reader, type.kind ? clang_getUnqualifiedType(type) : type);
    if (clang_isVolatileQualifiedType(type))
        result = make_volatile(reader, result);
    g_hash_table_insert(reader->types, type.data[0], (void *)result);
    return result;
}

const Type *read_decayed_type(Reader *reader, CXType type)
{
    const Type *result = read_type(reader, type);
    if (result->kind == TYPE_ARRAY)
        return type_pointer(reader->unit, result->element);
    return result->kind == TYPE_FUNCTION ? type_pointer(reader->unit, result) : result;
}
