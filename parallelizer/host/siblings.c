#include "host/siblings.h"

#include "host/effects.h"
#include "ir/signature.h"

static bool is_main(const Function *function)
{
    return function->body && g_str_equal(function->name, "main");
}

static bool is_sibling(const Function *function)
{
    return function && !function->body && !function->is_system && !function->is_replaceable &&
           function->is_external;
}

static bool find_element(Expr *expr, void *data)
{
    bool is_element = expr->kind == EXPR_INDEX && expr->operands[1]->kind != EXPR_INTEGER &&
                      type_is_arithmetic(expr->type);
    *(bool *)data |= is_element;
    return expr->kind != EXPR_ADDRESS;
}

// A loop that hands over elements one by one is best served by a single release before it. The
// tests around a call and inside the callee would slow an interpreter or a parser by half.
bool is_worth_asking(const Function *caller, const Expr *call)
{
    bool takes_element = false;
    if (!is_sibling(expr_callee(call)) || library_function(call))
        return false;
    for (int i = 1; i < call->operand_count; i++)
        walk_expr(call->operands[i], &(Visitor){NULL, find_element, &takes_element});
    return !takes_element && (!passes_only_handles(call) || is_main(caller));
}

static bool is_floating_array(const Expr *argument)
{
    const Type *end = argument->type;
    while (end->element)
        end = end->element;
    bool is_scalar = argument->kind == EXPR_ADDRESS && argument->operands[0]->variable &&
                     argument->type->element == end;
    return end != argument->type && !is_scalar && type_is_arithmetic(end) && !type_is_integer(end);
}

bool is_incidental(const Function *caller, const Expr *call)
{
    for (int i = 1; i < call->operand_count; i++)
        if (is_floating_array(call->operands[i]))
            return false;
    return takes_only_structs(caller);
}

typedef struct {
    const Function *caller;
    bool calls_out;
} Search;

static bool find_sibling_call(Expr *expr, void *data)
{
    Search *search = data;
    search->calls_out |= is_worth_asking(search->caller, expr);
    return true;
}

bool has_siblings(const Unit *unit)
{
    bool has_main = false;
    Search search = {0};
    FOR_EACH (Function, function, unit->functions) {
        has_main |= is_main(function);
        search.caller = function;
        walk_stmt(function->body, &(Visitor){NULL, find_sibling_call, &search});
    }
    return search.calls_out || !has_main;
}

// ---- Offers ----

static bool may_be_offered(const Facts *facts)
{
    const Function *function = facts->function;
    return function->is_external && !function->is_replaceable && !facts->is_opaque &&
           !is_main(function);
}

// One that would release everything at once gains nothing over a caller that does.
static bool offer_serial(Program *program, Facts *facts)
{
    if (takes_only_handles(facts->function))
        return false;
    const Effects *summary = summary_of(program, facts);
    if (facts->acquires_itself || !effects_need_memory(summary))
        return true;
    facts->acquires_on_entry = !summary->is_foreign && !summary->exits &&
                               !summary->forwards_arguments &&
                               can_be_instrumented(program->unit, facts->function);
    return facts->acquires_on_entry;
}

void choose_offers(Program *program)
{
    if (!program->has_siblings)
        return;
    FOR_EACH (Function, function, program->unit->functions) {
        Facts *facts = facts_of(program, function);
        if (facts && may_be_offered(facts))
            facts->is_offered = facts->is_active || offer_serial(program, facts);
    }
}

// ---- Text ----

const char *offer_test(const Program *program, const GPtrArray *calls)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const char *test = NULL;
    FOR_EACH (Expr, call, calls) {
        Function *callee = expr_callee(call);
        if (g_hash_table_contains(program->sibling_calls, call) && g_hash_table_add(seen, callee))
            test = unit_format(program->unit, "%s%sBPAR_IS_OFFERED(%s)", test ? test : "",
                               test ? " && " : "", callee->name);
    }
    return test;
}

const char *sibling_declarations(const Program *program)
{
    g_autoptr(GString) text = g_string_new("");
    FOR_EACH (Function, function, program->unit->functions)
        if (g_hash_table_contains(program->siblings, function))
            g_string_append_printf(text, "BPAR_SIBLING(%s);\n", function->name);
    return unit_format(program->unit, "%s", text->str);
}

const char *offer_definitions(const Program *program)
{
    g_autoptr(GString) text = g_string_new("");
    FOR_EACH (Function, function, program->unit->functions) {
        const Facts *facts = facts_of(program, function);
        if (facts && facts->is_offered)
            g_string_append_printf(text, "%s#pragma weak bpar_offered_%s = %s\n",
                                   text->len ? ""
                                             : "\n/* Other files may call these without "
                                               "bringing data home first. */\n",
                                   function->name, function->name);
    }
    return unit_format(program->unit, "%s", text->str);
}
