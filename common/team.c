#include "common/team.h"

#include <bpar/bpar.h>

#include <glib.h>

#include <stdlib.h>

static bool is_started;

static bool needs_runtime(void)
{
    static const char *const signs[] = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK",  "PMI_RANK",
                                        "SLURM_PROCID",         "BPAR_STATS", "BPAR_TRACE"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_getenv(signs[i]))
            return true;
    return false;
}

void team_start(void)
{
    if (needs_runtime())
        team_start_runtime();
}

void team_start_runtime(void)
{
    if (!is_started)
        bpar_init();
    is_started = true;
}

void team_stop(void)
{
    if (is_started)
        bpar_finalize();
    is_started = false;
}

int team_rank(void)
{
    return is_started ? bpar_rank() : 0;
}

int team_size(void)
{
    return is_started ? bpar_ranks() : 1;
}

int team_host_size(void)
{
    const char *count = g_getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    return count ? (int)CLAMP(strtol(count, NULL, 10), 1, team_size()) : 1;
}

void team_share(void *data, long bytes)
{
    if (team_size() > 1)
        bpar_broadcast(0, data, bytes);
}
