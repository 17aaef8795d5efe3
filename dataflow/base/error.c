#include "base/error.h"

#include "common/error.h"

bool buran_fail_at(GError **error, Place place, const char *format, ...)
{
    if (!error || *error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    *error = g_error_new_valist(COMMAND_ERROR, COMMAND_ERROR_REFUSED, format, arguments);
    va_end(arguments);
    if (place.file)
        g_prefix_error(error, "%s:%ld:%ld: ", place.file, place.line, place.column);
    return false;
}

bool buran_pass_on(GError **error, GError *local)
{
    if (!local)
        return true;
    g_propagate_error(error, local);
    return false;
}
