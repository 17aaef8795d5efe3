// The store: what it keeps, what it refuses, and how little of it a read loads.
#include "common/memory.h"
#include "sdm/memory/memory.h"
#include "tests/sdm/helpers.h"

#include <glib/gstdio.h>

#include <unistd.h>

static const bpar_sdm_parameters tiny = {BPAR_SDM_CS, 30, 6, .cells = 200};
static const bpar_sdm_parameters roomy = {BPAR_SDM_CS, 200, 16, .cells = 300000};

// Each test has an empty folder, and leaves at most this file in it.
static char *path;

static int make_folder(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = g_dir_make_tmp("bpar-XXXXXX", NULL);
    path = g_build_filename(folder, "store", NULL);
    return !folder;
}

static int remove_folder(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_remove(path);
    g_free(path);
    return g_rmdir(folder);
}

static bpar_sdm *open_store(int flags)
{
    bpar_sdm *memory = NULL;
    assert_done(memory = bpar_sdm_open(path, flags, &error));
    return memory;
}

// The first `cells` vectors go into the snapshot, and the next `journal` after it.
static void make_store(const bpar_sdm_parameters *parameters, Workload *workload, long cells,
                       long journal)
{
    g_autoptr(bpar_sdm) memory = new_memory(parameters, 0);
    write_range(memory, workload, 0, cells);
    assert_done(bpar_sdm_save_as(memory, path, &error));
    write_range(memory, workload, cells, journal);
    assert_done(bpar_sdm_save(memory, &error));
}

static void assert_same_reads(bpar_sdm *memory, bpar_sdm *other, Workload *workload, long stored)
{
    bpar_sdm_vectors cues = workload_draw(workload, CUE_EXACT, 0, (double)stored / 50, 50);
    g_autoptr(GBytes) raw = read_raw(memory, &cues);
    g_autoptr(GBytes) expected = read_raw(other, &cues);
    assert_true(g_bytes_equal(raw, expected));
    assert_int_equal(bpar_sdm_facts_of(memory).writes, stored);
}

TEST(journal_and_snapshots_keep_every_write)
{
    static const long batches[] = {1, 20, 2500, 3, 900, 900, 1};
    g_autoptr(Workload) workload = workload_new(&roomy, 0.7, 1);
    g_autoptr(bpar_sdm) expected = new_memory(&roomy, 0);
    make_store(&roomy, workload, 0, 0);
    long stored = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(batches); stored += batches[i++]) {
        g_autoptr(bpar_sdm) before = open_store(0);
        g_autoptr(bpar_sdm) writer = open_store(BPAR_SDM_WRITABLE);
        write_range(writer, workload, stored, batches[i]);
        assert_done(bpar_sdm_save(writer, &error));
        assert_same_reads(before, expected, workload, stored); // a reader keeps its state
        write_range(expected, workload, stored, batches[i]);
        assert_same_reads(writer, expected, workload, stored + batches[i]);
        write_range(writer, workload, 0, 5); // never saved
    }
    g_autoptr(bpar_sdm) last = open_store(0);
    assert_same_reads(last, expected, workload, stored);
    const Header *header = &last->storage->header;
    assert_true(header->generation > 2 && header->journal_end > header->snapshot_end);
}

static void flip_bit(long offset)
{
    FILE *file = fopen(path, "r+");
    int byte = file && fseek(file, offset, SEEK_SET) == 0 ? fgetc(file) : EOF;
    assert_true(byte != EOF && fseek(file, offset, SEEK_SET) == 0 &&
                fputc(byte ^ 1 << offset % 8, file) != EOF);
    assert_true(file && fclose(file) == 0);
}

// The file is changed in place, since each rewriting would wait for the disk.
TEST(every_changed_or_lost_byte_is_noticed)
{
    g_autoptr(Workload) workload = workload_new(&tiny, 0, 1);
    make_store(&tiny, workload, 2, 2);
    GStatBuf status;
    assert_int_equal(g_stat(path, &status), 0);
    for (long place = 0; place < status.st_size; place++) {
        flip_bit(place);
        assert_refused(bpar_sdm_open(path, 0, &error), "damaged");
        flip_bit(place);
    }
    bpar_sdm_close(open_store(0));
    for (long size = status.st_size - 1; size >= 0; size--) {
        assert_int_equal(truncate(path, size), 0);
        assert_refused(bpar_sdm_open(path, 0, &error), "damaged");
    }
}

TEST(a_killed_writers_tail_is_ignored)
{
    g_autoptr(Workload) workload = workload_new(&tiny, 0, 1);
    make_store(&tiny, workload, 3, 3);
    FILE *file = fopen(path, "a");
    assert_true(file && fputs("half a record", file) >= 0 && fclose(file) == 0);
    g_autofree char *draft = g_strconcat(path, ".sdm-draft", NULL);
    assert_true(g_file_set_contents(draft, "half a snapshot", -1, NULL));
    g_autoptr(bpar_sdm) writer = open_store(BPAR_SDM_WRITABLE);
    write_range(writer, workload, 6, 3);
    assert_done(bpar_sdm_save(writer, &error));
    g_autoptr(bpar_sdm) expected = new_memory(&tiny, 0);
    g_autoptr(bpar_sdm) reader = open_store(0);
    write_range(expected, workload, 0, 9);
    assert_same_reads(reader, expected, workload, 9);
}

TEST(a_large_store_is_loaded_and_checked_by_the_block)
{
    enum { STORED = 4000 };
    g_autoptr(Workload) workload = workload_new(&roomy, 0, 1);
    make_store(&roomy, workload, STORED, 0);
    g_autoptr(bpar_sdm) memory = open_store(0);
    bpar_sdm_vectors cues = workload_draw(workload, CUE_EXACT, 0, 1, 1);
    g_bytes_unref(read_raw(memory, &cues));
    const Loader *loader = &memory->storage->loader;
    assert_in_range(loader->blocks - loader->blocks_left, 1, loader->blocks / 30);

    flip_bit((long)memory->storage->header.snapshot_end / 2);
    g_autoptr(bpar_sdm) damaged = open_store(0);
    assert_refused(bpar_sdm_check(damaged, &error), "fails its checksum");
    cues = workload_draw(workload, CUE_EXACT, 0, 1, STORED);
    g_autofree float *raw = ZEROED_NEW(float, (size_t)STORED *bpar_sdm_facts_of(damaged).sums);
    assert_refused(bpar_sdm_read_raw_batch(damaged, &cues, raw, NULL, &error),
                   "fails its checksum");
}

TEST(misuse_is_refused)
{
    g_autoptr(Workload) workload = workload_new(&tiny, 0, 1);
    g_autoptr(bpar_sdm) fresh = new_memory(&tiny, 0);
    assert_refused(bpar_sdm_save(fresh, &error), "no store yet");
    make_store(&tiny, workload, 1, 0);
    assert_refused(bpar_sdm_save_as(fresh, path, &error), "already such a file");
    g_autoptr(bpar_sdm) reader = open_store(0);
    assert_refused(bpar_sdm_write(reader, (uint32_t[]){1, 2, 3, 4}, 4, NULL, 0, 1, NULL, &error),
                   "BPAR_SDM_WRITABLE");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(journal_and_snapshots_keep_every_write),
        IN_FOLDER(every_changed_or_lost_byte_is_noticed),
        IN_FOLDER(a_killed_writers_tail_is_ignored),
        IN_FOLDER(a_large_store_is_loaded_and_checked_by_the_block),
        IN_FOLDER(misuse_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
