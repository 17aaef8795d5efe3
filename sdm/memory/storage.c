#include "sdm/memory/storage.h"

#include "common/file.h"
#include "common/memory.h"
#include "sdm/store/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SMALL_STORE_BYTES = 32 << 20, // verified whole when it is opened
    LEAST_JOURNAL_WORK = 32 << 20,
    MOST_JOURNAL_BYTES = 256 << 20,
    OPENING_TRIES = 8,
};

static const char DRAFT_SUFFIX[] = ".sdm-draft";

static char *share_text(const Group *group, const char *text)
{
    GArray *letters = g_array_new(true, false, 1);
    if (group->rank == 0)
        g_array_append_vals(letters, text, strlen(text));
    sdm_group_share_array(group, letters);
    g_array_append_vals(letters, "", 1);
    return g_array_free(letters, false);
}

// Links are resolved, so that a snapshot replaces the file and not the link to it.
static void attach(Memory *memory, const char *name)
{
    Storage *storage = memory->storage = g_new0(Storage, 1);
    storage->name = share_text(&memory->group, name);
    g_autofree char *real = realpath(storage->name, NULL);
    g_autofree char *path =
        real ? g_steal_pointer(&real) : g_canonicalize_filename(storage->name, NULL);
    storage->path = share_text(&memory->group, path);
    storage->disk = (Disk){-1, storage->name};
    storage->unsaved = ARRAY_NEW(uint32_t);
}

void sdm_storage_close(Memory *memory)
{
    Storage *storage = g_steal_pointer(&memory->storage);
    if (!storage)
        return;
    sdm_loader_clear(&storage->loader);
    sdm_disk_close(&storage->disk);
    if (storage->unplayed)
        g_array_unref(storage->unplayed);
    g_array_unref(storage->unsaved);
    g_free(storage->name);
    g_free(storage->path);
    g_free(storage);
}

// ---- Opening ----

static bool open_own_file(Memory *memory, Geometry *geometry, GError **error)
{
    Storage *storage = memory->storage;
    sdm_disk_close(&storage->disk);
    bool is_open = is_root(memory) && memory->is_writable
                       ? sdm_disk_open_locked(&storage->disk, storage->path, O_RDWR, error)
                       : sdm_disk_open(&storage->disk, storage->path, O_RDONLY, error);
    return is_open && sdm_header_read(&storage->disk, &storage->header, geometry, error);
}

// Rank 0 goes first, and its header counts. If a writer replaces the file before the others have
// it, all start again.
static bool open_same_file(Memory *memory, Geometry *geometry, GError **error)
{
    const Group *group = &memory->group;
    Header *header = &memory->storage->header;
    for (int try = 0; try < OPENING_TRIES; try++) {
        bool first = is_root(memory);
        if (!sdm_group_agree(group, !first || open_own_file(memory, geometry, error), error) ||
            !sdm_group_agree(group, first || open_own_file(memory, geometry, error), error))
            return false;
        Header own = *header;
        sdm_group_share(group, header, sizeof *header);
        uint64_t before, differs = own.generation != header->generation ||
                                   memcmp(&own, header, offsetof(Header, history)) != 0;
        if (sdm_group_sum(group, differs, &before) == 0)
            return true;
    }
    return fail(error, "%s: the ranks see different files there", memory->storage->name);
}

bool sdm_storage_verify(Memory *memory, GError **error)
{
    Storage *storage = memory->storage;
    if (!storage)
        return fail(error, "the memory has no store");
    g_autoptr(GArray) records =
        sdm_journal_read(&storage->disk, &storage->header, &memory->model.geometry, error);
    return sdm_group_agree(&memory->group, records && sdm_loader_verify(&storage->loader, error),
                           error);
}

bool sdm_storage_open(Memory *memory, const char *path, GError **error)
{
    Geometry geometry = {0};
    attach(memory, path);
    Storage *storage = memory->storage;
    if (!open_same_file(memory, &geometry, error))
        return false;
    if (!sdm_memory_build(memory, &geometry, false, error))
        return fail_within(error, "%s: ", storage->name);
    memory->history = storage->header.history;
    sdm_loader_init(&storage->loader, &storage->disk, &storage->header, &memory->model);
    storage->unplayed = sdm_journal_read(&storage->disk, &storage->header, &geometry, error);
    bool is_sound = storage->unplayed && (storage->header.snapshot_end > SMALL_STORE_BYTES ||
                                          sdm_loader_verify(&storage->loader, error));
    g_autofree char *draft = g_strconcat(storage->path, DRAFT_SUFFIX, NULL);
    if (is_root(memory) && memory->is_writable)
        unlink(draft); // of a writer that was killed
    return sdm_group_agree(&memory->group, is_sound, error);
}

