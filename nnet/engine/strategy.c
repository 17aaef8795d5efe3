#include "engine/strategy.h"

#include "common/team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Costs, in the time that one connection takes for a lone sample.
enum {
    STEP_COST = 20000,    // of a step's transfers
    SETUP_PASSES = 20,    // over the connections, to send the weights
    MAPPING_PASSES = 200, // over the sparse ones, to map them
};

enum { BATCH_FOR_A_RANK = 1024, MOST_BATCH_FLOATS = 1 << 26 };

static long weight_bytes(const Network *network, long *sparse_connections)
{
    *sparse_connections = 0;
    for (int index = 0; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        *sparse_connections += layer_is_dense(layer) ? 0 : layer_source_count(layer);
    }
    return network_connection_count(network) * (long)sizeof(float) +
           *sparse_connections * (long)sizeof(int);
}

Strategy strategy_choose(const Network *network, long rows, long batch, int ranks, long memory)
{
    long sparse;
    if (weight_bytes(network, &sparse) > memory)
        return (Strategy){true, "the weights do not fit on each rank"};
    long sharers = network->has_feedback ? 1 : MIN(batch, ranks);
    if (sharers == ranks)
        return (Strategy){false, "the weights fit on each rank, and that is faster"};
    double connections = (double)network_connection_count(network);
    double by_samples = (double)rows * connections / (double)sharers;
    double by_neurons =
        (double)rows * (connections / ranks + (double)STEP_COST * network_step_count(network)) +
        SETUP_PASSES * connections + MAPPING_PASSES * (double)sparse;
    if (by_neurons < by_samples)
        return (Strategy){true, "too few samples run at once to share them out"};
    return (Strategy){false, "splitting the neurons would cost more than it saves"};
}

long strategy_batch(const Network *network, int ranks)
{
    long room = MOST_BATCH_FLOATS / MAX(network->output_count, 1);
    return MIN((long)BATCH_FOR_A_RANK * ranks, MAX(room, ranks));
}

static long available_bytes(void)
{
    static const char key[] = "MemAvailable:";
    g_autofree char *text = NULL;
    const char *line =
        g_file_get_contents("/proc/meminfo", &text, NULL, NULL) ? strstr(text, key) : NULL;
    return line ? strtol(line + strlen(key), NULL, 10) * 1024
                : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

long strategy_memory(void)
{
    return available_bytes() / 2 / team_host_size();
}
