#include "schedule/machine.h"

#include "base/integers.h"

#include <unistd.h>

static long cache_bytes(int name, long usual)
{
    long bytes = sysconf(name);
    return bytes > 0 ? bytes : usual;
}

void bpar_machine_find_caches(bpar_machine *machine, long far_cache)
{
    machine->near_cache = cache_bytes(_SC_LEVEL1_DCACHE_SIZE, 32 << 10);
    machine->far_cache = far_cache ? far_cache : cache_bytes(_SC_LEVEL2_CACHE_SIZE, 512 << 10);
    machine->near_cache = bpar_min(machine->near_cache, machine->far_cache);
    // The third level's size is that of the whole package, of which a core can count on little.
    machine->shared_cache =
        bpar_max(machine->far_cache,
                 bpar_min(cache_bytes(_SC_LEVEL3_CACHE_SIZE, 0), 8 * machine->far_cache));
}
