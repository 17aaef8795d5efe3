#include "host/trace.h"

#include "engine/kernels.h"

#include <stdio.h>

static long heaviest_pattern(const bpar_chain *chain)
{
    const bpar_pattern *heaviest = chain->patterns.items;
    BPAR_EACH (pattern, &chain->patterns)
        if (pattern->operations > heaviest->operations)
            heaviest = pattern;
    return heaviest - chain->patterns.items;
}

static long batches_in(const bpar_schedule *schedule)
{
    long batches = 0;
    BPAR_EACH (beat, &schedule->beats)
        batches += !beat->joins;
    return batches;
}

static void print_list(const char *name, const long *numbers)
{
    fprintf(stderr, " %s=%ld,%ld,%ld", name, numbers[0], numbers[1], numbers[2]);
}

static void print_template(const bpar_template *template)
{
    if (bpar_template_size(template) == 1) {
        fprintf(stderr, " on rank %d", bpar_template_owner(template, template->hull.begin));
    } else {
        print_list("d", template->placement.block);
        print_list("s", template->placement.step);
        fprintf(stderr, " s0=%ld", template->placement.first);
    }
    if (template->tile[0])
        print_list("tile", template->tile);
}

void bpar_trace_chain(const bpar_chain *chain, const bpar_option *option, bpar_effort effort,
                      double seconds)
{
    const bpar_schedule *schedule = &option->schedule;
    long heaviest = heaviest_pattern(chain);
    fprintf(stderr, "bpar: %s: %ld steps in %ld batches,",
            bpar_kernel_at(chain->patterns.items[heaviest].kernel)->place, chain->steps.count,
            batches_in(schedule));
    print_template(&schedule->templates.items[schedule->seats.items[heaviest].template]);
    fprintf(stderr, ", %.3f ms, %.3f in kernels, %.3f expected\n", seconds * 1e3,
            effort.seconds * 1e3, (option->cost.run + option->cost.move) * 1e3);
}
