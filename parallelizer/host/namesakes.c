#include "host/namesakes.h"

#include "ir/source.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

// Such a definition may have a visibility already, or no room for an attribute in front.
static bool is_plainly_defined(const Unit *unit, const Function *function)
{
    return function->body && function->place.in_main_file && !function->has_attributes &&
           !function->is_replaceable &&
           !source_token_at(unit->source, function->place.begin)->is_macro;
}

void hide_namesakes(Unit *unit, Edits *edits)
{
    void *library = dlopen(LIBC_SO, RTLD_LAZY);
    FOR_EACH (Function, function, unit->functions)
        if (function->is_external && !function->is_system && is_plainly_defined(unit, function) &&
            dlsym(library, function->name))
            edits_replace(edits, function->place.begin, function->place.begin, "BPAR_NAMESAKE ");
    dlclose(library);
}
