// distribute STD(FIELD, ...) | FLD(FIELD[: RUN]) | ZIP(FIELD[: BLOCK], ...);
// priority FIELD;
#include "language/parser.h"

#include <string.h>

enum { DEFAULT_BLOCK = 16 };

typedef struct {
    const char *name;
    DistributionRule rule;
    int fewest, most;
    const char *takes;
} Function;

static const Function *distribution_function(Lexer *lexer)
{
    static const Function functions[] = {
        {"STD", DISTRIBUTE_STD, 1, DFL_MOST_FIELDS, "1 to 16 fields"},
        {"FLD", DISTRIBUTE_BLOCKS, 1, 1, "one field"},
        {"ZIP", DISTRIBUTE_BLOCKS, 2, 4, "two to four fields"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (dfl_accept_word(lexer, functions[i].name))
            return &functions[i];
    dfl_expected(lexer, "STD, FLD or ZIP");
}

static long block_size(Parser *parser)
{
    if (!dfl_accept(&parser->lexer, LEX_COLON))
        return DEFAULT_BLOCK;
    const Expr *size = dfl_typed_expression(parser, TYPE_INTEGER, "a block's size");
    if (dfl_constant_of(parser, size).integer < 1)
        dfl_fail(&parser->lexer, size->place, "a block's size must be at least 1");
    return size->value.integer;
}

static void distribution(Parser *parser, Clause *clause)
{
    Lexer *lexer = &parser->lexer;
    const Function *function = distribution_function(lexer);
    Distribution *result = &clause->distribution;
    result->rule = function->rule;
    dfl_expect(lexer, LEX_OPEN);
    bool more = true;
    for (; more && result->count < function->most; result->count++) {
        clause->names[result->count] = dfl_name(parser, "a field");
        if (result->rule == DISTRIBUTE_BLOCKS)
            result->blocks[result->count] = block_size(parser);
        more = dfl_accept(lexer, LEX_COMMA);
    }
    if (more || result->count < function->fewest)
        dfl_fail(lexer, clause->place, "%s takes %s%s", function->name, function->takes,
                 result->rule == DISTRIBUTE_BLOCKS ? ", written FIELD or FIELD: SIZE" : "");
    dfl_expect(lexer, LEX_CLOSE);
}

Clause *dfl_clause(Parser *parser)
{
    bool is_priority = dfl_at_word(&parser->lexer, "priority");
    if (!is_priority && !dfl_at_word(&parser->lexer, "distribute"))
        return NULL;
    Clause *clause = PARSER_NEW(parser, Clause);
    *clause = (Clause){.place = dfl_place(parser), .is_priority = is_priority};
    dfl_advance(&parser->lexer);
    if (is_priority)
        clause->names[clause->distribution.count++] = dfl_name(parser, "a field");
    else
        distribution(parser, clause);
    dfl_expect(&parser->lexer, LEX_SEMICOLON);
    return clause;
}

static int field_named(const Context *context, const char *name)
{
    int found = DFL_NO_FIELD;
    for (int i = 0; i < context->count; i++) {
        if (strcmp(context->fields[i].name, name) == 0)
            return i;
        if (g_ascii_strcasecmp(context->fields[i].name, name) == 0)
            found = i;
    }
    return found;
}

// The first of the clause's fields that the node lacks, or NULL.
static const char *missing_field(const Clause *clause, const Node *node)
{
    for (int i = 0; i < clause->distribution.count; i++)
        if (field_named(node->context, clause->names[i]) == DFL_NO_FIELD)
            return clause->names[i];
    return NULL;
}

static bool has_one(const Node *node, bool priority)
{
    return priority ? node->priority != DFL_NO_FIELD : node->distribution.rule != DISTRIBUTE_HASH;
}

static void distribute(Parser *parser, const Clause *clause, Node *node)
{
    node->distribution = clause->distribution;
    for (int i = 0; i < clause->distribution.count; i++) {
        int field = field_named(node->context, clause->names[i]);
        g_assert(field != DFL_NO_FIELD);
        if (node->distribution.used >> field & 1)
            dfl_fail(&parser->lexer, clause->place, "'%s' is named twice", clause->names[i]);
        node->distribution.fields[i] = field;
        node->distribution.used |= 1U << field;
    }
}

void dfl_apply_to_node(Parser *parser, const Clause *clause, Node *node)
{
    const char *missing = missing_field(clause, node);
    if (missing)
        dfl_fail(&parser->lexer, clause->place, "the context of %s has no field '%s'", node->name,
                 missing);
    if (has_one(node, clause->is_priority))
        dfl_fail(&parser->lexer, clause->place, "%s has a %s already", node->name,
                 clause->is_priority ? "priority" : "distribution");
    if (clause->is_priority)
        node->priority = field_named(node->context, clause->names[0]);
    else
        distribute(parser, clause, node);
}

void dfl_apply_to_module(Parser *parser, const Clause *clauses, Node **nodes, int count)
{
    for (const Clause *clause = clauses; clause && count; clause = clause->next) {
        bool fits = false;
        for (int i = 0; i < count; i++) {
            if (missing_field(clause, nodes[i]))
                continue;
            fits = true;
            if (!has_one(nodes[i], clause->is_priority))
                dfl_apply_to_node(parser, clause, nodes[i]);
        }
        if (!fits)
            dfl_apply_to_node(parser, clause, nodes[0]); // names a missing field
    }
}
