// A store is a header, a snapshot of the cells, and a journal of the writes since. Only the header
// is ever overwritten, and writing it is what commits. docs/sdm-store.md has the format.
#pragma once

#include "sdm/model/model.h"
#include "sdm/store/disk.h"

typedef struct {
    char magic[8];
    uint32_t version;
    int32_t design, length, ones, rows, mask_bits, radius, counter_bits;
    int64_t cells;
    uint64_t seed;
    History history;
    uint64_t generation; // counts the snapshots
    uint64_t snapshot_end, journal_end;
    uint64_t journal_work; // the bytes that replaying the journal goes through
    uint64_t checksum;
} Header;

_Static_assert(sizeof(Header) == 128 && G_BYTE_ORDER == G_LITTLE_ENDIAN, "the stored layout");

// Of a store with no cells and no journal.
Header sdm_header_new(const bpar_sdm_parameters *parameters);
// Also refuses a file that is shorter than its header says.
bool sdm_header_read(const Disk *disk, Header *header, Geometry *geometry, GError **error);
// Durably.
bool sdm_header_write(const Disk *disk, Header *header, GError **error);
