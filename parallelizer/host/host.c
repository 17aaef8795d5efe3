#include "host/host.h"

#include "host/checks.h"
#include "host/instrument.h"
#include "host/namesakes.h"
#include "host/renames.h"
#include "host/siblings.h"
#include "host/timers.h"
#include "ir/print.h"
#include "ir/source.h"

#include <string.h>

static void redirect_includes(Unit *unit, const char *input_folder, Edits *edits)
{
    g_autofree char *folder = g_path_get_dirname(unit->path);
    FOR_EACH (Directive, directive, *input_folder ? unit->source->directives : NULL) {
        if (!directive->header || g_path_is_absolute(directive->header))
            continue;
        g_autofree char *beside = g_build_filename(folder, directive->header, NULL);
        if (g_file_test(beside, G_FILE_TEST_IS_REGULAR))
            edits_replace(edits, directive->begin, directive->end,
                          unit_format(unit, "#include \"%s%s\"", input_folder, directive->header));
    }
}

// A flag such as -Dsteps=10 would rename a member in the header.
static void append_for_lowercase_flags(GString *text, const HostOptions *options, bool is_before)
{
    for (const char *const *flag = options->flags; *flag; flag++) {
        if (!g_str_has_prefix(*flag, "-D") || !g_ascii_islower((*flag)[2]))
            continue;
        g_autofree char *name = g_strndup(*flag + 2, strcspn(*flag + 2, "=("));
        if (is_before)
            g_string_append_printf(text, "#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
        else
            g_string_append_printf(text, "#pragma pop_macro(\"%s\")\n", name);
    }
}

static void append_opening(GString *text, const HostOptions *options)
{
    g_string_append(text, HOST_BANNER "\n");
    append_for_lowercase_flags(text, options, true);
    g_string_append_printf(text, "#include <bpar/program.h>\n");
    append_for_lowercase_flags(text, options, false);
}

static void append_undefinitions(GString *output, const Unit *unit, const char *code)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    static const char letters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
    while (*(code += strcspn(code, letters))) {
        char *word = g_strndup(code, strspn(code, letters));
        code += strlen(word);
        if (g_hash_table_add(done, word) && source_defines(unit->source, word))
            g_string_append_printf(output, "#undef %s%s", word, line_end_of(unit));
    }
}

static const char *with_aliases(Unit *unit, const char *definitions)
{
    for (unsigned i = unit->aliases->len; i-- > 0;) {
        const Alias *alias = unit->aliases->pdata[i];
        if (strstr(definitions, alias->name))
            definitions = unit_format(unit, "%s%s", alias->definition, definitions);
    }
    return definitions;
}

static void append_extents(GString *text, const Program *program)
{
    FOR_EACH (Variable, variable, program->unit->globals)
        if (variable->order && variable->type->kind == TYPE_ARRAY && variable->type->size > 0 &&
            !variable->is_thread_local && variable->is_defined &&
            may_be_pointed_at(program, variable))
            g_string_append_printf(text, "    BPAR_STATIC(%s);\n", variable->name);
}

static void append_registration(GString *text, const Unit *unit)
{
    g_string_append(text,
                    "__attribute__((__constructor__(101))) static void bpar_list_kernels(void)\n"
                    "{\n    bpar_register(bpar_kernels, "
                    "(int)(sizeof bpar_kernels / sizeof *bpar_kernels));\n");
    g_string_append(text, unit->verifies ? "    bpar_verify_program();\n}\n\n" : "}\n\n");
}

static void append_start(GString *output, const Program *program, bool has_kernels)
{
    g_autoptr(GString) text = g_string_new(offer_definitions(program));
    g_string_append(text, "\n");
    if (has_kernels)
        append_registration(text, program->unit);
    g_string_append(text, "/* Only rank 0 returns from bpar_start, and goes on to main. */\n"
                          "__attribute__((__constructor__(102))) static void bpar_divert(void)\n"
                          "{\n    bpar_start();\n");
    if (program->is_instrumented)
        append_extents(text, program);
    if (program->has_siblings && program->offsets_numbers)
        g_string_append(text, "    bpar_has_offset_pointers = 1;\n");
    if (program->sites_have_tables)
        g_string_append(text, "    bpar_has_tables = 1;\n");
    if (program->unit->has_hooks)
        g_string_append(text, "    bpar_release(); /* a destructor may read any array */\n");
    g_string_append(text, "}\n");
    append_undefinitions(output, program->unit, text->str);
    append_lines(output, program->unit, text->str);
}

