#include "emit/bounds.h"

#include <isl/printer.h>
#include <stdlib.h>

static const char *text_of(const Analysis *analysis, isl_ast_expr *expr)
{
    isl_printer *printer =
        isl_printer_set_output_format(isl_printer_to_str(analysis->isl), ISL_FORMAT_C);
    printer = isl_ast_expr_op_type_set_print_name(printer, isl_ast_expr_op_min, "bpar_min");
    printer = isl_ast_expr_op_type_set_print_name(printer, isl_ast_expr_op_max, "bpar_max");
    printer = isl_ast_expr_op_type_set_print_name(printer, isl_ast_expr_op_fdiv_q, "bpar_floor");
    printer = isl_printer_print_ast_expr(printer, expr);
    char *printed = isl_printer_get_str(printer);
    if (!printed)
        nest_refuse(analysis->nest, analysis->nest->stmt->place, NULL,
                    "it is too costly to analyse");
    const char *text = unit_format(analysis->nest->unit, "%s", printed ? printed : "0");
    free(printed);
    isl_printer_free(printer);
    isl_ast_expr_free(expr);
    return text;
}

const char *function_text(const Analysis *analysis, isl_set *context, isl_pw_aff *function)
{
    g_autoptr(isl_set) defined = isl_set_intersect(
        isl_set_copy(context), isl_set_params(isl_pw_aff_domain(isl_pw_aff_copy(function))));
    if (set_is_empty(defined))
        return "0";
    g_autoptr(isl_ast_build) build = isl_ast_build_from_context(isl_set_copy(defined));
    isl_pw_aff *simple = isl_pw_aff_coalesce(
        isl_pw_aff_gist_params(isl_pw_aff_coalesce(isl_pw_aff_intersect_params(
                                   isl_pw_aff_copy(function), isl_set_copy(defined))),
                               isl_set_copy(defined)));
    return text_of(analysis, isl_ast_build_expr_from_pw_aff(build, simple));
}

const char *condition_text(const Analysis *analysis, isl_set *context, isl_set *condition)
{
    if (set_is_subset(context, condition))
        return NULL;
    g_autoptr(isl_ast_build) build = isl_ast_build_from_context(isl_set_copy(context));
    return text_of(analysis, isl_ast_build_expr_from_set(
                                 build, isl_set_gist(isl_set_coalesce(isl_set_copy(condition)),
                                                     isl_set_copy(context))));
}
