#include "report/sizes.h"

#include "nest/algebra.h"
#include "report/definitions.h"
#include "report/evaluate.h"

#include <math.h>

// For a length, and for a start or a step.
static const double GUESSES[] = {1000, 1};

static double look_up(const Expr *leaf, void *data);

static bool encloses(const Stmt *loop, const Stmt *stmt)
{
    while (stmt && stmt != loop)
        stmt = stmt->parent;
    return stmt != NULL;
}

// A 0 that is later replaced is seldom a size.
static double defined_value(Sizes *sizes, const Expr *leaf)
{
    const GPtrArray *definitions =
        g_hash_table_lookup(sizes->sources->definitions, definition_key(leaf));
    FOR_EACH (Definition, definition, definitions)
        if (definition->loop && encloses(definition->loop, sizes->nest->stmt->parent))
            return evaluate(definition->value, look_up, sizes);
    bool is_fixed =
        leaf->variable && !leaf->variable->is_assigned && !leaf->variable->address_taken;
    FOR_EACH (Definition, definition, definitions) {
        sizes->is_guessing = false;
        double value = evaluate(definition->value, look_up, sizes);
        if (fabs(value) > 0 || (value == 0 && is_fixed))
            return value;
    }
    return NAN;
}

static double guess(Sizes *sizes)
{
    int choice = sizes->unused_choices % (int)G_N_ELEMENTS(GUESSES);
    sizes->unused_choices /= (int)G_N_ELEMENTS(GUESSES);
    sizes->is_guessing = true;
    return GUESSES[choice];
}

static double find_value(Sizes *sizes, const Expr *leaf, const char *name, const Capture *capture)
{
    void *own_name = NULL, *given = NULL;
    if (g_hash_table_lookup_extended(sizes->sources->given, name, &own_name, &given)) {
        g_hash_table_add(sizes->sources->used, own_name);
        return (double)*(gint64 *)given;
    }
    double value = capture ? evaluate(capture->origin, look_up, sizes) : defined_value(sizes, leaf);
    return isnan(value) && type_is_integer(leaf->type) ? guess(sizes) : value;
}

static Size *add_size(const Sizes *sizes, const void *key, const char *name)
{
    Size *size = unit_allocate(sizes->nest->unit, sizeof *size);
    *size = (Size){name, NAN, false};
    g_hash_table_insert(sizes->known, (void *)key, size);
    return size;
}

// A size is unknown while it is being found, which ends a cycle of definitions.
static double look_up(const Expr *leaf, void *data)
{
    Sizes *sizes = data;
    const void *key = definition_key(leaf);
    if (!key)
        return NAN;
    Size *size = g_hash_table_lookup(sizes->known, key);
    if (!size) {
        const Capture *capture =
            leaf->variable ? nest_capture_of(sizes->nest, leaf->variable) : NULL;
        bool was_guessing = sizes->is_guessing;
        sizes->is_guessing = false;
        size = add_size(sizes, key, leaf->variable ? leaf->variable->name : leaf->text);
        size->value = find_value(sizes, leaf, size->name, capture);
        size->is_guessed = sizes->is_guessing;
        sizes->is_guessing = was_guessing;
        if (capture && !isnan(size->value))
            g_ptr_array_add(sizes->needed, size);
    }
    sizes->is_guessing |= size->is_guessed;
    return size->value;
}

// What cannot be followed leaves the variables that it writes unknown.
static void run_prologue(Sizes *sizes, const GPtrArray *nodes, bool is_followed)
{
    FOR_EACH (Node, node, nodes) {
        bool is_evaluated =
            is_followed && (node->kind == NODE_IF ||
                            (node->kind == NODE_ASSIGN && type_is_integer(node->target->type)));
        double value = is_evaluated ? size_of(sizes, node->value) : NAN;
        if (node->kind == NODE_ASSIGN && node->target->kind == EXPR_VARIABLE) {
            add_size(sizes, node->target->variable, node->target->variable->name)->value = value;
        } else if (!isnan(value)) {
            run_prologue(sizes, value != 0 ? node->body : node->otherwise, true);
        } else {
            run_prologue(sizes, node->body, false);
            run_prologue(sizes, node->otherwise, false);
        }
    }
}

Sizes sizes_new(const SizeSources *sources, const Nest *nest, int attempt)
{
    Sizes sizes = {sources, nest, unit_list(nest->unit), g_hash_table_new(NULL, NULL),
                   attempt, false};
    run_prologue(&sizes, nest->prologue, true);
    return sizes;
}

void sizes_clear(Sizes *sizes)
{
    g_hash_table_unref(sizes->known);
}

void sizes_suppose(Sizes *sizes, const Variable *variable, double value)
{
    if (!g_hash_table_contains(sizes->known, variable) &&
        !g_hash_table_contains(sizes->sources->given, variable->name))
        add_size(sizes, variable, variable->name)->value = value;
}

double size_of(Sizes *sizes, const Expr *expr)
{
    return evaluate(expr, look_up, sizes);
}

bool sizes_exhausted(const Sizes *sizes)
{
    return sizes->unused_choices > 0;
}