static void append_users_text(GString *output, Unit *unit, Edits *edits)
{
    append_lines(output, unit, unit_format(unit, "#line 1 %s\n", print_string(unit, unit->path)));
    edits_write(edits, output);
    append_lines(output, unit, "\n"); // in case the last line ends in a backslash
}

// From here on, lines have their own numbers in the output.
static void append_own_mark(GString *output, Unit *unit, const char *name)
{
    unsigned line = 2; // that after the mark
    for (size_t at = 0; at < output->len; at = next_line_start(output->str, output->len, at))
        line++;
    append_lines(output, unit, unit_format(unit, "#line %u %s\n", line, print_string(unit, name)));
}

// If the program is not instrumented, the text only gets a start.
static void append_program(GString *output, Program *program,
                           const Parallelization *parallelization, const HostOptions *options)
{
    Unit *unit = program->unit;
    bool has_sites = g_hash_table_size(program->sites) > 0;
    Edits edits = edits_new(unit);
    redirect_includes(unit, options->input_folder, &edits);
    if (!unit->obstacle) {
        hide_namesakes(unit, &edits);
        rename_calls(program, &edits);
    }
    choose_offers(program);
    if (has_sites) {
        remove_registers(parallelization, &edits);
        preset_locals(program, parallelization, &edits);
    }
    GPtrArray *timed = timed_loops(program);
    close_timers(timed, &edits);
    instrument(program, &edits);
    open_timers(timed, &edits);
    append_lines(output, unit, sibling_declarations(program));
    if (has_sites)
        append_lines(output, unit, unit_format(unit, "%s\n", parallelization->prototypes));
    append_users_text(output, unit, &edits);
    append_own_mark(output, unit, options->output);
    if (has_sites) {
        const char *definitions = with_aliases(unit, parallelization->definitions);
        append_undefinitions(output, unit, definitions);
        append_lines(output, unit, definitions);
    }
    append_start(output, program, has_sites);
}

// Follows the translation with the input as it was, for a compiler that would read it otherwise.
static void append_both(GString *output, Program *program, const Parallelization *parallelization,
                        const HostOptions *options)
{
    Unit *unit = program->unit;
    g_autoptr(Program) untouched = program_new(unit, NULL);
    g_autoptr(GString) checks = g_string_new("");
    append_compiler_checks(checks, unit);
    append_lines(output, unit, unit_format(unit, "%s#ifndef BPAR_OTHER_COMPILER\n", checks->str));
    append_program(output, program, parallelization, options);
    append_lines(output, unit, "\n#else\n");
    if (parallelization->sites->len)
        append_lines(output, unit,
                     "#pragma message(\"bpar: this compiler takes other branches of the "
                     "file's conditionals than were analysed, so its loops stay serial\")\n");
    append_program(output, untouched, parallelization, options);
    append_lines(output, unit, "#endif\n");
}

GString *host_write(Unit *unit, const Parallelization *parallelization, const HostOptions *options)
{
    GString *output = g_string_new_len(unit->text, (long)byte_order_mark_length(unit));
    g_autoptr(GString) opening = g_string_new("");
    g_autoptr(Program) program = program_new(unit, parallelization);
    append_opening(opening, options);
    if (program->is_instrumented)
        append_flag_checks(opening, unit, options->flags);
    append_lines(output, unit, opening->str);
    if (program->is_instrumented && unit->source->assumptions->len)
        append_both(output, program, parallelization, options);
    else
        append_program(output, program, parallelization, options);
    return output;
}
