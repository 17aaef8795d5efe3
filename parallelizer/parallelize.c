#include "parallelize.h"

#include "emit/descriptors.h"
#include "emit/launch.h"
#include "emit/remarks.h"
#include "ir/source.h"
#include "observer.h"
#include "schedule/quota.h"
#include "schedule/sites.h"
#include "schedule/tune.h"

typedef struct {
    Unit *unit;
    isl_ctx *isl;
    const Observer *observer;
    Parallelization *result;
    GString *prototypes, *definitions;
    GPtrArray *table; // char: an entry for each kernel
} Output;

static unsigned last_line_of(const Unit *unit, Place place)
{
    unsigned line = place.line;
    for (size_t at = place.begin;
         place.in_main_file && (at = next_line_start(unit->text, unit->length, at)) < place.end;)
        line++;
    return line;
}

static Verdict *add_verdict(const Output *output, Place place, const Function *function,
                            GPtrArray *remarks)
{
    Verdict *verdict = unit_allocate(output->unit, sizeof *verdict);
    *verdict = (Verdict){place, last_line_of(output->unit, place), function, REMARK_SERIAL,
                         .remarks = remarks};
    FOR_EACH (Remark, remark, remarks)
        verdict->kind = MIN(verdict->kind, remark->kind);
    g_ptr_array_add(output->result->verdicts, verdict);
    return verdict;
}

// Returns the plan's footprints.
static GPtrArray *write_nest(const Output *output, Plan *plan, Site *site, GPtrArray *remarks,
                             GPtrArray *entries, GString *texts[2])
{
    Unit *unit = output->unit;
    FOR_EACH (Step, step, plan->steps)
        tune_step(step);
    GPtrArray *footprints = plan_footprints(plan);
    list_append(remarks, explain_plan(plan, footprints));
    Writer prototypes = {unit, texts[0], 0}, writer = {unit, texts[1], 0};
    FOR_EACH (Remark, remark, remarks)
        write_comment(&writer, unit_format(unit, "Line %u: %s", remark->place.line, remark->text));
    write_line(&writer, "%s", "");
    const char *name = unit_format(unit, "bpar_nest%u", output->result->sites->len + 1);
    Interface interface = interface_of(plan, name, (int)output->table->len);
    write_kernels(&writer, &interface, entries);
    write_launch(&writer, &prototypes, &interface, footprints, site);
    FOR_EACH (Step, step, plan->steps)
        FOR_EACH (Access, access, step->model->accesses)
            site->writes_memory |= access->is_write;
    return footprints;
}

// Nothing is kept of a nest that turns out, this late, to have an obstacle.
static bool add_site(const Output *output, Candidate *candidate)
{
    Unit *unit = output->unit;
    Nest *nest = candidate->plan->nest;
    Site *site = unit_allocate(unit, sizeof *site);
    *site = (Site){candidate->function, candidate->stmt, .addressed = unit_list(unit),
                   .arrays = unit_list(unit)};
    g_autoptr(GString) prototype = g_string_new(""), definition = g_string_new("");
    GPtrArray *remarks = unit_list(unit), *entries = unit_list(unit);
    restart_quota(output->isl);
    g_autoptr(GPtrArray) footprints = write_nest(output, candidate->plan, site, remarks, entries,
                                                 (GString *[]){prototype, definition});
    check_quota(output->isl, nest);
    if (nest->obstacle.cause) {
        candidate->obstacle = nest->obstacle;
        return false;
    }
    g_ptr_array_add(output->result->sites, site);
    list_append(output->table, entries);
    g_string_append(output->prototypes, prototype->str);
    g_string_append(output->definitions, definition->str);
    Verdict *verdict = add_verdict(output, site->stmt->place, site->function, remarks);
    verdict->is_site = true;
    if (output->observer)
        output->observer->see(verdict, candidate->plan, footprints, output->observer->data);
    return true;
}

// The launches refer to the table, and the table to the kernels.
static const char *definitions_text(const Output *output)
{
    if (!output->table->len)
        return "";
    return unit_format(
        output->unit,
        "BPAR_BEGIN_KERNELS\n\nstatic const bpar_kernel bpar_kernels[%u];\n\n%s"
        "static const bpar_kernel bpar_kernels[%u] = {\n    %s\n};\n\nBPAR_END_KERNELS\n",
        output->table->len, output->definitions->str, output->table->len,
        join(output->unit, output->table, "\n    "));
}

static void add_candidates(const Output *output)
{
    Unit *unit = output->unit;
    g_autoptr(GPtrArray) candidates = find_sites(unit, output->isl);
    FOR_EACH (Candidate, candidate, candidates) {
        Place place = candidate->stmt->place;
        if (!candidate->is_site || !add_site(output, candidate))
            add_verdict(output, place, candidate->function,
                        list_of(unit, explain_obstacle(unit, place, &candidate->obstacle)));
    }
}

Parallelization *parallelize(Unit *unit, const Observer *observer)
{
    Parallelization *result = unit_allocate(unit, sizeof *result);
    *result = (Parallelization){.sites = unit_list(unit), .verdicts = unit_list(unit)};
    g_autoptr(isl_ctx) isl = isl_ctx_alloc();
    g_autoptr(GString) prototypes = g_string_new(""), definitions = g_string_new("");
    Output output = {unit, isl, observer, result, prototypes, definitions, unit_list(unit)};
    if (unit->obstacle) {
        Remark *remark = explain_file(unit);
        add_verdict(&output, remark->place, NULL, list_of(unit, remark));
    } else {
        add_candidates(&output);
    }
    result->prototypes = unit_format(unit, "%s", prototypes->str);
    result->definitions = definitions_text(&output);
    return result;
}
