#include "sdm/store/journal.h"

#include "common/memory.h"

#include <string.h>
#include <xxhash.h>

enum { CHECKSUM_WORDS = 2, SIZE_WORD = CHECKSUM_WORDS, HEAD_WORDS = 3, WORD = sizeof(uint32_t) };

// The offset is its seed, so a record in the wrong place fails too.
static uint64_t checksum_of(const uint32_t *record, uint64_t offset)
{
    return XXH3_64bits_withSeed(record + SIZE_WORD, ((size_t)record[SIZE_WORD] + 1) * WORD, offset);
}

void sdm_journal_add(GArray *records, const GArray *parcel)
{
    uint32_t head[HEAD_WORDS] = {[SIZE_WORD] = parcel->len};
    g_array_append_vals(records, head, HEAD_WORDS);
    g_array_append_vals(records, parcel->data, parcel->len);
}

bool sdm_journal_append(const Disk *disk, Header *header, GArray *records, GError **error)
{
    uint32_t *words = ARRAY_ITEMS(records, uint32_t);
    uint64_t start = header->journal_end, bytes = (uint64_t)records->len * WORD;
    for (size_t place = 0; place < records->len; place += HEAD_WORDS + words[place + SIZE_WORD]) {
        uint64_t checksum = checksum_of(words + place, start + place * WORD);
        memcpy(words + place, &checksum, sizeof checksum);
    }
    // A writer that was killed may have left records that it never committed.
    if (!sdm_disk_truncate(disk, start, error))
        return false;
    if (!sdm_disk_write(disk, words, bytes, start, error) || !sdm_disk_sync(disk, error)) {
        sdm_disk_truncate(disk, start, NULL);
        return false;
    }
    header->journal_end += bytes;
    return sdm_header_write(disk, header, error);
}

static bool is_intact(const Geometry *geometry, const uint32_t *record, size_t words_left,
                      uint64_t offset)
{
    if (words_left < HEAD_WORDS || words_left - HEAD_WORDS < record[SIZE_WORD])
        return false;
    uint64_t checksum = checksum_of(record, offset);
    return memcmp(record, &checksum, sizeof checksum) == 0 &&
           sdm_parcel_is_sound(geometry, record + HEAD_WORDS, record[SIZE_WORD]);
}

GArray *sdm_journal_read(const Disk *disk, const Header *header, const Geometry *geometry,
                         GError **error)
{
    uint64_t start = header->snapshot_end, size = (header->journal_end - start) / WORD;
    g_autoptr(GArray) records = g_array_set_size(ARRAY_NEW(uint32_t), MIN(size, INT32_MAX));
    const uint32_t *words = ARRAY_ITEMS(records, uint32_t);
    if (!sdm_disk_read(disk, records->data, (size_t)records->len * WORD, start, error))
        return NULL;
    for (size_t place = 0; place < size; place += HEAD_WORDS + words[place + SIZE_WORD])
        if (!is_intact(geometry, words + place, records->len - place, start + place * WORD)) {
            (void)fail_damaged(disk, start + place * WORD, error,
                               "a record of the journal fails its checksum");
            return NULL;
        }
    return g_steal_pointer(&records);
}

bool sdm_journal_next(const GArray *records, size_t *place, Parcel *parcel)
{
    if (*place >= records->len)
        return false;
    const uint32_t *record = ARRAY_ITEMS(records, uint32_t) + *place;
    *parcel = sdm_parcel_view(record + HEAD_WORDS);
    *place += HEAD_WORDS + record[SIZE_WORD];
    return true;
}
