#include "code/native.h"

#include "common/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct Library {
    int descriptor; // stays open, since dlopen would take a reused number for the same library
    void *handle;
};

static bool run_compiler(const char *source, const char *object, GError **error)
{
    const char *compiler = g_getenv("BURAN_CC");
    // Without contraction, results are the same on every processor, and as the compiler folds them.
    const char *command[] = {
        compiler ? compiler : "cc", "-O2",  "-w", "-pipe", "-shared", "-fPIC", "-ffp-contract=off",
        "-fno-math-errno",          source, "-o", object,  "-lm",     NULL};
    g_autofree char *remarks = NULL;
    g_autoptr(GError) cause = NULL;
    int status;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL;
    if (!g_spawn_sync(NULL, (char **)command, NULL, flags, NULL, NULL, NULL, &remarks, &status,
                      &cause))
        return fail(error, "nodes run as C, so a compiler must be in PATH or BURAN_CC: %s",
                    cause->message);
    return g_spawn_check_wait_status(status, &cause) ||
           fail(error, "%s could not compile the nodes: %s\n%s", command[0], cause->message,
                remarks);
}

GBytes *buran_build(const char *c_text, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("buran-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *source = g_build_filename(folder, "nodes.c", NULL);
    g_autofree char *object = g_build_filename(folder, "nodes.so", NULL);
    char *bytes;
    gsize size;
    bool built =
        g_file_set_contents_full(source, c_text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
        run_compiler(source, object, error) && g_file_get_contents(object, &bytes, &size, error);
    g_unlink(source);
    g_unlink(object);
    g_rmdir(folder);
    return built ? g_bytes_new_take(bytes, size) : NULL;
}

// The file is in memory, since a cluster's /tmp may forbid running code.
static bool open_library(Library *library, GBytes *object, GError **error)
{
    gsize size;
    const void *bytes = g_bytes_get_data(object, &size);
    library->descriptor = memfd_create("buran-nodes", MFD_CLOEXEC);
    if (library->descriptor < 0 || write(library->descriptor, bytes, size) != (ssize_t)size)
        return fail(error, "cannot load the nodes' code: %s", g_strerror(errno));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", library->descriptor);
    library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library->handle || fail(error, "cannot load the nodes' code: %s", dlerror());
}

Library *buran_library_load(GBytes *object, GError **error)
{
    Library *library = g_new0(Library, 1);
    if (!open_library(library, object, error))
        g_clear_pointer(&library, buran_library_free);
    return library;
}

void *buran_library_symbol(const Library *library, const char *name)
{
    return dlsym(library->handle, name);
}

void buran_library_free(Library *library)
{
    if (library->handle)
        dlclose(library->handle);
    if (library->descriptor >= 0)
        close(library->descriptor);
    g_free(library);
}
