// The host's side: sorting and queueing, and files of numbers.
#include "support/unit.h"

#include "host/rows.h"
#include "host/sorter.h"
#include "machine/agenda.h"

#include <string.h>

static int compare_keys(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    const Token *a = left, *b = right;
    return (a->datum.key > b->datum.key) - (a->datum.key < b->datum.key);
}

// A token's value is its place in the order of arrival.
static void assert_sorted(Sorter *sorter, long count)
{
    BuranDatum last = {0, {.integer = -1}};
    long sum = 0;
    for (const Token *token; (token = buran_sorter_next(sorter)); last = token->datum) {
        assert_true(
            last.key < token->datum.key ||
            (last.key == token->datum.key && last.value.integer < token->datum.value.integer));
        sum += token->datum.value.integer + 1;
    }
    assert_int_equal(sum, count * (count + 1) / 2);
}

TEST(the_sorter_is_stable_in_memory_and_on_disk)
{
    const long counts[] = {0, 1, 8192, 8193, 50000}, disorders[] = {0, 30, 5000};
    Random random = {1};
    for (size_t d = 0; d < G_N_ELEMENTS(disorders); d++) {
        g_autoptr(Sorter) sorter = buran_sorter_new(compare_keys, NULL);
        for (size_t c = 0; c < G_N_ELEMENTS(counts); c++) {
            for (long i = 0; i < counts[c]; i++) {
                BuranKey key = i / 16 + random_between(&random, 0, disorders[d]);
                buran_sorter_add(sorter, &(Token){.datum = {key, {.integer = i}}});
            }
            assert_sorted(sorter, counts[c]);
            buran_sorter_rewind(sorter);
            assert_sorted(sorter, counts[c]);
        }
    }
}

// Returns the earliest of the list, the first among equals, and removes it.
static Appointment take_by_scan(GArray *list)
{
    const Appointment *items = (const Appointment *)list->data;
    guint best = 0;
    for (guint i = 1; i < list->len; i++)
        best = items[i].turn < items[best].turn ? i : best;
    Appointment first = items[best];
    g_array_remove_index(list, best);
    return first;
}

TEST(the_agenda_gives_the_order_of_a_scan)
{
    const double steps[] = {0, 0x1p-1074, 0x1p-44, 0.86, 1, 1e9};
    Random random = {2};
    Agenda agenda = {0};
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Appointment));
    for (size_t round = 0; round < 4 * G_N_ELEMENTS(steps); round++) {
        double step = steps[round % G_N_ELEMENTS(steps)], now = (double)(round % 4);
        for (int serial = 0; serial < 1500 || list->len; serial++) {
            if (serial < 1500 && (!list->len || random_between(&random, 0, 3))) {
                double turn = now + step * (double)random_between(&random, 0, 99);
                g_array_append_vals(list, &(Appointment){.turn = turn, .core = serial}, 1);
                buran_agenda_add(&agenda, (Appointment){.turn = turn, .core = serial});
                continue;
            }
            Appointment expected = take_by_scan(list);
            now = expected.turn;
            assert_true(buran_agenda_next_turn(&agenda) == now);
            assert_int_equal(buran_agenda_take(&agenda).core, expected.core);
            assert_int_equal(agenda.count, list->len);
        }
    }
    buran_agenda_clear(&agenda);
}

static bool note_row(const BuranValue *row, int64_t count, Place place, void *text, GError **error)
{
    (void)place, (void)error;
    for (int64_t i = 0; i < count; i++)
        g_string_append_printf(text, i + 1 < count ? "%g " : "%g|", row[i].real);
    return true;
}

static void assert_reads(const char *file, Type type, const char *expected)
{
    Lines lines;
    buran_lines_of_text(&lines, "f", file, strlen(file));
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    buran_read_rows(lines, type, note_row, text, &error);
    assert_string_equal(error ? error->message : text->str, expected);
}

TEST(a_table_reads_the_same_however_it_was_saved)
{
    const char *const files[] = {
        "1,-2.5\n3,4000\n",
        "\uFEFF1,-2.5\r\n\r\n3,4e3",
        "Readings, 2024\n\nx,y\n1, -2.5,,\n,,\n+3,4000.0,,\n",
        "x,y\r1,-2.5\r3,4000\r",
        "x;y\n1;-2,5\n3;4000\n",
        "x\ty\n1\t-2.5\n3\t4000\t\n",
        "# comment\n  1   -2.5\n  3   4000\n",
        "\"x\",\"y\"\n\"1\",\"-2,5\"\n\"3\",\"4000\"\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_reads(files[i], TYPE_REAL, "1 -2.5|3 4000|");
}

TEST(faults_in_tables_are_placed_and_named)
{
    assert_reads("x,y\n", TYPE_REAL, "f: there is no row of numbers");
    assert_reads("1,2\n3,x\n", TYPE_REAL, "f:2:3: 'x' is not a number");
    assert_reads("1,,2\n", TYPE_REAL, "f:1:3: '' is not a number");
    assert_reads("1.5\n", TYPE_INTEGER, "f:1:1: '1.5' is not an integer");
    assert_reads("1e999\n", TYPE_REAL, "f:1:1: '1e999' is too large for a real");
    assert_reads("1;1,234\n", TYPE_REAL,
                 "f:1:3: '1,234' is ambiguous, since a comma may mark thousands; write it with a "
                 "point, or without");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sorter_is_stable_in_memory_and_on_disk),
        cmocka_unit_test(the_agenda_gives_the_order_of_a_scan),
        cmocka_unit_test(a_table_reads_the_same_however_it_was_saved),
        cmocka_unit_test(faults_in_tables_are_placed_and_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