// ---- Loading ----

bool sdm_storage_replay(Memory *memory, GError **error)
{
    if (!memory->storage || !memory->storage->unplayed)
        return true;
    g_autoptr(GArray) records = g_steal_pointer(&memory->storage->unplayed);
    Parcel parcel;
    for (size_t place = 0; sdm_journal_next(records, &place, &parcel);)
        if (!sdm_memory_apply(memory, &parcel, NULL, error))
            return false;
    return true;
}

bool sdm_storage_load_active(Memory *memory, GError **error)
{
    Backend *backend = memory->backend;
    Batch cells;
    if (!memory->storage || memory->storage->loader.blocks_left == 0)
        return true;
    if (!backend->active_cells)
        return backend->lend_cells(backend, error) &&
               sdm_loader_load_all(&memory->storage->loader, error);
    return backend->active_cells(backend, &cells, error) && backend->lend_cells(backend, error) &&
           sdm_loader_load(&memory->storage->loader, &cells, error);
}

static bool load_whole(Memory *memory, GError **error)
{
    bool is_whole = sdm_storage_replay(memory, error) &&
                    memory->backend->lend_cells(memory->backend, error) &&
                    (!memory->storage || sdm_loader_load_all(&memory->storage->loader, error));
    return sdm_group_agree(&memory->group, is_whole, error);
}

// ---- The journal ----

// Whoever opens the store replays the journal, and a snapshot rewrites all cells. So the journal
// may cost a sixteenth of the snapshot, or a few scans.
static bool fits_journal(const Memory *memory)
{
    const Header *header = &memory->storage->header;
    double most = MAX(LEAST_JOURNAL_WORK, (double)header->snapshot_end / 16);
    most = MIN(MAX(most, 4 * sdm_scan_bytes(&memory->model.geometry)), 16.0 * MOST_JOURNAL_BYTES);
    return (double)header->journal_work + memory->storage->unsaved_work <= most;
}

void sdm_storage_record(Memory *memory, int count)
{
    Storage *storage = memory->storage;
    if (!storage)
        return;
    const Geometry *geometry = &memory->model.geometry;
    double cell_bytes = sdm_cell_bytes(geometry) / (double)geometry->parameters.cells;
    // A batch shares one scan, and each of its addresses then costs about a sixteenth of one.
    storage->unsaved_work += count * geometry->active_cells * cell_bytes +
                             (1 + count / 16.0) * sdm_scan_bytes(geometry) +
                             16.0 * sizeof(uint32_t) * (memory->parcel->len + 3);
    if (is_root(memory) && fits_journal(memory))
        sdm_journal_add(storage->unsaved, memory->parcel);
}

static bool append_journal(Memory *memory, Header *header, GError **error)
{
    Storage *storage = memory->storage;
    header->journal_work += (uint64_t)storage->unsaved_work;
    bool is_done =
        !is_root(memory) || sdm_journal_append(&storage->disk, header, storage->unsaved, error);
    sdm_group_share(&memory->group, header, sizeof *header);
    if (sdm_group_agree(&memory->group, is_done, error))
        return true;
    // The old header or the new may be on disk now, so the next save must not cut the journal.
    storage->unsaved_work = INFINITY;
    return false;
}

// ---- Snapshots ----

static bool check_vacant(const Storage *storage, GError **error)
{
    struct stat status;
    return lstat(storage->path, &status) != 0 ||
           fail(error, "%s: there is already such a file", storage->name);
}

