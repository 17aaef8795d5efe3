#include "language/rules.h"

#include <inttypes.h>

bool dfl_check_field(const Field *field, int64_t value, Place place, GError **error)
{
    return (uint64_t)value <= dfl_field_limit(field) ||
           buran_fail_at(error, place,
                         "%" PRId64 " is too %s for the field '%s', which holds 0 to %" PRIu64,
                         value, value < 0 ? "small" : "large", field->name, dfl_field_limit(field));
}

static const char *multiplicity_fault(const Node *node, Entry entry, int64_t multiplicity)
{
    if (multiplicity < 0)
        return "a multiplicity cannot be negative";
    if (entry == ENTRY_ADDEND && multiplicity > 1)
        return "an addend counts once, so its multiplicity must be 1";
    if (entry == ENTRY_FINALIZER && multiplicity == DFL_INFINITE)
        return "a finalizer cannot wait for infinitely many addends";
    if (node->input_count == 1 && multiplicity == DFL_INFINITE)
        return "an infinite token at a node with one input would make packets without end";
    return NULL;
}

bool dfl_check_token(const Node *node, Entry entry, FieldSet masked, int64_t multiplicity,
                     Place place, GError **error)
{
    const char *fault = multiplicity_fault(node, entry, multiplicity);
    if (fault)
        return buran_fail_at(error, place, "this token for %s is refused: %s", node->name, fault);
    FieldSet routing = dfl_masked_routing(node, entry, masked);
    return !routing || multiplicity == DFL_INFINITE ||
           buran_fail_at(error, place,
                         "this token masks the field '%s', by which %s is distributed, so it could "
                         "miss its partners; distribute by other fields%s",
                         node->context->fields[__builtin_ctz(routing)].name, node->name,
                         node->input_count == 2 ? ", or make it infinite" : "");
}
