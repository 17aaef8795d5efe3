#include "ir/ir.h"

const Type *type_intern(Unit *unit, const char *key, const Type *model)
{
    Type *type = g_hash_table_lookup(unit->types, key);
    if (!type) {
        type = g_memdup2(model, sizeof *model);
        g_hash_table_insert(unit->types, g_strdup(key), type);
    }
    return type;
}

const Type *type_named(Unit *unit, TypeKind kind, const char *name, int64_t size)
{
    return type_intern(unit, name, &(Type){.kind = kind, .name = name, .size = size});
}

const Type *type_int(Unit *unit)
{
    return type_integer(unit, sizeof(int), true);
}

const Type *type_long(Unit *unit)
{
    return type_integer(unit, sizeof(long), true);
}

const Type *type_double(Unit *unit)
{
    return type_named(unit, TYPE_FLOATING, "double", sizeof(double));
}

const Type *type_integer(Unit *unit, int64_t size, bool is_signed)
{
    static const char *const names[][2] = {[1] = {"unsigned char", "signed char"},
                                           [2] = {"unsigned short", "short"},
                                           [4] = {"unsigned int", "int"},
                                           [8] = {"unsigned long", "long"}};
    g_assert(size == 1 || size == 2 || size == 4 || size == 8);
    return type_named(unit, is_signed ? TYPE_SIGNED : TYPE_UNSIGNED, names[size][is_signed], size);
}

const Type *type_pointer(Unit *unit, const Type *element)
{
    g_autofree char *key = g_strdup_printf("*%p", (const void *)element);
    Type model = {
        .kind = TYPE_POINTER, .size = sizeof(void *), .element = element, .holds_pointer = true};
    return type_intern(unit, key, &model);
}

const Type *type_array(Unit *unit, const Type *element, int64_t length)
{
    g_autofree char *key = g_strdup_printf("[%" G_GINT64_FORMAT "]%p", length, (void *)element);
    Type model = {.kind = TYPE_ARRAY,
                  .size = length < 0 || element->size < 0 ? -1 : length * element->size,
                  .element = element,
                  .length = length,
                  .is_volatile = element->is_volatile,
                  .holds_pointer = element->holds_pointer,
                  .holds_array = true};
    return type_intern(unit, key, &model);
}

bool type_is_variable(const Type *type)
{
    for (; type; type = type->element)
        if (type->kind == TYPE_ARRAY && type->length < 0)
            return true;
    return false;
}

bool type_is_integer(const Type *type)
{
    return type->kind == TYPE_BOOL || type->kind == TYPE_SIGNED || type->kind == TYPE_UNSIGNED;
}

bool type_is_arithmetic(const Type *type)
{
    return type_is_integer(type) || type->kind == TYPE_FLOATING || type->kind == TYPE_COMPLEX;
}

bool type_is_number(const Type *type)
{
    return type_is_arithmetic(type) && !type->is_text;
}
