#include "common/number.h"
#include "support/unit.h"

#include <glib.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static float random_bits(Random *random)
{
    union {
        uint32_t bits;
        float value;
    } number = {(uint32_t)random_between(random, 0, UINT32_MAX)};
    return isfinite(number.value) ? number.value : FLT_MAX;
}

static void assert_printed(float value, const char *expected)
{
    char text[3 * NUMBER_MOST_CHARACTERS];
    *number_format(text, value) = '\0';
    assert_string_equal(text, expected);
}

TEST(numbers_print_as_people_write_them)
{
    assert_printed(0.1f, "0.1");
    assert_printed(-32, "-32");
    assert_printed(1500000, "1500000");
    assert_printed(0.00012345678f, "0.00012345678");
    assert_printed(1.5e-7f, "1.5e-07");
    assert_printed(1e20f, "1e+20");
    assert_printed(-0.0f, "0");
    assert_printed(-INFINITY, "-inf");
    assert_printed(NAN, "nan");
}

TEST(printed_numbers_read_back_exactly)
{
    Random random = {1};
    for (int i = 0; i < 100000; i++) {
        char text[3 * NUMBER_MOST_CHARACTERS];
        float value = random_bits(&random);
        *number_format(text, value) = '\0';
        assert_true(strlen(text) < NUMBER_MOST_CHARACTERS);
        assert_true(strtof(text, NULL) == value);
    }
}

TEST(numbers_are_read_as_libc_reads_them)
{
    Random random = {2};
    for (int i = 0; i < 50000; i++) {
        int digits = (int)random_between(&random, 0, 30);
        double value = random_bits(&random), read;
        g_autofree char *text = g_strdup_printf(i % 2 ? "%.*e" : "%+.*f", digits, value);
        assert_ptr_equal(number_parse(text, text + strlen(text), '.', &read), text + strlen(text));
        assert_true(fabs(read - strtod(text, NULL)) <= 1e-15 * fabs(read));
    }
}

TEST(other_text_is_no_number)
{
    static const char *const texts[] = {"", "-", ".", "e5", "1e", "1e+", "nan", "+-1"};
    double value;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_null(number_parse(texts[i], texts[i] + strlen(texts[i]), '.', &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_print_as_people_write_them),
        cmocka_unit_test(printed_numbers_read_back_exactly),
        cmocka_unit_test(numbers_are_read_as_libc_reads_them),
        cmocka_unit_test(other_text_is_no_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
