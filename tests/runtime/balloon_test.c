#include "memory/balloon.h"

#include "support/unit.h"

#include <string.h>

static long pages_below(long order, char *text)
{
    FILE *file = fmemopen(text, strlen(text), "r");
    long pages = bpar_free_pages_below(file, order);
    fclose(file);
    return pages;
}

TEST(fragments_of_all_zones_add_up)
{
    char text[] = "Node 0, zone      DMA      0      0      0      1      3 \n"
                  "Node 0, zone    DMA32      3      4      4      2    752 \n"
                  "Node 12, zone   Normal 1234567   1000     10      1    273 \n";
    assert_int_equal(pages_below(1, text), 1234570);
    assert_int_equal(pages_below(4, text), 1234570 + 2 * 1004 + 4 * 14 + 8 * 4);
}

TEST(other_text_counts_for_nothing)
{
    char text[] = "Zone 7 1 2 3\n\nNode 0, zone Normal\n";
    assert_int_equal(pages_below(9, text), 0);
}

TEST(a_modest_array_keeps_its_huge_pages)
{
    assert_false(bpar_balloon_favours_small_pages(16 << 20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fragments_of_all_zones_add_up),
        cmocka_unit_test(other_text_counts_for_nothing),
        cmocka_unit_test(a_modest_array_keeps_its_huge_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
