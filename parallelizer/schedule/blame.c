#include "schedule/blame.h"

#include "analysis/dependence.h"
#include "nest/text.h"

#include <string.h>

// As the user spelled it, if that is one short piece of the file.
static const char *reference_text(Unit *unit, Expr *reference)
{
    enum { LONGEST_QUOTATION = 60 };
    Place place = reference->place;
    const char *text =
        place.in_main_file && place.end - place.begin <= LONGEST_QUOTATION
            ? unit_format(unit, "%.*s", (int)(place.end - place.begin), unit->text + place.begin)
            : "";
    return strchr(text, '[') && !strpbrk(text, "\r\n") ? text : print_exactly(unit, reference);
}

// Of the conflicts that a loop carries, a value that flows explains it best.
static const Conflict *most_telling(const Step *step, const Conflict *fallback)
{
    const GPtrArray *conflicts = model_conflicts(step->model);
    FOR_EACH (Conflict, conflict, conflicts)
        if (conflict->first->array == fallback->first->array && !conflict->second->is_write &&
            loop_carries_conflict(step_loop(step), conflict))
            return conflict;
    return fallback;
}

bool refuse_conflict(Step *step, const Conflict *conflict)
{
    conflict = most_telling(step, conflict);
    step->blamed = conflict->first->array;
    Unit *unit = step->analysis->nest->unit;
    const Access *first = conflict->first, *second = conflict->second;
    const char *earlier = reference_text(unit, first->reference),
               *later = reference_text(unit, second->reference);
    if (!access_is_affine(first) || !access_is_affine(second))
        return step_refuse(
            step, second->node->place,
            "write each element at a subscript made of the loops' counters",
            unit_format(unit, "'%s' and '%s' may be the same element in different iterations",
                        earlier, later));
    if (first->is_write && !second->is_write)
        return step_refuse(
            step, second->node->place,
            "read from one array and write to another, if the old values are meant",
            unit_format(unit,
                        "it is a recurrence: '%s' reads what an earlier iteration wrote to '%s'",
                        later, earlier));
    return step_refuse(step, second->node->place, "write the results to a separate array",
                       unit_format(unit, "'%s' overwrites what an earlier iteration %s '%s'", later,
                                   first->is_write ? "wrote to" : "read as", earlier));
}
