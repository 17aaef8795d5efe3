#include "common/table.h"

// Last, since cmocka has a `fail` of its own.
#include "support/unit.h"

#include <string.h>

TEST(no_bytes_have_no_line)
{
    g_autoptr(GBytes) bytes = g_bytes_new(NULL, 0);
    Table table;
    assert_true(table_open(&table, "empty", bytes, NULL));
    assert_false(table_next_line(&table));
}

TEST(a_long_field_is_cut_between_characters)
{
    static const char text[] = "1;x€€€€€€€€€€€€x€€€€";
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    g_autoptr(GError) error = NULL;
    Table table;
    assert_true(table_open(&table, "prices", bytes, NULL) && table_next_line(&table));
    assert_int_equal(table_numbers(&table, (double[2]){0}, 2, &error), -1);
    assert_string_equal(
        error->message,
        "prices:1: column 2 holds \"x€€€€€€€€€€€€x\", which is not a finite number");
}

enum { MOST_PIECES = 40, MOST_FIELDS = 4 * MOST_PIECES };

static void assert_line_reads_as_its_fields(Table *table)
{
    Table slow = *table;
    Span fields[MOST_FIELDS];
    double values[MOST_FIELDS], expected[MOST_FIELDS];
    int count = table_fields(table, fields, MOST_FIELDS), read = 0;
    while (read < count && table_number(&slow, fields[read], &expected[read]))
        read++;
    assert_int_equal(table_numbers(table, values, MOST_FIELDS, NULL), read < count ? -1 : count);
    for (int i = 0; read == count && i < count; i++)
        assert_true(values[i] == expected[i]);
    assert_true(table->point == slow.point && table->has_met_point == slow.has_met_point);
}

// Whole lines have a fast path.
TEST(lines_read_as_their_fields_do)
{
    static const char *const pieces[] = {"1", "25", "907", "12345678", "0", "4",  ".",  "-",   "e3",
                                         ",", ",",  ";",   "\t",       " ", "\"", "\n", "\r\n"};
    Random random = {1};
    for (int trial = 0; trial < 20000; trial++) {
        g_autoptr(GString) text = g_string_new("");
        for (int i = 0; i < MOST_PIECES; i++)
            g_string_append(text, pieces[random_between(&random, 0, G_N_ELEMENTS(pieces) - 1)]);
        g_autoptr(GBytes) bytes = g_bytes_new(text->str, text->len);
        Table table;
        assert_true(table_open(&table, "random", bytes, NULL));
        while (table_next_line(&table))
            assert_line_reads_as_its_fields(&table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_bytes_have_no_line),
        cmocka_unit_test(a_long_field_is_cut_between_characters),
        cmocka_unit_test(lines_read_as_their_fields_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
