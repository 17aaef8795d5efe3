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

static void assert_no_shorter(const char *text, float value)
{
    int digits = 0, significant = 0;
    for (; *text && *text != 'e'; text++) {
        digits += g_ascii_isdigit(*text) && (digits > 0 || *text != '0');
        if (*text >= '1' && *text <= '9')
            significant = digits;
    }
    char shorter[32];
    g_snprintf(shorter, sizeof shorter, "%.*e", MAX(significant - 2, 0), value);
    assert_true(significant <= 1 || strtof(shorter, NULL) != value);
}

TEST(printed_numbers_read_back_exactly)
{
    Random random = {1};
    for (int i = 0; i < 100000; i++) {
        char text[3 * NUMBER_MOST_CHARACTERS];
        float value = i < 277 ? ldexpf(1, i - 149) : random_bits(&random);
        *number_format(text, value) = '\0';
        assert_true(strlen(text) < NUMBER_MOST_CHARACTERS);
        assert_true(strtof(text, NULL) == value);
        assert_no_shorter(text, value);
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

TEST(many_digits_with_a_low_exponent_are_not_zero)
{
    static const char text[] = "-12345.634567891e-301";
    double read = 0;
    assert_non_null(number_parse(text, text + strlen(text), '.', &read));
    assert_true(fabs(read / -12345.634567891e-301 - 1) <= 1e-15);
}

static long parse_list(const char *text, long length, double *values, long capacity)
{
    // An exact copy lets a sanitizer see a read past the limit.
    g_autofree char *copy = g_memdup2(text, strlen(text));
    return number_parse_list(
        &(NumberList){copy, copy + length, copy + strlen(text), ';', '.', false}, values, capacity);
}

TEST(a_list_gives_what_its_fields_do)
{
    enum { MOST = 40 };
    static const char forms[] = "efg";
    Random random = {3};
    for (int trial = 0; trial < 2000; trial++) {
        double expected[MOST], found[MOST];
        long count = random_between(&random, 1, MOST);
        g_autoptr(GString) text = g_string_new("");
        for (long i = 0; i < count; i++) {
            char field[G_ASCII_DTOSTR_BUF_SIZE], format[16];
            g_snprintf(format, sizeof format, "%%.%ld%c", random_between(&random, 0, 20),
                       forms[random_between(&random, 0, 2)]);
            g_ascii_formatd(field, sizeof field, format,
                            (double)random_between(&random, -99999, 99999) /
                                (trial % 2 ? 700 : 9000));
            number_parse(field, field + strlen(field), '.', expected + i);
            g_string_append_printf(text, "%s%s", i ? ";" : "", field);
        }
        long length = (long)text->len;
        g_string_append(text, "\n1;2;3;4");
        assert_int_equal(parse_list(text->str, length, found, MOST), count);
        for (long i = 0; i < count; i++)
            assert_true(found[i] == expected[i]);
        assert_int_equal(parse_list(text->str, length, found, count - 1), -1);
    }
}

TEST(other_text_is_no_list)
{
    static const char *const texts[] = {"1;",     ";1", "1;;2", "1; 2", "1;2x", "1.2.3",
                                        "1;\xb2", "-",  "-.",   "1.2e", "1e39"};
    double values[4];
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *text = g_strconcat(texts[i], "\n1;2;3;4", NULL);
        assert_int_equal(parse_list(text, (long)strlen(texts[i]), values, 4), -1);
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
        cmocka_unit_test(many_digits_with_a_low_exponent_are_not_zero),
        cmocka_unit_test(a_list_gives_what_its_fields_do),
        cmocka_unit_test(other_text_is_no_list),
        cmocka_unit_test(other_text_is_no_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
