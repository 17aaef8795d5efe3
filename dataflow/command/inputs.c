#include "command/inputs.h"

#include "base/lines.h"
#include "common/error.h"
#include "common/progress.h"
#include "host/token_file.h"

#include <string.h>

enum { LONGEST_PROGRAM = 16 << 20 };
enum { LEAD_PER_CORE = 2048, INFINITE_PER_LEAD = 8 };

char *buran_read_program(const char *path, GError **error)
{
    g_auto(Lines) lines = {0};
    g_autoptr(GString) text = g_string_new(NULL);
    GError *local = NULL;
    if (buran_lines_open(&lines, path, &local))
        while (text->len <= LONGEST_PROGRAM && buran_lines_next(&lines, &local))
            g_string_append(text, lines.begin);
    if (!local && text->len > LONGEST_PROGRAM)
        fail(&local, "%s: a program has at most 16 MiB; give tokens with --tokens", path);
    return buran_pass_on(error, local) ? g_string_free(g_steal_pointer(&text), false) : NULL;
}

static bool bind_data(const Program *program, const char *binding, GPtrArray *paths, GError **error)
{
    const char *equals = strchr(binding, '=');
    if (!equals)
        return fail(error, "--data takes NAME=FILE, not '%s'", binding);
    g_autofree char *name = g_strndup(binding, equals - binding);
    const Symbol *symbol = dfl_names_find(&program->globals, name);
    if (!symbol || symbol->kind != SYMBOL_DATA)
        return fail(error, "--data %s: the program declares no data '%s'", binding, name);
    paths->pdata[symbol->number] = (char *)equals + 1;
    return true;
}

static bool read_data(GPtrArray *tables, const Program *program, char **bindings, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_set_size(paths, (int)program->data->len);
    for (char **binding = bindings; binding && *binding; binding++)
        if (!bind_data(program, *binding, paths, error))
            return false;
    for (guint i = 0; i < program->data->len; i++) {
        const Symbol *symbol = g_ptr_array_index(program->data, i);
        if (!paths->pdata[i])
            return buran_fail_at(error, symbol->place, "give this data with --data %s=FILE",
                                 symbol->name);
        DataTable *table = buran_data_open(paths->pdata[i], symbol->type, error);
        if (!table)
            return false;
        g_ptr_array_add(tables, table);
    }
    return true;
}

bool buran_inputs_read(Inputs *inputs, BuranProgram *program, const Options *options,
                       GError **error)
{
    inputs->data = g_ptr_array_new_with_free_func((GDestroyNotify)buran_data_free);
    inputs->is_streamed = options->action == ACTION_RUN;
    if (!read_data(inputs->data, program->tree, options->data, error))
        return false;
    inputs->tokens =
        buran_read_token_files(program->tree, options->tokens, inputs->is_streamed, error);
    if (inputs->tokens && !program->tree->hosts->len && !buran_sorter_next(inputs->tokens))
        note("note: %s has no host section, and got no token from --tokens FILE", options->program);
    return inputs->tokens != NULL;
}

// Feeds the files' tokens that have no priority, and leaves the next in `token`. No window holds
// these back, so the feeder waits for the other ranks now and then. Its lead grows with the
// infinite tokens, beside which it then takes little memory.
static bool feed_unranked(const Inputs *inputs, BuranMachine *machine, const Token **token)
{
    long lead = 0, infinite = 0;
    buran_sorter_rewind(inputs->tokens);
    while ((*token = buran_sorter_next(inputs->tokens)) &&
           buran_priority(machine->tree, *token) == NO_PRIORITY) {
        if (!buran_feed(machine, *token))
            return false;
        if ((*token)->multiplicity == DFL_INFINITE)
            infinite++;
        else if (inputs->is_streamed &&
                 ++lead >= (long)LEAD_PER_CORE * machine->cores + infinite / INFINITE_PER_LEAD) {
            lead = 0;
            buran_catch_up(machine);
        }
    }
    return true;
}

void buran_inputs_feed(const Inputs *inputs, BuranMachine *machine)
{
    const Token *token = NULL;
    if (!feed_unranked(inputs, machine, &token))
        return;
    if (buran_run_host(machine, (DataTable **)inputs->data->pdata))
        while (token && buran_feed(machine, token))
            token = buran_sorter_next(inputs->tokens);
}

void buran_inputs_clear(Inputs *inputs)
{
    g_clear_pointer(&inputs->tokens, buran_sorter_free);
    g_clear_pointer(&inputs->data, g_ptr_array_unref);
}
