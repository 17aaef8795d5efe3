#include "host/changes.h"

#include "host/program.h"

Changes changes_new(Program *program)
{
    return (Changes){
        .program = program,
        .variables = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .declared = g_hash_table_new(NULL, NULL)};
}

void changes_clear(Changes *changes)
{
    g_hash_table_unref(changes->variables);
    g_hash_table_unref(changes->declared);
}

static unsigned class_of(const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return class_of(type->element);
    if (type->kind == TYPE_POINTER)
        return CLASS_POINTER;
    if (type->kind == TYPE_FLOATING || type->kind == TYPE_COMPLEX)
        return CLASS_FLOATING;
    return type_is_integer(type) && type->size > 1 ? CLASS_INTEGER : CLASS_ANY;
}

// The members of a union share their bytes.
static unsigned class_of_lvalue(const Expr *lvalue)
{
    for (const Expr *part = lvalue; part->operand_count; part = part->operands[0])
        if (part->kind == EXPR_MEMBER && part->operands[0]->type->is_union)
            return CLASS_ANY;
    return class_of(lvalue->type);
}

bool changes_memory(const Changes *changes, const Type *type)
{
    return changes->is_foreign || (changes->classes | changes->local_classes) & class_of(type);
}

bool changes_secretly(const Changes *changes, const Variable *variable, const Type *type)
{
    if (variable->is_const)
        return false;
    return (changes->is_foreign && !is_automatic(variable)) ||
           (may_be_pointed_at(changes->program, variable) && changes->classes & class_of(type)) ||
           (may_be_pointed_at(changes->program, variable) && changes->is_foreign);
}

static GHashTable *values_of(Changes *changes, Variable *variable)
{
    GHashTable *values = g_hash_table_lookup(changes->variables, variable);
    if (!values) {
        values = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(changes->variables, variable, values);
    }
    return values;
}

// `variable` is NULL for a store through a pointer.
static void add_store(Changes *changes, Variable *variable, unsigned class)
{
    const Program *program = changes->program;
    if (variable)
        values_of(changes, variable);
    if (variable && !may_be_pointed_at(program, variable) && !is_exposed(program, variable))
        return;
    if (variable && is_automatic(variable)) {
        changes->local_classes |= class;
    } else {
        changes->classes |= class;
        changes->writes_memory |= !variable || is_aggregate(variable->type);
    }
}

static void add_assignment(Changes *changes, Expr *expr)
{
    Expr *target = expr->operands[0];
    Variable *variable = enclosing_lvalue(target)->variable;
    add_store(changes, variable, class_of_lvalue(target));
    if (variable && target->kind != EXPR_VARIABLE)
        g_hash_table_add(values_of(changes, variable), NULL);
    else if (variable && expr->kind == EXPR_ASSIGN && expr->op == OP_NONE)
        g_hash_table_add(values_of(changes, variable), expr->operands[1]);
}

static void add_touches(Changes *changes, GPtrArray *touches)
{
    FOR_EACH (Touch, touch, touches) {
        Variable *variable = touched_variable(touch);
        changes->reads_memory = true;
        if (!touch->writes)
            continue;
        add_store(changes, variable, variable ? class_of(variable->type) : CLASS_ANY);
        if (variable)
            g_hash_table_add(values_of(changes, variable), NULL);
    }
}

static void add_foreign(Changes *changes)
{
    changes->is_foreign = changes->frees = changes->may_stop = true;
}

static void add_library_call(Changes *changes, const LibraryFunction *function, const Expr *call)
{
    unsigned traits = function->traits, ends = LIBRARY_EXITS | LIBRARY_EXITS_NOW;
    add_touches(changes, library_touches(changes->program->unit, function, call));
    changes->frees |= traits & LIBRARY_FREES;
    changes->may_stop |= traits & (ends | LIBRARY_ABORTS);
    changes->uses_runtime |= traits & (ends | LIBRARY_FREES | LIBRARY_CLOCK | LIBRARY_FORWARDS);
}

