// The writes since the snapshot, as records of a checksum, a size in words, and a parcel.
#pragma once

#include "sdm/model/parcel.h"
#include "sdm/store/header.h"

// Adds a record, as yet without its checksum, to an array of words.
void sdm_journal_add(GArray *records, const GArray *parcel);
// Commits the records: the store has all of them, and `header`, or stays as it was.
bool sdm_journal_append(const Disk *disk, Header *header, GArray *records, GError **error);

// The store's records, verified.
GArray *sdm_journal_read(const Disk *disk, const Header *header, const Geometry *geometry,
                         GError **error);
// Steps through records from *place = 0.
bool sdm_journal_next(const GArray *records, size_t *place, Parcel *parcel);
