#include "command/outputs.h"

#include "command/command.h"
#include "common/file.h"
#include "ir/ir.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char *path;
    bool makes_folder;
    GString *text;
} Output;

static void output_free(void *data)
{
    Output *output = data;
    g_free(output->path);
    g_string_free(output->text, true);
    g_free(output);
}

// With its last slash.
static char *common_folder(const GPtrArray *sources)
{
    char *folder = g_strdup(((const Compilation *)sources->pdata[0])->path);
    FOR_EACH (Compilation, source, sources) {
        size_t shared = 0;
        while (folder[shared] && folder[shared] == source->path[shared])
            shared++;
        folder[shared] = '\0';
    }
    strrchr(folder, '/')[1] = '\0';
    return folder;
}

Outputs outputs_new(const GPtrArray *sources)
{
    Outputs outputs = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       common_folder(sources), g_ptr_array_new_with_free_func(output_free)};
    FOR_EACH (Compilation, source, sources)
        outputs_protect(&outputs, source->path);
    return outputs;
}

void outputs_clear(Outputs *outputs)
{
    g_hash_table_unref(outputs->taken);
    g_free(outputs->common);
    g_ptr_array_unref(outputs->pending);
}

void outputs_protect(Outputs *outputs, const char *path)
{
    if (path)
        g_hash_table_add(outputs->taken, real_path_of(NULL, path));
}

char *outputs_mirror(const Outputs *outputs, const char *folder, const Compilation *source)
{
    return g_build_filename(folder, source->path + strlen(outputs->common), NULL);
}

bool outputs_add(Outputs *outputs, const char *path, bool makes_folder, GString *text,
                 GError **error)
{
    Output *output = g_new(Output, 1);
    *output = (Output){g_strdup(path), makes_folder, text};
    g_ptr_array_add(outputs->pending, output);
    return g_str_equal(path, "-") || g_hash_table_add(outputs->taken, real_path_of(NULL, path)) ||
           fail(error, "%s: the output would overwrite the input, or another output", path);
}

static bool write_output(const Output *output, GError **error)
{
    const GString *text = output->text;
    if (g_str_equal(output->path, "-"))
        return fwrite(text->str, 1, text->len, stdout) == text->len ||
               fail(error, "standard output: %s", g_strerror(errno));
    g_autofree char *folder = g_path_get_dirname(output->path);
    if (output->makes_folder && g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "%s: %s", folder, g_strerror(errno));
    return file_write(output->path, text, error);
}

bool outputs_write(const Outputs *outputs, GError **error)
{
    FOR_EACH (Output, output, outputs->pending)
        if (!write_output(output, error))
            return false;
    return true;
}
