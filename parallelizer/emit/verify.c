#include "emit/verify.h"

#include "ir/print.h"
#include "nest/text.h"

static const char *kind_of(const Type *type)
{
    if (type->kind == TYPE_FLOATING)
        return "FLOATING";
    if (!type_is_integer(type))
        return "OTHER";
    return type->kind == TYPE_SIGNED ? "SIGNED" : "UNSIGNED";
}

static const char *element_text(Unit *unit, const Type *type)
{
    return unit_format(unit, "BPAR_ELEMENT(BPAR_IS_%s, %s)", kind_of(type),
                       type->kind == TYPE_POINTER ? "void *" : print_declaration(unit, type, ""));
}

const char *write_verified_submission(const Launch *launch)
{
    GPtrArray *elements = unit_list(launch->unit);
    FOR_EACH (Array, array, launch->interface->plan->analysis->arrays)
        add_text(elements,
                 nest_capture_of(launch->nest, array->variable)->is_spare
                     ? unit_format(launch->unit, "BPAR_UNCOMPARED(%s)", array->element->name)
                     : element_text(launch->unit, array->element));
    if (!elements->len)
        return "bpar_verify_launch(&bpar_this, 0)";
    write_list(launch->writer, "const bpar_element bpar_elements[] = {", elements, "};");
    return "bpar_verify_launch(&bpar_this, bpar_elements)";
}

void write_verified_scalars(const Launch *launch)
{
    Unit *unit = launch->unit;
    FOR_EACH (Capture, capture, launch->nest->captures)
        if (is_written(launch, capture))
            write_line(launch->writer, "bpar_verify_scalar(%s, %s, %s);",
                       print_string(unit, capture->variable->name), inlet_of(launch, capture),
                       element_text(unit, capture->variable->type));
}
