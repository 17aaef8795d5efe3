#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

GBytes *file_read(const char *path, GError **error)
{
    const char *name = g_str_equal(path, "-") ? "/dev/stdin" : path;
    struct stat status;
    if (stat(name, &status) != 0 || S_ISDIR(status.st_mode)) {
        fail(error, "%s: %s", path,
             g_strerror(g_file_test(name, G_FILE_TEST_IS_DIR) ? EISDIR : errno));
        return NULL;
    }
    if (S_ISREG(status.st_mode) && status.st_size > 0) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(name, false, error);
        return file ? g_mapped_file_get_bytes(file) : NULL;
    }
    char *contents;
    size_t length;
    if (!g_file_get_contents(name, &contents, &length, error))
        return NULL;
    if (length > 0)
        return g_bytes_new_take(contents, length);
    g_free(contents);
    fail(error, "%s: the file is empty", path);
    return NULL;
}

// The file that a draft may be renamed over, or NULL. Renaming would put a file in the place of a
// device, a pipe or a link. So would following a link in /dev to the file that a shell has open.
static char *replaceable_file(const char *path)
{
    g_autofree char *target = realpath(path, NULL);
    bool is_link = g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    if ((is_link && (!target || g_str_has_prefix(path, "/dev/"))) ||
        (target && !g_file_test(target, G_FILE_TEST_IS_REGULAR)))
        return NULL;
    return g_strdup(target ? target : path);
}

void file_inherit_access(int descriptor, const struct stat *old)
{
    // Only root may give a file away, and any member may keep its group.
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0)
        (void)!fchown(descriptor, -1, old->st_gid);
    fchmod(descriptor, old->st_mode & ACCESSPERMS);
}

static bool write_and_close(FILE *stream, FileWriter *writer, void *data, bool syncs)
{
    bool is_written = stream && writer(stream, data) &&
                      (!syncs || (fflush(stream) == 0 && fsync(fileno(stream)) == 0));
    return stream && fclose(stream) == 0 && is_written;
}

// A draft is on the disk before it replaces a file, so that a crash leaves one of the two.
static bool write_by_draft(const char *target, FileWriter *writer, void *data)
{
    struct stat old;
    bool replaces = stat(target, &old) == 0;
    g_autofree char *draft = g_strconcat(target, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, replaces ? 0600 : 0666);
    if (descriptor < 0)
        return false;
    if (replaces)
        file_inherit_access(descriptor, &old);
    if (write_and_close(fdopen(descriptor, "w"), writer, data, replaces && old.st_size > 0) &&
        rename(draft, target) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool file_write_with(const char *path, FileWriter *writer, void *data, GError **error)
{
    g_autofree char *target = replaceable_file(path);
    bool is_written = target ? write_by_draft(target, writer, data)
                             : write_and_close(fopen(path, "we"), writer, data, false);
    return is_written || fail(error, "%s: %s", path, g_strerror(errno));
}

static bool write_text(FILE *stream, void *data)
{
    const GString *text = data;
    return fwrite(text->str, 1, text->len, stream) == text->len;
}

bool file_write(const char *path, const GString *text, GError **error)
{
    return file_write_with(path, write_text, (void *)text, error);
}

bool file_check_writable(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(error, "%s: %s", path, g_strerror(EISDIR));
    return access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) == 0 ||
           fail(error, "%s: %s", path, g_strerror(errno));
}

bool path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), tail = strlen(suffix);
    return length >= tail && g_ascii_strcasecmp(path + length - tail, suffix) == 0;
}

bool bytes_have_prefix(GBytes *bytes, const char *prefix)
{
    size_t size, length = strlen(prefix);
    const char *data = g_bytes_get_data(bytes, &size);
    return size >= length && memcmp(data, prefix, length) == 0;
}
