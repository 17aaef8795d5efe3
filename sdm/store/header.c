#include "sdm/store/header.h"

#include <fcntl.h>
#include <string.h>
#include <xxhash.h>

enum { VERSION = 1 };

static const Header blank = {{'b', 'p', 'a', 'r', '-', 's', 'd', 'm'}, .version = VERSION};

Header sdm_header_new(const bpar_sdm_parameters *parameters)
{
    Header header = blank;
    header.design = parameters->design;
    header.length = parameters->length;
    header.ones = parameters->ones;
    header.rows = parameters->rows;
    header.mask_bits = parameters->mask_bits;
    header.radius = parameters->radius;
    header.counter_bits = parameters->counter_bits;
    header.cells = parameters->cells;
    header.seed = parameters->seed;
    header.snapshot_end = header.journal_end = sizeof header;
    return header;
}

static uint64_t checksum_of(const Header *header)
{
    return XXH3_64bits(header, offsetof(Header, checksum));
}

static bool check_fields(const Disk *disk, const Header *header, Geometry *geometry, GError **error)
{
    bpar_sdm_parameters parameters = {header->design,       header->length,    header->ones,
                                      header->rows,         header->mask_bits, header->radius,
                                      header->counter_bits, header->cells,     header->seed};
    if (!sdm_geometry_init(geometry, &parameters, error))
        return fail_within(error, "%s: damaged header: ", disk->name);
    const History *history = &header->history;
    return (sizeof *header <= header->snapshot_end && header->snapshot_end <= header->journal_end &&
            history->fewest_ones <= history->most_ones &&
            history->most_ones <= (uint32_t)geometry->most_ones &&
            (history->fewest_ones > 0 || !geometry->is_compressed ||
             header->journal_end == sizeof *header)) ||
           fail_damaged(disk, 0, error, "the header contradicts itself");
}

// The file only grows while a header names it, so its size is taken again afterwards.
bool sdm_header_read(const Disk *disk, Header *header, Geometry *geometry, GError **error)
{
    uint64_t size;
    *header = (Header){0};
    if (!sdm_disk_size(disk, &size, error) || !sdm_disk_guard_header(disk, F_RDLCK, error) ||
        !sdm_disk_read(disk, header, MIN(size, sizeof *header), 0, error) ||
        !sdm_disk_guard_header(disk, F_UNLCK, error) || !sdm_disk_size(disk, &size, error))
        return false;
    if (memcmp(header->magic, blank.magic, sizeof blank.magic) != 0)
        return fail(error, "%s: not a store, or damaged at byte 0: it does not begin with \"%.8s\"",
                    disk->name, blank.magic);
    if (size < sizeof *header)
        return fail_damaged(disk, size, error, "the file is cut short");
    if (header->version != VERSION)
        return fail(error,
                    "%s: the store is damaged, or has format %u; this release reads format %d",
                    disk->name, header->version, VERSION);
    if (header->checksum != checksum_of(header))
        return fail_damaged(disk, 0, error, "the header fails its checksum");
    if (size < header->journal_end)
        return fail_damaged(disk, size, error,
                            "the file is cut short of its %" G_GUINT64_FORMAT " bytes",
                            header->journal_end);
    return check_fields(disk, header, geometry, error);
}

bool sdm_header_write(const Disk *disk, Header *header, GError **error)
{
    header->checksum = checksum_of(header);
    if (!sdm_disk_guard_header(disk, F_WRLCK, error))
        return false;
    bool is_written = sdm_disk_write(disk, header, sizeof *header, 0, error);
    return sdm_disk_guard_header(disk, F_UNLCK, is_written ? error : NULL) && is_written &&
           sdm_disk_sync(disk, error);
}
