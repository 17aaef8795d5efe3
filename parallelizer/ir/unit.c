#include "ir/ir.h"

Unit *unit_new(void)
{
    Unit *unit = g_new0(Unit, 1);
    unit->memory = g_ptr_array_new_with_free_func(g_free);
    unit->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    unit->types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    unit->functions = unit_list(unit);
    unit->globals = unit_list(unit);
    unit->aliases = unit_list(unit);
    return unit;
}

void unit_free(Unit *unit)
{
    g_ptr_array_unref(unit->lists);
    g_ptr_array_unref(unit->memory);
    g_hash_table_unref(unit->types);
    g_free(unit);
}

void *unit_allocate(Unit *unit, size_t bytes)
{
    void *memory = g_malloc0(MAX(bytes, 1));
    g_ptr_array_add(unit->memory, memory);
    return memory;
}

GPtrArray *unit_list(Unit *unit)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(unit->lists, list);
    return list;
}

const char *unit_format(Unit *unit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(unit->memory, text);
    return text;
}
