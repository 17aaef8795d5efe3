#include "code/program.h"

#include "base/sharing.h"
#include "language/parse.h"

#include <bpar/job.h>

#include <string.h>

static BuranProgram *parse(const char *name, const char *text, const char *const *settings,
                           GError **error)
{
    Program *tree = dfl_parse(name, text, strlen(text), settings, error);
    if (!tree)
        return NULL;
    BuranProgram *program = g_new0(BuranProgram, 1);
    program->tree = tree;
    program->checks = g_array_new(false, false, sizeof(Check));
    return program;
}

static bool load(BuranProgram *program, GBytes *object, GError **error)
{
    program->library = buran_library_load(object, error);
    if (!program->library)
        return false;
    program->nodes = buran_library_symbol(program->library, "buran_nodes");
    program->host = buran_library_symbol(program->library, "buran_host");
    return true;
}

// Only rank 0 needs a C compiler.
static bool build_for_all(BuranProgram *program, GError **error)
{
    g_autofree char *c_text = buran_emit(program->tree, false, program->checks);
    g_autoptr(GBytes) object = bpar_rank() == 0 ? buran_build(c_text, error) : NULL;
    if (!buran_agree(error))
        return false;
    object = buran_broadcast(0, object);
    load(program, object, error);
    return buran_agree(error);
}

BuranProgram *buran_compile(const char *name, const char *text, const char *const *settings,
                            GError **error)
{
    GError *local = NULL;
    BuranProgram *program = parse(name, text, settings, &local);
    if (program && !build_for_all(program, &local))
        g_clear_pointer(&program, buran_program_free);
    buran_pass_on(error, local);
    return program;
}

static bool build_for_model(BuranProgram *program, GError **error)
{
    g_autofree char *c_text = buran_emit(program->tree, true, program->checks);
    g_autoptr(GBytes) object = buran_build(c_text, error);
    return object && load(program, object, error);
}

BuranProgram *buran_compile_for_model(const char *name, const char *text,
                                      const char *const *settings, GError **error)
{
    BuranProgram *program = parse(name, text, settings, error);
    if (program && !build_for_model(program, error))
        g_clear_pointer(&program, buran_program_free);
    return program;
}

void buran_program_free(BuranProgram *program)
{
    g_clear_pointer(&program->library, buran_library_free);
    g_array_unref(program->checks);
    dfl_program_free(program->tree);
    g_free(program);
}

bool buran_find_target(const BuranProgram *program, const char *text, BuranTarget *target,
                       GError **error)
{
    Entry entry;
    if (!dfl_parse_target(program->tree, text, &target->node, &entry, error))
        return false;
    target->entry = (int)entry;
    return true;
}
