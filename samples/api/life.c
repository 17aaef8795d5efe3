// Conway's Life on a torus, written for the runtime's API. A glider is back where it began after
// 4 * SIZE generations, on any number of ranks.
#include <bpar/bpar.h>

#include <stdio.h>
#include <string.h>

enum { SIZE = 96 };

static void step_block(const bpar_local_block *next, const bpar_local_block *now)
{
    long row = now->stride[0], width = now->box.end[1] - now->box.begin[1];
    for (long i = now->box.begin[0]; i < now->box.end[0]; i++) {
        const long start[BPAR_DIMS] = {i, now->box.begin[1]};
        const char *cell = bpar_block_element(now, start);
        char *result = bpar_block_element(next, start);
        for (long j = 0; j < width; j++, cell++) {
            int around = cell[-row - 1] + cell[-row] + cell[-row + 1] + cell[-1] + cell[1] +
                         cell[row - 1] + cell[row] + cell[row + 1];
            result[j] = (char)(around == 3 || (around == 2 && *cell));
        }
    }
}

static void step(bpar_distributed *next, bpar_distributed *now)
{
    bpar_update_halos(now);
    long count;
    const bpar_local_block *from = bpar_local_blocks(now, &count);
    const bpar_local_block *to = bpar_local_blocks(next, &count);
    for (long i = 0; i < count; i++)
        step_block(&to[i], &from[i]);
}

static bpar_layout torus(void)
{
    bpar_layout layout = {
        .element_bytes = 1, .extent = {SIZE, SIZE}, .halo = {1, 1}, .periodic = {true, true}};
    int grid[2];
    bpar_choose_grid(2, layout.extent, bpar_ranks(), grid);
    layout.placement = bpar_placement_blocks(2, layout.extent, grid);
    return layout;
}

int main(void)
{
    static char first[SIZE][SIZE] = {{0, 1, 0}, {0, 0, 1}, {1, 1, 1}}, last[SIZE][SIZE];
    bpar_init();
    bpar_layout layout = torus();
    bpar_distributed *boards[] = {bpar_distributed_new(&layout), bpar_distributed_new(&layout)};

    bpar_scatter_array(boards[0], 0, first);
    for (int generation = 0; generation < 4 * SIZE; generation++)
        step(boards[(generation + 1) % 2], boards[generation % 2]);
    bpar_gather_array(boards[0], 0, last);

    bool lost = bpar_rank() == 0 && memcmp(first, last, sizeof first) != 0;
    if (bpar_rank() == 0)
        puts(lost ? "the glider is lost" : "the glider is home");
    bpar_distributed_free(boards[0]);
    bpar_distributed_free(boards[1]);
    bpar_finalize();
    return lost;
}