// The draft's lock keeps out another maker of the same store, and becomes the new store's lock.
static bool start_draft(const Storage *storage, Disk *draft, const char *path, uint64_t bytes,
                        GError **error)
{
    bool is_new = storage->disk.descriptor < 0;
    struct stat old;
    if (!sdm_disk_check_room(storage->path, (double)bytes, error) ||
        !sdm_disk_open_locked(draft, path, O_RDWR | O_CREAT | O_NOFOLLOW, error))
        return false;
    if (!is_new && fstat(storage->disk.descriptor, &old) == 0)
        file_inherit_access(draft->descriptor, &old);
    return (!is_new || check_vacant(storage, error)) && sdm_disk_truncate(draft, 0, error);
}

static bool fill_draft(Memory *memory, Disk *draft, const char *path, Header *header,
                       GError **error)
{
    const Group *group = &memory->group;
    uint64_t before = 0, bytes = sdm_group_sum(group, sdm_snapshot_bytes(&memory->model), &before);
    uint64_t start = sdm_snapshot_start(&memory->model.geometry);
    header->generation++;
    header->snapshot_end = header->journal_end = bytes ? start + bytes : sizeof *header;
    header->journal_work = 0;
    bool first = is_root(memory);
    return sdm_group_agree(
               group,
               !first || start_draft(memory->storage, draft, path, header->journal_end, error),
               error) &&
           sdm_group_agree(group, first || sdm_disk_open(draft, path, O_RDWR, error), error) &&
           sdm_group_agree(group,
                           bytes == 0 ||
                               (sdm_snapshot_write(draft, &memory->model, start + before, error) &&
                                sdm_disk_sync(draft, error)),
                           error);
}

static bool publish_draft(const Storage *storage, const Disk *draft, const char *path,
                          Header *header, GError **error)
{
    return sdm_header_write(draft, header, error) &&
           (rename(path, storage->path) == 0 ||
            fail(error, "%s: cannot replace: %s", storage->name, g_strerror(errno)));
}

static bool write_snapshot(Memory *memory, Header *header, GError **error)
{
    const Group *group = &memory->group;
    Storage *storage = memory->storage;
    g_autofree char *path = g_strconcat(storage->path, DRAFT_SUFFIX, NULL);
    Disk draft = {-1, storage->name};
    bool first = is_root(memory);
    if (!load_whole(memory, error) || !fill_draft(memory, &draft, path, header, error) ||
        !sdm_group_agree(group, !first || publish_draft(storage, &draft, path, header, error),
                         error)) {
        if (first && draft.descriptor >= 0)
            unlink(path);
        sdm_disk_close(&draft);
        return false;
    }
    sdm_disk_close(&storage->disk);
    storage->disk = draft;
    storage->header = *header;
    storage->unsaved_work = INFINITY; // until the new name is durable
    sdm_loader_clear(&storage->loader);
    sdm_loader_init(&storage->loader, &storage->disk, header, &memory->model);
    storage->loader.blocks_left = 0;
    return sdm_group_agree(group, !first || sdm_disk_sync_folder(storage->path, error), error);
}

static bool commit(Memory *memory, bool uses_journal, GError **error)
{
    Storage *storage = memory->storage;
    Header header = storage->header;
    header.history = memory->history;
    if (!(uses_journal ? append_journal : write_snapshot)(memory, &header, error))
        return false;
    storage->header = header;
    storage->unsaved_work = 0;
    g_array_set_size(storage->unsaved, 0);
    return true;
}

bool sdm_storage_save(Memory *memory, GError **error)
{
    if (!memory->storage)
        return fail(error, "the memory has no store yet; use bpar_sdm_save_as");
    return memory->storage->unsaved_work == 0 || commit(memory, fits_journal(memory), error);
}

bool sdm_storage_create(Memory *memory, const char *path, GError **error)
{
    Storage *old = memory->storage;
    if (!load_whole(memory, error))
        return false;
    attach(memory, path);
    Storage *made = memory->storage;
    const Geometry *geometry = &memory->model.geometry;
    made->header = sdm_header_new(&geometry->parameters);
    bool has_place =
        !is_root(memory) || (check_vacant(made, error) &&
                             sdm_disk_check_room(made->name, sdm_cell_bytes(geometry), error));
    bool is_made =
        sdm_group_agree(&memory->group, has_place, error) && commit(memory, false, error);
    memory->storage = is_made ? old : made;
    sdm_storage_close(memory);
    memory->storage = is_made ? made : old;
    memory->is_writable |= is_made;
    return is_made;
}
