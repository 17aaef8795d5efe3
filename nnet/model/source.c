#include "model/source.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void note_state(SourceName *name, const struct stat *status)
{
    name->state.device = (long)status->st_dev;
    name->state.inode = (long)status->st_ino;
    name->state.size = status->st_size;
    name->state.seconds = status->st_ctim.tv_sec;
    name->state.nanoseconds = status->st_ctim.tv_nsec;
}

bool source_name(const char *path, SourceName *name)
{
    struct stat status;
    *name = (SourceName){0};
    if (g_str_equal(path, "-") || !realpath(path, name->path) || stat(name->path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    note_state(name, &status);
    return true;
}

GBytes *source_open(const SourceName *name)
{
    struct stat status;
    SourceName found = {0};
    int descriptor = open(name->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    if (fstat(descriptor, &status) == 0)
        note_state(&found, &status);
    bool is_same = memcmp(&found.state, &name->state, sizeof found.state) == 0;
    g_autoptr(GMappedFile) file =
        is_same ? g_mapped_file_new_from_fd(descriptor, false, NULL) : NULL;
    close(descriptor);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

Source *source_new(const SourceName *name, GBytes *bytes)
{
    return g_memdup2(&(Source){*name, g_bytes_ref(bytes)}, sizeof(Source));
}

void source_free(Source *source)
{
    g_bytes_unref(source->bytes);
    g_free(source);
}