// A number that grows whenever more is added.
static size_t weight_of(const Changes *changes)
{
    return g_hash_table_size(changes->variables) + changes->classes + changes->is_foreign +
           changes->frees + changes->may_stop + changes->reads_memory + changes->writes_memory +
           changes->uses_runtime;
}

// Adds what of a callee's changes its caller can see.
static void merge(Changes *changes, const Changes *callee)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, callee->variables);
    for (void *variable; changes != callee && g_hash_table_iter_next(&iterator, &variable, NULL);)
        if (!is_automatic(variable))
            g_hash_table_add(values_of(changes, variable), NULL);
    changes->classes |= callee->classes;
    changes->is_foreign |= callee->is_foreign;
    changes->frees |= callee->frees;
    changes->may_stop |= callee->may_stop;
    changes->reads_memory |= callee->reads_memory;
    changes->writes_memory |= callee->writes_memory;
    changes->uses_runtime |= callee->uses_runtime;
}

static void add_call(Changes *changes, Expr *call)
{
    const Facts *callee = known_callee(changes->program, call);
    const LibraryFunction *function = trusted_library(changes->program, call);
    if (callee)
        merge(changes, &callee->changes);
    else if (function)
        add_library_call(changes, function, call);
    else
        add_foreign(changes);
}

static bool is_in_shared_memory(const Program *program, Expr *lvalue)
{
    const Variable *variable = enclosing_lvalue(lvalue)->variable;
    return variable ? is_exposed(program, variable) && !is_automatic(variable)
                    : lvalue->kind == EXPR_INDEX;
}

void changes_add_operation(Changes *changes, Expr *expr)
{
    if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_INCREMENT)
        add_assignment(changes, expr);
    else if (expr->kind == EXPR_CALL)
        add_call(changes, expr);
    else if (expr->kind == EXPR_OPAQUE && !expr->is_transparent)
        add_foreign(changes);
    else if (expr->kind == EXPR_INDEX || expr->kind == EXPR_VARIABLE)
        changes->reads_memory |= is_in_shared_memory(changes->program, expr);
}

void changes_add_declaration(Changes *changes, Variable *variable)
{
    g_hash_table_add(changes->declared, variable);
    if (variable->has_cleanup)
        add_foreign(changes);
    if (is_automatic(variable) && variable->initializer)
        g_hash_table_add(values_of(changes, variable), variable->initializer);
}

static bool visit_expr(Expr *expr, void *data)
{
    changes_add_operation(data, expr);
    return true;
}

static bool visit_stmt(Stmt *stmt, void *data)
{
    FOR_EACH (Variable, variable, stmt->variables)
        changes_add_declaration(data, variable);
    if (stmt->kind == STMT_OPAQUE && !stmt->is_jump_target)
        add_foreign(data);
    return true;
}

void changes_add_expr(Changes *changes, Expr *expr)
{
    walk_expr(expr, &(Visitor){visit_stmt, visit_expr, changes});
}

void changes_add_stmt(Changes *changes, Stmt *stmt)
{
    walk_stmt(stmt, &(Visitor){visit_stmt, visit_expr, changes});
}

static void spread_to_callers(Program *program, const Facts *facts)
{
    if (facts->function->is_replaceable || facts->is_opaque)
        return;
    FOR_EACH (Facts, caller, facts->callers) {
        size_t before = weight_of(&caller->changes);
        merge(&caller->changes, &facts->changes);
        if (weight_of(&caller->changes) > before)
            spread_to_callers(program, caller);
    }
}

void find_function_changes(Program *program)
{
    FOR_EACH (Function, function, program->unit->functions) {
        Facts *facts = facts_of(program, function);
        if (facts) {
            changes_add_expr(&facts->changes, function->lengths);
            changes_add_stmt(&facts->changes, function->body);
        }
    }
    FOR_EACH (Function, function, program->unit->functions)
        if (function->body)
            spread_to_callers(program, facts_of(program, function));
}
