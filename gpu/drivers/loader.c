#include "gpu/drivers/loader.h"

#include <dlfcn.h>
#include <string.h>

static void *open_first(const char *const *files, GError **error)
{
    g_autofree char *cause = NULL;
    for (; *files; files++) {
        void *library = dlopen(*files, RTLD_NOW | RTLD_LOCAL);
        if (library)
            return library;
        cause = cause ? cause : g_strdup(dlerror());
    }
    fail(error, "%s", cause);
    return NULL;
}

bool gpu_load_functions(const char *const *files, const char *const *names, void *table,
                        GError **error)
{
    void *first;
    memcpy(&first, table, sizeof first);
    if (first)
        return true;
    void *library = open_first(files, error);
    if (!library)
        return false;
    size_t count = g_strv_length((char **)names);
    void *functions[count];
    for (size_t i = 0; i < count; i++)
        if (!(functions[i] = dlsym(library, names[i])))
            return fail(error, "%s is too old: it lacks %s", files[0], names[i]);
    memcpy(table, functions, sizeof functions);
    return true;
}
