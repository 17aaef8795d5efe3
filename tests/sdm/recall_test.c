// What a user gets back, and what is refused.
#include "common/memory.h"
#include "sdm/experiment/trial.h"
#include "sdm/model/random.h"
#include "tests/sdm/helpers.h"

typedef struct {
    bpar_sdm_parameters parameters;
    bpar_sdm_decoder decoder;
    long stored, sample;
    double skew;
    int damage;
    bool has_other_values;
    uint32_t repeats; // of one more vector, beforehand
} Case;

static void write_repeatedly(bpar_sdm *memory, List vector, uint32_t repeats)
{
    enum { ONE_BY_ONE = 300 }; // past the first widening
    for (int i = 0; i <= ONE_BY_ONE; i++)
        assert_done(bpar_sdm_write(memory, vector.items, vector.count, NULL, 0,
                                   i < ONE_BY_ONE ? 1 : repeats - ONE_BY_ONE, NULL, &error));
}

static void assert_recalls(bpar_sdm *memory, List cue, List expected)
{
    g_autofree uint32_t *positions = ZEROED_NEW(uint32_t, bpar_sdm_facts_of(memory).most_ones);
    bpar_sdm_recall recall = {0};
    assert_done(bpar_sdm_read(memory, cue.items, cue.count, &recall, positions, &error));
    assert_true(recall.is_found && recall.confidence > 0.9);
    assert_int_equal(recall.ones, expected.count);
    assert_memory_equal(positions, expected.items, expected.count * sizeof *positions);
}

// The least percentages are for exact, cleared and moved cues. Nothing wrong may be found.
static void check(Case given, int exact, int cleared, int moved)
{
    g_autoptr(bpar_sdm) memory = new_memory(&given.parameters, 0);
    g_autoptr(Workload) workload =
        workload_new(&given.parameters, given.skew, MAX(given.damage, 1));
    bpar_sdm_vectors heavy = workload_draw(workload, CUE_EXACT, (double)given.stored, 1, 1);
    if (given.repeats)
        write_repeatedly(memory, list_at(&heavy, 0), given.repeats);
    g_autoptr(GArray) decoders = ARRAY_NEW(NamedDecoder);
    g_autoptr(GArray) scores = ARRAY_NEW(Score);
    g_array_append_vals(decoders, &(NamedDecoder){"", given.decoder, given.sample}, 1);
    Trial trial = {memory, true, workload, given.stored, 1, given.has_other_values, decoders};
    assert_done(trial_run(&trial, scores, &error));
    int least[CUE_KINDS] = {exact, cleared, moved, 0};
    for (Role cue = 0; cue <= CUE_UNKNOWN; cue++) {
        const Score *score = &g_array_index(scores, Score, cue);
        assert_in_range(100 * score->recalled, least[cue] * score->reads, 100 * score->reads);
        assert_int_equal(score->mistaken, 0);
    }
    if (given.repeats) {
        heavy = workload_draw(workload, CUE_EXACT, (double)given.stored, 1, 1);
        bpar_sdm_vectors cue = workload_draw(workload, CUE_CLEARED, (double)given.stored, 1, 1);
        assert_recalls(memory, list_at(&cue, 0), list_at(&heavy, 0));
    }
}

// The first has the paper's rows and active cells, with shorter vectors and so fewer cells.
static const bpar_sdm_parameters compressed = {BPAR_SDM_CS, 300, 16, 96, 4, .cells = 5000000};
static const bpar_sdm_parameters small = {BPAR_SDM_CS, 200, 16, .cells = 150000};

TEST(message_passing_recalls_under_load)
{
    check((Case){compressed, .stored = 20000, .sample = 1000}, 100, 100, 99);
    check((Case){small, .stored = 15000, .sample = 500}, 100, 99, 95);
}

TEST(the_other_decoders_recall)
{
    check((Case){small, BPAR_SDM_COSAMP, .stored = 2000, .sample = 100}, 100, 100, 98);
    check((Case){small, BPAR_SDM_LINEAR, .stored = 2000, .sample = 10}, 100, 100, 90);
}

TEST(heavy_damage_is_mended)
{
    check((Case){small, .stored = 1000, .sample = 300, .damage = 4}, 100, 100, 95);
}

TEST(values_at_other_addresses_are_recalled)
{
    check((Case){small, .stored = 3000, .sample = 500, .has_other_values = true}, 100, 100, 100);
}

