// Stores two vectors, and recalls one from a cue with a lost 1 and a wrong one.
//
//     mpicc recall.c $(pkg-config --cflags --libs bpar-sdm) -o recall && ./recall
#include <bpar/sdm.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ONES = 12 };

static void check(bool is_done, const bpar_sdm_error *error)
{
    if (!is_done) {
        fprintf(stderr, "recall: %s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    static const uint32_t first[ONES] = {3, 41, 59, 126, 153, 258, 297, 323, 384, 462, 533, 598};
    static const uint32_t second[ONES] = {2, 71, 82, 118, 184, 259, 304, 352, 360, 428, 471, 526};
    static const uint32_t cue[ONES] = {3, 41, 59, 126, 153, 200, 297, 323, 384, 462, 533, 598};

    bpar_sdm_error error;
    bpar_sdm *memory = bpar_sdm_new(&(bpar_sdm_parameters){.length = 600, .ones = ONES}, 0, &error);
    check(memory, &error);
    check(bpar_sdm_write(memory, first, ONES, NULL, 0, 1, NULL, &error), &error);
    check(bpar_sdm_write(memory, second, ONES, NULL, 0, 1, NULL, &error), &error);

    bpar_sdm_recall recall;
    uint32_t *positions = calloc(bpar_sdm_facts_of(memory).most_ones, sizeof *positions);
    check(bpar_sdm_read(memory, cue, ONES, &recall, positions, &error), &error);
    printf("confidence %.2f, from %ld cells:", recall.confidence, recall.active);
    for (int i = 0; i < recall.ones; i++)
        printf(" %u", positions[i]);
    putchar('\n');

    bool is_right = recall.ones == ONES && memcmp(positions, first, sizeof first) == 0;
    free(positions);
    bpar_sdm_close(memory);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
