// What a token must satisfy. The compiler applies these to what it knows, and the machine to all.
#pragma once

#include "language/tree.h"

#define DFL_INFINITE INT64_MAX

// The fields that a token masks although they decide where it must meet its partners.
static inline FieldSet dfl_masked_routing(const Node *node, Entry entry, FieldSet masked)
{
    bool has_partners = node->input_count == 2 || entry >= ENTRY_ADDEND;
    return has_partners ? masked & node->distribution.used : 0;
}

bool dfl_check_field(const Field *field, int64_t value, Place place, GError **error);
bool dfl_check_token(const Node *node, Entry entry, FieldSet masked, int64_t multiplicity,
                     Place place, GError **error);