TEST(skewed_data_is_recalled)
{
    bpar_sdm_parameters defaults = {BPAR_SDM_CS, 600, 16, .seed = 1};
    check((Case){defaults, .stored = 5000, .sample = 1000, .skew = 1}, 100, 99, 98);
}

TEST(popular_positions_make_no_match)
{
    bpar_sdm_parameters defaults = {BPAR_SDM_CS, 600, 16, .seed = 1};
    check((Case){defaults, .stored = 2000, .sample = 200, .skew = 1.5}, 97, 95, 88);
    check((Case){defaults, .stored = 2000, .sample = 200, .skew = 1.5, .has_other_values = true},
          90, 88, 45);
}

enum { FAMILIES = 10, FAMILY_ONES = 10, OWN_ONES = 6, MEMBER_ONES = FAMILY_ONES + OWN_ONES };

static List draw_member(int number, uint32_t *positions)
{
    draw_subset(draw(7, number), OWN_ONES, 500, positions);
    for (int i = 0; i < FAMILY_ONES; i++)
        positions[OWN_ONES + i] = 500 + number % FAMILIES * FAMILY_ONES + i;
    return (List){positions, MEMBER_ONES};
}

// Most strangers share their family's ones, and one or two more, with some member.
TEST(a_stranger_gets_no_member_of_its_family)
{
    enum { STORED = 500, READS = 100 };
    for (bpar_sdm_design design = BPAR_SDM_CS; design <= BPAR_SDM_JAECKEL; design += 2) {
        bpar_sdm_parameters parameters = {design, 600, MEMBER_ONES, .cells = 4000000};
        g_autoptr(bpar_sdm) memory = new_memory(&parameters, 0);
        uint32_t member[MEMBER_ONES], cue[MEMBER_ONES], positions[600];
        for (int i = 0; i < STORED; i++)
            assert_done(bpar_sdm_write(memory, draw_member(i, member).items, MEMBER_ONES, NULL, 0,
                                       1, NULL, &error));
        int found = 0;
        for (int i = 0; i < READS; i++) {
            bpar_sdm_recall recall = {0};
            draw_member(STORED + i, cue);
            assert_done(bpar_sdm_read(memory, cue, MEMBER_ONES, &recall, positions, &error));
            found += recall.is_found;
            draw_member(i, cue);
            cue[MEMBER_ONES - 1] = 500 + (i + 1) % FAMILIES * FAMILY_ONES;
            assert_recalls(memory, (List){cue, MEMBER_ONES}, draw_member(i, member));
        }
        assert_in_range(found, 0, READS / 100);
    }
}

TEST(heavy_values_are_recalled_from_far_cues)
{
    enum { STORED = 100 };
    uint32_t weights[STORED];
    for (int i = 0; i < STORED; i++)
        weights[i] = 1000;
    for (Role role = CUE_EXACT; role <= OTHER_VALUE; role += OTHER_VALUE) {
        g_autoptr(bpar_sdm) memory = new_memory(&small, 0);
        g_autoptr(Workload) workload = workload_new(&small, 0, 2);
        bpar_sdm_vectors values = workload_draw(workload, role, 0, 1, STORED);
        bpar_sdm_vectors addresses = workload_draw(workload, CUE_EXACT, 0, 1, STORED);
        bpar_sdm_vectors cues = workload_draw(workload, CUE_MOVED, 0, 1, STORED);
        assert_done(bpar_sdm_write_batch(memory, &addresses, &values, weights, NULL, &error));
        for (int i = 0; i < STORED; i++)
            assert_recalls(memory, list_at(&cues, i), list_at(&values, i));
    }
}

TEST(a_memory_recalls_up_to_its_capacity_and_invents_nothing_beyond)
{
    bpar_sdm_parameters tiny = {BPAR_SDM_CS, 200, 16, .mask_bits = 3, .cells = 60000};
    g_autoptr(bpar_sdm) memory = new_memory(&tiny, 0);
    long capacity = bpar_sdm_facts_of(memory).capacity;
    assert_true(capacity > 28000);
    check((Case){tiny, .stored = capacity, .sample = 1000}, 99, 97, 0);
    check((Case){tiny, .stored = 4 * capacity, .sample = 1000}, 0, 0, 0);
}

