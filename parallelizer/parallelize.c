#include "parallelize.h"

Parallelization *parallelize(Unit *unit)
{
    Parallelization *result = unit_allocate(unit, sizeof *result);
    *result = (Parallelization){unit_list(unit), unit_list(unit), "", ""};
    return result;
}
