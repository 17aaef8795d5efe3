#include "host/token_file.h"

#include "language/parse.h"

static int compare_priorities(gconstpointer left, gconstpointer right, gpointer program)
{
    int64_t a = buran_priority(program, left), b = buran_priority(program, right);
    return (a > b) - (a < b);
}

static bool add_token(const Send *send, void *sorter, GError **error)
{
    Token token = buran_token_for(send);
    if (token.type == TYPE_REAL)
        token.datum.value.real = send->value->value.real;
    else
        token.datum.value.integer = send->value->value.integer;
    for (int i = 0; i < send->field_count; i++) {
        const Field *field = &send->context->fields[i];
        int64_t value = send->fields[i]->value.integer;
        if (!dfl_check_field(field, value, send->fields[i]->place, error))
            return false;
        token.datum.key |= (BuranKey)value << field->shift;
    }
    token.multiplicity = send->infinite       ? DFL_INFINITE
                         : send->multiplicity ? send->multiplicity->value.integer
                                              : 1;
    if (send->node && !dfl_check_token(send->node, send->entry, send->masked, token.multiplicity,
                                       send->place, error))
        return false;
    buran_sorter_add(sorter, &token);
    return true;
}

Sorter *buran_read_token_file(Program *program, const char *path, GError **error)
{
    g_autoptr(Sorter) sorter = buran_sorter_new(compare_priorities, program);
    Lines lines;
    bool read = buran_lines_open(&lines, path, error) &&
                dfl_parse_tokens(program, lines, add_token, sorter, error);
    return read ? g_steal_pointer(&sorter) : NULL;
}
