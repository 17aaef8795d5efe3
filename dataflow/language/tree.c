#include "language/tree.h"

#include <math.h>

void dfl_append_field(Context *context, const char *name, int bits)
{
    for (int i = 0; i < context->count; i++)
        context->fields[i].shift += bits;
    context->fields[context->count++] = (Field){name, bits, 0};
}

const Expr *dfl_variable_part(const Send *send)
{
    if (send->value->kind != EXPR_CONSTANT)
        return send->value;
    for (int i = 0; i < send->field_count; i++)
        if (send->fields[i]->kind != EXPR_CONSTANT)
            return send->fields[i];
    const Expr *count = send->multiplicity;
    return count && count->kind != EXPR_CONSTANT ? count : NULL;
}

static void predeclare(Program *program)
{
    static Symbol constants[] = {
        {SYMBOL_CONSTANT, "false", .type = TYPE_BOOLEAN},
        {SYMBOL_CONSTANT, "true", .type = TYPE_BOOLEAN, .value.integer = 1},
        {SYMBOL_CONSTANT, "inf", .type = TYPE_REAL, .value.real = INFINITY},
        {SYMBOL_CONSTANT, "nan", .type = TYPE_REAL, .value.real = NAN},
        {SYMBOL_CONSTANT, "pi", .type = TYPE_REAL, .value.real = G_PI},
    };
    program->globals.outer = &program->predeclared;
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        dfl_names_add(&program->predeclared, constants[i].name, &constants[i]);
}

static void add_result_contexts(Program *program)
{
    static const char *const names[DFL_MOST_RESULT_FIELDS] = {"1", "2", "3", "4"};
    for (int count = 0; count <= DFL_MOST_RESULT_FIELDS; count++) {
        Context *context = ARENA_NEW(&program->arena, Context);
        context->number = count;
        for (int i = 0; i < count; i++)
            dfl_append_field(context, names[i], 32);
        g_ptr_array_add(program->contexts, context);
    }
}

Program *dfl_program_new(void)
{
    Program *program = g_new0(Program, 1);
    program->contexts = g_ptr_array_new();
    program->nodes = g_ptr_array_new();
    program->hosts = g_ptr_array_new();
    program->sends = g_ptr_array_new();
    program->data = g_ptr_array_new();
    predeclare(program);
    add_result_contexts(program);
    return program;
}

void dfl_program_free(Program *program)
{
    g_ptr_array_unref(program->contexts);
    g_ptr_array_unref(program->nodes);
    g_ptr_array_unref(program->hosts);
    g_ptr_array_unref(program->sends);
    g_ptr_array_unref(program->data);
    dfl_names_clear(&program->node_names);
    dfl_names_clear(&program->globals);
    dfl_names_clear(&program->predeclared);
    buran_arena_free(&program->arena);
    g_free(program);
}
