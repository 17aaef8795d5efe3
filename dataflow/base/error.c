#include "base/error.h"

static void set_error(GError **error, Place place, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);

static void set_error(GError **error, Place place, const char *format, va_list arguments)
{
    if (!error || *error)
        return;
    *error = g_error_new_valist(g_quark_from_static_string("buran"), 0, format, arguments);
    if (place.file)
        g_prefix_error(error, "%s:%ld:%ld: ", place.file, place.line, place.column);
}

bool buran_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, (Place){0}, format, arguments);
    va_end(arguments);
    return false;
}

bool buran_fail_at(GError **error, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, place, format, arguments);
    va_end(arguments);
    return false;
}

bool buran_pass_on(GError **error, GError *local)
{
    if (!local)
        return true;
    g_propagate_error(error, local);
    return false;
}
