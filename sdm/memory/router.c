#include "sdm/memory/router.h"

#include "sdm/backend/finder.h"

struct Router {
    Model whole; // the geometry and selectors of a rank that had all cells
    const Kernels *kernels;
    Finder finder;
    int ranks;
    CellRange ranges[]; // of each rank
};

Router *sdm_router_new(const Group *group, const Geometry *geometry)
{
    long cells = geometry->parameters.cells;
    if (group->size == 1 || geometry->activation != ACTIVATE_SUBSETS || cells > UINT32_MAX)
        return NULL;
    Router *router = g_malloc0(sizeof *router + group->size * sizeof *router->ranges);
    router->whole.geometry = *geometry;
    sdm_selectors_init(&router->whole.selectors, geometry, (CellRange){0, cells});
    router->kernels = sdm_kernels();
    router->ranks = group->size;
    for (int rank = 0; rank < group->size; rank++)
        router->ranges[rank] = sdm_group_cells(group, rank, cells);
    return router;
}

void sdm_router_free(Router *router)
{
    sdm_selectors_clear(&router->whole.selectors);
    sdm_finder_clear(&router->finder);
    g_free(router);
}

// Without a branch, so it writes one cell past those that it keeps.
static uint32_t keep_range(List cells, CellRange range, uint32_t *kept)
{
    uint32_t count = 0;
    for (int i = 0; i < cells.count; i++) {
        uint32_t cell = kept[count] = cells.items[i] - (uint32_t)range.first;
        count += cell < range.count;
    }
    return count;
}

// A pass for each rank is faster than a sort. A home's share falls as the ranks grow, so the passes
// take about a cycle for each active cell of the whole batch.
Batch sdm_route(Router *router, const Batch *addresses, Lists *routed)
{
    Batch active = sdm_find_cells(&router->finder, router->kernels, &router->whole, addresses);
    uint32_t *start = lists_resize(routed, (long)router->ranks * active.count);
    uint32_t *cells = lists_reserve(routed, active.starts[active.count] + 1L);
    for (int rank = 0; rank < router->ranks; rank++)
        for (int i = 0; i < active.count; i++, start++)
            start[1] =
                *start + keep_range(batch_list(&active, i), router->ranges[rank], cells + *start);
    return lists_view(routed);
}
