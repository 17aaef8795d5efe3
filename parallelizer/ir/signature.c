#include "ir/signature.h"

typedef struct {
    bool takes_data;   // numbers behind a pointer, or a struct that leads to them
    bool takes_handle; // another struct with pointers, or one that is not known
    bool takes_struct;
} Signature;

static void note_parameter(Signature *signature, const Type *type)
{
    const Type *end = type;
    while (end->element)
        end = end->element;
    signature->takes_data |= end->holds_data || (end != type && type_is_number(end));
    signature->takes_struct |= end->kind == TYPE_RECORD;
    signature->takes_handle |= end->kind == TYPE_RECORD && (end->holds_pointer || end->size < 0);
}

static bool has_only_handles(Signature signature)
{
    return signature.takes_handle && !signature.takes_data;
}

static Signature signature_of(const Function *function)
{
    Signature signature = {0};
    FOR_EACH (Variable, parameter, function->parameters)
        note_parameter(&signature, parameter->type);
    return signature;
}

bool takes_only_handles(const Function *function)
{
    return has_only_handles(signature_of(function));
}

bool takes_only_structs(const Function *function)
{
    Signature signature = signature_of(function);
    return signature.takes_struct && !signature.takes_data;
}

bool passes_only_handles(const Expr *call)
{
    Signature signature = {0};
    for (int i = 1; i < call->operand_count; i++)
        note_parameter(&signature, call->operands[i]->type);
    return has_only_handles(signature);
}
