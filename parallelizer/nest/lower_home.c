// A variable that is declared elsewhere, but that a block only uses as work space, becomes the
// block's own.
#include "nest/algebra.h"
#include "nest/lower.h"

enum { LARGEST_ON_STACK = 4096 };

static Expr *declare_own(Lowering *lowering, const Variable *variable, GPtrArray *out)
{
    Unit *unit = lowering->unit;
    const Type *type = variable->type;
    if (type->size >= 0 && type->size <= LARGEST_ON_STACK)
        return lower_declare(lowering, variable->name, type, out);
    Expr *bytes = type->size > 0
                      ? make_long(unit, type->size)
                      : make_verbatim(unit, type_long(unit),
                                      unit_format(unit, "(long)sizeof %s", variable->name));
    return lower_allocated(lowering, variable->name, type_array(unit, type->element, -1), bytes,
                           out);
}

void declare_at_home(Lowering *lowering, const Stmt *stmt, GPtrArray *out)
{
    FOR_EACH (Home, home, lowering->nest->homes)
        if (list_has(home->blocks, stmt))
            g_hash_table_insert(lowering->frame->values, home->variable,
                                declare_own(lowering, home->variable, out));
}

bool has_home(const Nest *nest, const Variable *variable)
{
    FOR_EACH (Home, home, nest->homes)
        if (home->variable == variable)
            return true;
    return false;
}
