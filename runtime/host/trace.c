#include "host/trace.h"

#include "stats/profile.h"

static long batches_in(const bpar_schedule *schedule)
{
    long batches = 0;
    BPAR_EACH (beat, &schedule->beats)
        batches += !beat->joins;
    return batches;
}

static void note_list(const char *name, const long *numbers)
{
    bpar_profile_note("\"%s\":[%ld,%ld,%ld]", name, numbers[0], numbers[1], numbers[2]);
}

static void note_template(const bpar_template *template)
{
    if (bpar_template_size(template) == 1) {
        bpar_profile_note("\"rank\":%d", bpar_template_owner(template, template->hull.begin));
    } else {
        note_list("d", template->placement.block);
        note_list("s", template->placement.step);
        bpar_profile_note("\"s0\":%ld", template->placement.first);
    }
    if (template->tile[0])
        note_list("tile", template->tile);
}

void bpar_trace_chain(const bpar_chain *chain, const bpar_option *option)
{
    const bpar_schedule *schedule = &option->schedule;
    long heaviest = bpar_heaviest_pattern(chain) - chain->patterns.items;
    bpar_profile_note("\"steps\":%ld,\"batches\":%ld,\"expected_ns\":%.0f", chain->steps.count,
                      batches_in(schedule), (option->cost.run + option->cost.move) * 1e9);
    note_template(&schedule->templates.items[schedule->seats.items[heaviest].template]);
}
