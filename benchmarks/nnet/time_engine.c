// Times the engine of bpar-nnet, without reading or printing.
// Usage: [mpirun] time_engine MODEL INPUT BATCH [MAPPING]
#include "common/team.h"
#include "engine/engine.h"
#include "engine/strategy.h"
#include "mapping/mapper.h"
#include "measure.h"

#include <stdlib.h>

typedef struct {
    Engine *engine;
    const Rows *inputs;
    long batch;
    double *squares; // NULL while timing
} Run;

static void run_all(void *context)
{
    const Run *run = context;
    for (long first = 0; first < run->inputs->count; first += run->batch) {
        Rows rows = rows_slice(run->inputs, first, MIN(run->batch, run->inputs->count - first));
        const Results *results = engine_run(run->engine, &rows);
        for (long i = 0; run->squares && i < (long)results->stored * results->width; i++)
            *run->squares += (double)results->values[i] * results->values[i];
    }
}

// With no file, the choice that bpar-nnet infer makes.
static Mapping *choose_mapping(const Problem *problem, long batch, const char *path)
{
    g_autoptr(GError) error = NULL;
    Mapping *mapping = path ? mapping_load(problem->network, path, &error) : NULL;
    if (error)
        bpar_fatal("%s", error->message);
    MapperOptions options = mapper_defaults(team_size());
    Strategy strategy = strategy_choose(problem->network, problem->inputs.count, batch, team_size(),
                                        strategy_memory());
    return !mapping && strategy.splits_neurons ? map_network(problem->network, &options) : mapping;
}

static void lead(char **words)
{
    Problem problem = problem_read(words[1], words[2]);
    long batch = MIN(strtol(words[3], NULL, 10), problem.inputs.count);
    g_autoptr(Mapping) mapping = choose_mapping(&problem, batch, words[4]);
    g_autoptr(Engine) engine = engine_new(problem.network, mapping, batch);
    double squares = 0;
    run_all(&(Run){engine, &problem.inputs, batch, &squares});
    double seconds = best_seconds(run_all, &(Run){engine, &problem.inputs, batch, NULL});
    print_measurement(&problem, seconds, squares);
    problem_clear(&problem);
}

int main(int count, char **words)
{
    if (count != 4 && count != 5)
        bpar_fatal("usage: time_engine MODEL INPUT BATCH [MAPPING]");
    team_start();
    if (team_rank() == 0)
        lead(words);
    else
        engine_serve();
    team_stop();
    return 0;
}
