#include "common/error.h"

#include "common/progress.h"

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

G_DEFINE_QUARK(bpar_command_error, command_error)

int error_report(const GError *error)
{
    if (!error)
        return EXIT_SUCCESS;
    note("error: %s", error->message);
    bool is_usage = error->domain == G_OPTION_ERROR ||
                    g_error_matches(error, COMMAND_ERROR, COMMAND_ERROR_USAGE);
    return is_usage ? EXIT_USAGE : EXIT_FAILURE;
}
