// What it costs to send a value from one part to another.
#pragma once

#include <bpar/placement.h>

#include <glib.h>

#include <stdlib.h>

typedef enum { TOPOLOGY_BROADCAST, TOPOLOGY_RING, TOPOLOGY_MESH } Topology;
enum { TOPOLOGY_COUNT = TOPOLOGY_MESH + 1 };

typedef struct {
    Topology topology;
    int parts;
    int grid[2]; // a mesh is as square as can be, and does not wrap round
} Routes;

static inline Routes routes_of(Topology topology, int parts)
{
    Routes routes = {.topology = topology, .parts = parts};
    bpar_choose_grid(2, (long[]){parts, parts}, parts, routes.grid);
    return routes;
}

static inline int route_cost(const Routes *routes, int from, int to)
{
    int columns = routes->grid[1];
    if (routes->topology == TOPOLOGY_MESH)
        return abs(from / columns - to / columns) + abs(from % columns - to % columns);
    if (routes->topology == TOPOLOGY_RING)
        return MIN(abs(from - to), routes->parts - abs(from - to));
    return from != to;
}
