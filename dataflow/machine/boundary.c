// Tokens as the library's callers see them, going in and coming out.
#include "machine/machine.h"

G_STATIC_ASSERT(BURAN_MOST_FIELDS == DFL_MOST_FIELDS && BURAN_INFINITE == DFL_INFINITE);

static bool pack(const Program *program, const BuranToken *given, Token *token, GError **error)
{
    const Node *node = dfl_node(program, given->target.node);
    const Context *context = node->context;
    Entry entry = given->target.entry;
    *token = (Token){.datum.value.integer = given->integer,
                     .multiplicity = given->multiplicity,
                     .node = node->number,
                     .masked = given->masked & ((1U << context->count) - 1),
                     .entry = entry,
                     .type = node->inputs[entry == ENTRY_SECOND]->type,
                     .context = context->number};
    for (int i = 0; i < context->count; i++) {
        if (!dfl_check_field(&context->fields[i], given->fields[i], node->place, error))
            return false;
        token->datum.key |= (BuranKey)given->fields[i] << context->fields[i].shift;
    }
    return dfl_check_token(node, entry, token->masked, token->multiplicity, node->place, error);
}

bool buran_send(BuranMachine *machine, const BuranToken *token)
{
    Token packed;
    machine->failed = machine->failed || !pack(machine->tree, token, &packed, &machine->error);
    return !machine->failed && buran_feed(machine, &packed);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static const Context *context_of(const Program *program, const Token *token)
{
    return g_ptr_array_index(program->contexts, token->context);
}

static int compare_contexts(const Program *program, const Token *a, const Token *b)
{
    if (a->context == b->context)
        return COMPARE(a->datum.key, b->datum.key);
    const Context *left = context_of(program, a), *right = context_of(program, b);
    for (int i = 0; i < left->count && i < right->count; i++) {
        int order = COMPARE(buran_field(a->datum.key, &left->fields[i]),
                            buran_field(b->datum.key, &right->fields[i]));
        if (order)
            return order;
    }
    return COMPARE(left->count, right->count);
}

// An integer that orders values of one type, zeros and NaNs too.
static int64_t value_order(const Token *token)
{
    int64_t bits = token->datum.value.integer;
    return token->type == TYPE_REAL && bits < 0 ? bits ^ INT64_MAX : bits;
}

// Values break ties, so that the order never depends on which rank was first.
static int compare_results(gconstpointer left, gconstpointer right, gpointer program)
{
    const Token *a = left, *b = right;
    int order = compare_contexts(program, a, b);
    if (order)
        return order;
    return a->type != b->type ? COMPARE(a->type, b->type) : COMPARE(value_order(a), value_order(b));
}

void buran_keep_result(BuranMachine *machine, const Token *token)
{
    if (!machine->results)
        machine->results = buran_sorter_new(compare_results, (void *)machine->tree);
    buran_sorter_add(machine->results, token);
}

bool buran_next_result(BuranMachine *machine, BuranResult *result)
{
    const Token *token = machine->results ? buran_sorter_next(machine->results) : NULL;
    if (!token)
        return false;
    const Context *context = context_of(machine->tree, token);
    result->field_count = context->count;
    for (int i = 0; i < context->count; i++)
        result->fields[i] = buran_field(token->datum.key, &context->fields[i]);
    result->is_real = token->type == TYPE_REAL;
    result->integer = token->datum.value.integer;
    return true;
}
