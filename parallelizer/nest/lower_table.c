// A large static table that a nest declares gets a twin at file scope, which every rank has. As a
// variable of the iteration it would be filled each time, and might not fit on the stack.
#include "ir/print.h"
#include "nest/algebra.h"
#include "nest/lower.h"
#include "nest/text.h"

enum { LARGEST_OWN_TABLE = 256 };

static bool needs_scope(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == EXPR_VARIABLE || expr->kind == EXPR_CALL || expr->kind == EXPR_OPAQUE;
}

static void add_alias(Unit *unit, const Variable *twin, const char *contents)
{
    FOR_EACH (Alias, known, unit->aliases)
        if (g_str_equal(known->name, twin->name))
            return;
    Alias *alias = unit_allocate(unit, sizeof *alias);
    *alias =
        (Alias){twin->name, unit_format(unit, "static const %s = %s;\n",
                                        print_declaration(unit, twin->type, twin->name), contents)};
    g_ptr_array_add(unit->aliases, alias);
}

Expr *lower_table(Unit *unit, const Variable *table)
{
    if (table->storage != STORAGE_STATIC_LOCAL || table->type->kind != TYPE_ARRAY ||
        table->type->size <= LARGEST_OWN_TABLE || table->type->is_volatile ||
        !type_is_printable(table->type) || expr_any(table->initializer, needs_scope, NULL))
        return NULL;
    // Every nest that declares the table comes to the same name.
    const char *contents = print_exactly(unit, table->initializer);
    g_autofree char *digest = g_compute_checksum_for_string(
        G_CHECKSUM_SHA256, print_declaration(unit, table->type, contents), -1);
    Variable *twin = unit_allocate(unit, sizeof *twin);
    *twin = (Variable){unit_format(unit, "bpar_%s_%.12s", table->name, digest), table->type,
                       STORAGE_GLOBAL, .is_const = true, .initializer = table->initializer};
    add_alias(unit, twin, contents);
    return expr_variable(unit, twin);
}
