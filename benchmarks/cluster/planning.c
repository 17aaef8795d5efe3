// Times the planning of a stencil's step for one rank of many, without starting them.
// Prints the microseconds of the first plan and of a repeated one. Usage: planning RANKS
#include "cube.h"
#include "problem.h"

#include "engine/work.h"
#include "schedule/plan_cache.h"

enum { SIDE = 2048, REPEATS = 1000000 };

static double microseconds_per_plan(bpar_memo *cache, const bpar_work *work,
                                    bpar_coherence **states, long repeats)
{
    double start = now();
    for (long i = 0; i < repeats; i++)
        bpar_plan_cached(cache, work->key, work->key_bytes, &work->chain, &work->schedule,
                         states[0]->rank, states);
    return (now() - start) * 1e6 / (double)repeats;
}

int main(int count, char **arguments)
{
    int ranks = (int)argument(count, arguments, 1);
    cube_loop loop = cube_loop_new(SIDE, 1, ranks, 1e-10);
    bpar_bytes encoded = {0};
    bpar_encode_work(&encoded, &loop.chain, &loop.option.schedule, &(bpar_inputs){0});
    bpar_work work = bpar_decode_work(encoded.items);
    bpar_coherence *states[CUBES];
    cube_open_states(&loop, ranks * 5 / 8, ranks, states);
    bpar_memo cache = bpar_plan_cache();
    double first = microseconds_per_plan(&cache, &work, states, 1);
    printf("%.0f %.3f\n", first, microseconds_per_plan(&cache, &work, states, REPEATS));
    bpar_memo_clear(&cache);
    cube_close_states(states);
    BPAR_RELEASE(&encoded);
    cube_loop_release(&loop);
    return 0;
}
