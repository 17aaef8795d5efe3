#include "sdm/store/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

// The bytes that stand for the two locks.
enum { WRITER_LOCK, HEADER_LOCK };

static bool fail_to(const char *action, const char *name, GError **error)
{
    return fail(error, "%s: cannot %s: %s", name, action, g_strerror(errno));
}

// O_NONBLOCK keeps a named pipe from hanging the call, and means nothing to a regular file.
bool sdm_disk_open(Disk *disk, const char *path, int flags, GError **error)
{
    struct stat status;
    disk->descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    if (disk->descriptor < 0 || fstat(disk->descriptor, &status) != 0)
        return fail_to(flags & O_CREAT ? "create" : "open", disk->name, error);
    return S_ISREG(status.st_mode) || fail(error, "%s: a store is a regular file", disk->name);
}

// These locks belong to the open file, so they also keep apart two users in one process.
static bool lock(const Disk *disk, int byte, short type, GError **error)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(disk->descriptor, F_OFD_SETLKW, &range)) == 0 ||
           fail_to("lock", disk->name, error);
}

static bool is_at(const Disk *disk, const char *path)
{
    struct stat own, named;
    return fstat(disk->descriptor, &own) == 0 && stat(path, &named) == 0 &&
           own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

// The writer that was waited for may have put another file at the path.
bool sdm_disk_open_locked(Disk *disk, const char *path, int flags, GError **error)
{
    do {
        sdm_disk_close(disk);
        if (!sdm_disk_open(disk, path, flags, error) || !lock(disk, WRITER_LOCK, F_WRLCK, error))
            return false;
    } while (!is_at(disk, path));
    return true;
}

void sdm_disk_close(Disk *disk)
{
    if (disk->descriptor >= 0)
        close(disk->descriptor);
    disk->descriptor = -1;
}

bool sdm_disk_guard_header(const Disk *disk, short type, GError **error)
{
    return lock(disk, HEADER_LOCK, type, error);
}

bool sdm_disk_read(const Disk *disk, void *data, size_t bytes, uint64_t offset, GError **error)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t part = TEMP_FAILURE_RETRY(
            pread(disk->descriptor, (char *)data + done, bytes - done, (off_t)(offset + done)));
        if (part < 0)
            return fail_to("read", disk->name, error);
        if (part == 0)
            return fail_damaged(disk, offset + done, error, "the file is cut short");
        done += part;
    }
    return true;
}

bool sdm_disk_write(const Disk *disk, const void *data, size_t bytes, uint64_t offset,
                    GError **error)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t part = TEMP_FAILURE_RETRY(pwrite(disk->descriptor, (const char *)data + done,
                                                 bytes - done, (off_t)(offset + done)));
        if (part < 0)
            return fail_to("write", disk->name, error);
        done += part;
    }
    return true;
}

bool sdm_disk_truncate(const Disk *disk, uint64_t bytes, GError **error)
{
    return ftruncate(disk->descriptor, (off_t)bytes) == 0 || fail_to("write", disk->name, error);
}

bool sdm_disk_sync(const Disk *disk, GError **error)
{
    return fdatasync(disk->descriptor) == 0 || fail_to("write", disk->name, error);
}

bool sdm_disk_size(const Disk *disk, uint64_t *bytes, GError **error)
{
    struct stat status;
    if (fstat(disk->descriptor, &status) != 0)
        return fail_to("read", disk->name, error);
    *bytes = status.st_size;
    return true;
}

bool sdm_disk_check_room(const char *path, double bytes, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct statvfs system;
    if (statvfs(folder, &system) != 0)
        return fail_to("create", path, error);
    guint64 room = (guint64)system.f_bavail * system.f_frsize;
    if (bytes <= (double)room)
        return true;
    g_autofree char *needed = g_format_size((guint64)bytes);
    g_autofree char *left = g_format_size(room);
    return fail(error, "%s: the cells need %s, and the disk has %s free", path, needed, left);
}

bool sdm_disk_sync_folder(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    Disk disk = {open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), path};
    bool is_synced =
        (disk.descriptor >= 0 && fsync(disk.descriptor) == 0) || fail_to("write", path, error);
    sdm_disk_close(&disk);
    return is_synced;
}
