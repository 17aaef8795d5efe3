#include "frontend/frontend.h"
#include "ir/print.h"
#include "ir/source.h"
#include "parallelize.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void write_program(Unit *unit, const Parallelization *result, GString *text)
{
    g_string_append_printf(text, "#include <bpar/kernel.h>\n%s\n#line 1 %s\n", result->prototypes,
                           print_string(unit, unit->path));
    size_t at = 0;
    FOR_EACH (Site, site, result->sites) {
        const Place *place = &site->stmt->place;
        g_string_append_len(text, unit->text + at, (long)(place->begin - at));
        g_string_append_printf(text, "{ if (!%s) { bpar_acquire_all(1); ", site->call);
        g_string_append_len(text, unit->text + place->begin, (long)(place->end - place->begin));
        g_string_append(text, " } bpar_acquire_all(1); }");
        at = place->end;
    }
    g_string_append_printf(text, "%s\n%s\n", unit->text + at, result->definitions);
    if (result->sites->len)
        g_string_append(text, "__attribute__((constructor(101))) static void bpar_enrol(void) { "
                              "bpar_register(bpar_kernels, sizeof bpar_kernels / sizeof "
                              "*bpar_kernels); }\n");
    g_string_append(text, "__attribute__((constructor(102))) static void bpar_begin(void) { "
                          "bpar_start(); }\n");
}

static void *run(void *data)
{
    const char *input = NULL, *output = NULL;
    bool explains = false;
    g_autoptr(GPtrArray) flags = g_ptr_array_new_null_terminated(1, NULL, true);
    for (char **word = (char **)data + 1; *word; word++) {
        if (g_str_equal(*word, "-o") && word[1])
            output = *++word;
        else if (g_str_equal(*word, "--explain"))
            explains = true;
        else if (g_str_has_suffix(*word, ".c"))
            input = *word;
        else
            g_ptr_array_add(flags, *word);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Unit) unit = frontend_read(input, (const char *const *)flags->pdata, &error);
    if (unit) {
        Parallelization *result = parallelize(unit);
        FOR_EACH (Remark, remark, explains ? result->remarks : NULL)
            printf("%s:%u:%u: remark: %s\n", remark->place.file, remark->place.line,
                   remark->place.column, remark->text);
        g_autoptr(GString) text = g_string_new("");
        write_program(unit, result, text);
        if (output)
            g_file_set_contents(output, text->str, (long)text->len, &error);
    }
    if (error)
        fprintf(stderr, "%s\n", error->message);
    exit(error != NULL);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, FRONTEND_STACK_BYTES);
    pthread_t thread;
    return pthread_create(&thread, &attributes, run, argv) || pthread_join(thread, NULL);
}
