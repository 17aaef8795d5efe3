#include "report/definitions.h"

#include "nest/algebra.h"

typedef struct {
    Unit *unit;
    GHashTable *definitions;
    const Stmt *loop; // the last `for` that was entered
} Finder;

const void *definition_key(const Expr *expr)
{
    if (expr->kind == EXPR_MEMBER && expr->text)
        return g_intern_string(expr->text);
    return expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
}

// A loop's start says little of its counter, so halfway to the bound stands in for it.
static Definition halfway(const Finder *finder, const void *key, Expr *start)
{
    const Stmt *loop = finder->loop;
    const Expr *test = loop ? loop->expr : NULL;
    bool counts = test && loop->start && is_comparison(test) && type_is_integer(start->type) &&
                  type_is_integer(test->operands[1]->type) &&
                  start->place.begin >= loop->start->place.begin &&
                  start->place.begin < loop->start->place.end;
    const Expr *counter = counts ? test->operands[0] : NULL;
    while (counter && counter->kind == EXPR_CAST)
        counter = counter->operands[0];
    if (!counter || definition_key(counter) != key)
        return (Definition){start, NULL};
    Unit *unit = finder->unit;
    return (Definition){make_quotient(unit, make_sum(unit, start, test->operands[1]), 2), loop};
}

static void add_definition(const Finder *finder, const void *key, Definition *definition)
{
    if (!g_hash_table_contains(finder->definitions, key))
        g_hash_table_insert(finder->definitions, (void *)key, unit_list(finder->unit));
    g_ptr_array_add(g_hash_table_lookup(finder->definitions, key), definition);
}

// The IR does not match a struct's initializer with its members, which are mostly set from
// variables of the same name.
static void define(const Finder *finder, const void *key, const Variable *variable, Expr *value)
{
    if (!key || !value || !type_is_arithmetic(value->type))
        return;
    Definition *definition = unit_allocate(finder->unit, sizeof *definition);
    *definition = halfway(finder, key, value);
    add_definition(finder, key, definition);
    if (variable && !definition->loop)
        add_definition(finder, g_intern_string(variable->name), definition);
}

static void define_variable(const Finder *finder, const Variable *variable, Expr *value)
{
    define(finder, variable, variable, value);
}

static bool visit_stmt(Stmt *stmt, void *data)
{
    Finder *finder = data;
    if (stmt->kind == STMT_FOR)
        finder->loop = stmt;
    FOR_EACH (Variable, variable, stmt->variables)
        define_variable(finder, variable, variable->initializer);
    return true;
}

static bool visit_expr(Expr *expr, void *data)
{
    if (expr->kind == EXPR_ASSIGN && expr->op == OP_NONE)
        define(data, definition_key(expr->operands[0]), expr->operands[0]->variable,
               expr->operands[1]);
    const Function *callee = expr_callee(expr);
    guint count = callee && callee->body ? callee->parameters->len : 0;
    for (guint k = 0; k < count && (int)k + 1 < expr->operand_count; k++)
        define_variable(data, callee->parameters->pdata[k], expr->operands[k + 1]);
    return true;
}

GHashTable *find_definitions(Unit *unit)
{
    Finder finder = {unit, g_hash_table_new(NULL, NULL), NULL};
    FOR_EACH (Variable, variable, unit->globals)
        define_variable(&finder, variable, variable->initializer);
    FOR_EACH (Function, function, unit->functions) {
        if (!function->body)
            continue;
        if (g_str_equal(function->name, "main") && function->parameters->len)
            define_variable(&finder, function->parameters->pdata[0],
                            expr_integer(unit, type_int(unit), 1));
        walk_stmt(function->body, &(Visitor){visit_stmt, visit_expr, &finder});
    }
    return finder.definitions;
}