TEST(the_default_memory_takes_two_million)
{
    g_autoptr(bpar_sdm) memory =
        new_memory(&(bpar_sdm_parameters){BPAR_SDM_CS, 600, .ones = 16}, 0);
    assert_true(bpar_sdm_facts_of(memory).capacity >= 2000000);
}

TEST(a_vector_inside_another_is_recalled)
{
    enum { PAIRS = 300, INNER = 12 };
    g_autoptr(bpar_sdm) memory = new_memory(&small, 0);
    g_autoptr(Workload) workload = workload_new(&small, 0, 1);
    write_range(memory, workload, 0, PAIRS);
    bpar_sdm_vectors outer = workload_draw(workload, CUE_EXACT, 0, 1, PAIRS);
    int found = 0;
    for (int i = 0; i < PAIRS; i++) {
        List whole = list_at(&outer, i);
        uint32_t positions[64];
        bpar_sdm_recall recall = {0};
        assert_done(bpar_sdm_write(memory, whole.items, INNER, NULL, 0, 1, NULL, &error));
        assert_done(bpar_sdm_read(memory, whole.items, INNER, &recall, positions, &error));
        found += recall.ones == INNER && !memcmp(positions, whole.items, INNER * sizeof *positions);
        assert_recalls(memory, whole, whole);
    }
    assert_in_range(found, PAIRS * 92 / 100, PAIRS);
}

TEST(the_classic_designs_recall)
{
    for (bpar_sdm_design design = BPAR_SDM_KANERVA; design <= BPAR_SDM_JAECKEL; design++)
        for (bpar_sdm_decoder decoder = BPAR_SDM_VOTES; decoder <= BPAR_SDM_SIGNS; decoder++) {
            bpar_sdm_parameters dense = {design, 256, .cells = 30000};
            bpar_sdm_parameters sparse = {design, 200, 16, .cells = 60000};
            check((Case){dense, decoder, .stored = 200, .sample = 200, .damage = 10}, 100, 100, 99);
            check((Case){sparse, decoder, .stored = 50, .sample = 50}, 100, 100, 98);
        }
}

TEST(a_heavy_vector_hides_no_other)
{
    bpar_sdm_parameters kanerva = {BPAR_SDM_KANERVA, 256, .cells = 30000};
    bpar_sdm_parameters jaeckel = {BPAR_SDM_JAECKEL, 200, 16, .cells = 60000};
    check((Case){small, .stored = 3000, .sample = 3000, .repeats = 100000}, 100, 100, 100);
    check((Case){kanerva, .stored = 200, .sample = 200, .repeats = 100000}, 100, 100, 100);
    check((Case){jaeckel, .stored = 500, .sample = 500, .repeats = 100000}, 100, 100, 100);
}

TEST(vectors_may_differ_in_their_ones)
{
    enum { EACH = 40 };
    g_autoptr(bpar_sdm) memory = new_memory(&small, 0);
    for (int pass = 0; pass < 2; pass++)
        for (int ones = 10; ones <= 26; ones += 4) {
            bpar_sdm_parameters own = {.length = small.length, .ones = ones, .seed = ones};
            g_autoptr(Workload) workload = workload_new(&own, 0, 1);
            if (pass == 0)
                write_range(memory, workload, 0, EACH);
            bpar_sdm_vectors cues = workload_draw(workload, CUE_CLEARED, 0, 1, EACH);
            bpar_sdm_vectors vectors = workload_draw(workload, CUE_EXACT, 0, 1, EACH);
            for (int i = 0; pass == 1 && i < EACH; i++)
                assert_recalls(memory, list_at(&cues, i), list_at(&vectors, i));
        }
}

TEST(the_cache_follows_writes)
{
    static const uint32_t address[] = {9, 1, 150, 33, 47, 58, 61, 72, 88, 99, 101, 120};
    static const uint32_t old[] = {1, 2, 3, 4, 5, 6}, new[] = {11, 12, 13, 14, 15, 16};
    g_autoptr(bpar_sdm) memory = new_memory(&small, 0);
    List cue = {address, G_N_ELEMENTS(address)};
    assert_done(bpar_sdm_write(memory, address, cue.count, old, 6, 1, NULL, &error));
    assert_recalls(memory, cue, (List){old, 6});
    assert_recalls(memory, cue, (List){old, 6});
    assert_done(bpar_sdm_write(memory, address, cue.count, new, 6, 9, NULL, &error));
    assert_recalls(memory, cue, (List){new, 6});
}

