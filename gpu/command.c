#include "gpu/command.h"

#include "common/agreement.h"
#include "common/team.h"
#include "gpu/devices.h"

#include <stdio.h>

bool device_parse(const char *word, bpar_device *device, GError **error)
{
    int choice;
    if (!command_choose("device", word, gpu_device_names, &choice, error))
        return false;
    *device = choice;
    if (*device == BPAR_CPU)
        return true;
    // CUDA starts and ends sooner with one channel than with eight. MPI's threads may be reading
    // the environment.
    if (team_size() == 1)
        g_setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    GError *cause = NULL;
    gpu_device_choose(*device, &cause);
    return ranks_agree(team_size(), cause, error);
}

bool devices_command(char **words, GError **error)
{
    Usage usage = {"", "Lists the devices that --device can use, or says why there are none.",
                   .options = (const GOptionEntry[]){G_OPTION_ENTRY_NULL}};
    g_auto(GStrv) operands = NULL;
    if (!command_parse(words, &usage, &operands, error))
        return false;
    if (operands[0])
        return fail_usage(error, "%s takes no operands", words[0]);
    if (team_rank() == 0) {
        g_autofree char *text = gpu_devices_describe();
        fputs(text, stdout);
    }
    return true;
}
