#include "sdm/command/command.h"

bool create_command(char **words, GError **error)
{
    Usage usage = {.operands = "STORE",
                   .summary = "Makes an empty store. It needs --length, and for CS-SDM --ones."};
    g_auto(GStrv) operands = NULL;
    bpar_sdm_parameters parameters = {0};
    if (!parse_with_parameters(words, usage, 1, &operands, &parameters, error))
        return false;
    if (parameters.length == 0)
        return fail_usage(error, "create needs --length, the bits in a vector");
    if (parameters.design == BPAR_SDM_CS && parameters.ones == 0)
        return fail_usage(error, "CS-SDM needs --ones; for dense vectors use --design kanerva");
    bpar_sdm_error cause;
    g_autoptr(bpar_sdm) memory = bpar_sdm_new(&parameters, team_flags(), &cause);
    if (!memory)
        return fail(error, "%s: %s", operands[0], cause.message);
    return bpar_sdm_save_as(memory, operands[0], &cause) || relay(&cause, error);
}