TEST(an_empty_memory_finds_nothing)
{
    g_autoptr(bpar_sdm) memory = new_memory(&small, 0);
    uint32_t cue[] = {1, 20, 30, 45, 50, 66, 70, 81, 99, 100}, positions[64];
    for (int ones = 0; ones <= 10; ones += 2) {
        bpar_sdm_recall recall = {true, 1, 1, -1};
        assert_done(bpar_sdm_read(memory, cue, ones, &recall, positions, &error));
        assert_true(!recall.is_found && recall.confidence == 0 && recall.ones == 0);
        assert_true(ones > 2 ? recall.active >= 0 : recall.active == 0);
    }
}

TEST(a_bad_batch_writes_nothing)
{
    g_autoptr(bpar_sdm) memory = new_memory(&small, 0);
    uint32_t positions[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 5, 6, 7, 200};
    bpar_sdm_vectors vectors = {2, (long[]){0, 10, 14}, positions};
    long active[2];
    bpar_sdm_error blamed;
    assert_false(bpar_sdm_write_batch(memory, &vectors, NULL, NULL, active, &blamed));
    assert_int_equal(blamed.vector, 1);
    positions[13] = 5;
    assert_refused(bpar_sdm_write_batch(memory, &vectors, NULL, NULL, active, &error),
                   "5 is given twice");
    positions[13] = 8;
    assert_refused(bpar_sdm_write_batch(memory, &vectors, NULL, (uint32_t[]){1, 0}, active, &error),
                   "weight");
    assert_refused(bpar_sdm_write(memory, positions, 2, NULL, 0, 1, NULL, &error), "not 2");
    assert_int_equal(bpar_sdm_facts_of(memory).writes, 0);
    g_autoptr(GBytes) bytes = read_raw(memory, &vectors);
    const float *raw = g_bytes_get_data(bytes, NULL);
    for (size_t i = 0; i < g_bytes_get_size(bytes) / sizeof *raw; i++)
        assert_true(raw[i] == 0);
}

TEST(bad_parameters_are_refused)
{
    static const struct {
        bpar_sdm_parameters parameters;
        const char *cause;
    } cases[] = {
        {{.length = 1}, "the length"},
        {{.length = 600}, "the number of ones"},
        {{.length = 600, .ones = 400}, "the ones"},
        {{.length = 600, .ones = 16, .rows = 20}, "the rows"},
        {{.length = 600, .ones = 16, .counter_bits = 12}, "counters have"},
        {{.length = 600, .ones = 16, .radius = 3}, "only Kanerva"},
        {{.length = 600, .ones = 16, .mask_bits = 9}, "the mask bits"},
        {{BPAR_SDM_KANERVA, 1000, .cells = 1L << 39}, "GB of memory"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(bpar_sdm_new(&cases[i].parameters, 0, &error), cases[i].cause);
    g_autoptr(bpar_sdm) memory = new_memory(&small, 0);
    assert_refused(
        bpar_sdm_set_options(memory, &(bpar_sdm_options){.decoder = BPAR_SDM_SIGNS}, &error),
        "not for CS-SDM");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(message_passing_recalls_under_load),
        cmocka_unit_test(the_other_decoders_recall),
        cmocka_unit_test(heavy_damage_is_mended),
        cmocka_unit_test(values_at_other_addresses_are_recalled),
        cmocka_unit_test(skewed_data_is_recalled),
        cmocka_unit_test(popular_positions_make_no_match),
        cmocka_unit_test(a_stranger_gets_no_member_of_its_family),
        cmocka_unit_test(heavy_values_are_recalled_from_far_cues),
        cmocka_unit_test(a_memory_recalls_up_to_its_capacity_and_invents_nothing_beyond),
        cmocka_unit_test(the_default_memory_takes_two_million),
        cmocka_unit_test(a_vector_inside_another_is_recalled),
        cmocka_unit_test(the_classic_designs_recall),
        cmocka_unit_test(a_heavy_vector_hides_no_other),
        cmocka_unit_test(vectors_may_differ_in_their_ones),
        cmocka_unit_test(the_cache_follows_writes),
        cmocka_unit_test(an_empty_memory_finds_nothing),
        cmocka_unit_test(a_bad_batch_writes_nothing),
        cmocka_unit_test(bad_parameters_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
