#include "host/token_file.h"

#include "language/parse.h"

static int compare_priorities(gconstpointer left, gconstpointer right, gpointer program)
{
    int64_t a = buran_priority(program, left), b = buran_priority(program, right);
    return (a > b) - (a < b);
}

static int64_t first_field(const Program *program, const Token *token)
{
    const Context *context = g_ptr_array_index(program->contexts, token->context);
    if (!context->count || token->masked & 1)
        return -1;
    return buran_field(token->datum.key, &context->fields[0]);
}

static int compare_first_fields(gconstpointer left, gconstpointer right, gpointer program)
{
    int order = compare_priorities(left, right, program);
    int64_t a = first_field(program, left), b = first_field(program, right);
    return order ? order : (a > b) - (a < b);
}

static bool add_token(const Send *send, void *sorter, GError **error)
{
    Token token;
    if (!buran_literal_token(send, &token, error))
        return false;
    buran_sorter_add(sorter, &token);
    return true;
}

Sorter *buran_read_token_files(Program *program, char *const *paths, bool by_first_field,
                               GError **error)
{
    g_autoptr(Sorter) sorter =
        buran_sorter_new(by_first_field ? compare_first_fields : compare_priorities, program);
    for (Lines lines; paths && *paths; paths++)
        if (!buran_lines_open(&lines, *paths, error) ||
            !dfl_parse_tokens(program, lines, add_token, sorter, error))
            return NULL;
    return g_steal_pointer(&sorter);
}
