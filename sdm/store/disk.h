// A store's file. Errors name the store, even while it has a draft's name.
#pragma once

#include "common/error.h"

#include <stdint.h>

typedef struct {
    int descriptor; // -1 when closed
    const char *name;
} Disk;

bool sdm_disk_open(Disk *disk, const char *path, int flags, GError **error);
// Also waits to be the file's only writer, which it stays until it is closed.
bool sdm_disk_open_locked(Disk *disk, const char *path, int flags, GError **error);
void sdm_disk_close(Disk *disk);

// Sets or drops, by F_RDLCK, F_WRLCK or F_UNLCK, the lock that keeps a header from being read while
// it is written.
bool sdm_disk_guard_header(const Disk *disk, short type, GError **error);

bool sdm_disk_read(const Disk *disk, void *data, size_t bytes, uint64_t offset, GError **error);
bool sdm_disk_write(const Disk *disk, const void *data, size_t bytes, uint64_t offset,
                    GError **error);
bool sdm_disk_truncate(const Disk *disk, uint64_t bytes, GError **error);
bool sdm_disk_sync(const Disk *disk, GError **error);
bool sdm_disk_size(const Disk *disk, uint64_t *bytes, GError **error);

// Refuses if the file system of the folder that `path` lies in has less free.
bool sdm_disk_check_room(const char *path, double bytes, GError **error);
// Makes the name of a file durable.
bool sdm_disk_sync_folder(const char *path, GError **error);

#define fail_damaged(disk, offset, error, ...)                                                     \
    (fail(error, __VA_ARGS__) || fail_within(error, "%s: damaged at byte %" G_GUINT64_FORMAT ": ", \
                                             (disk)->name, (guint64)(offset)))
