#include "common/agreement.h"

#include <bpar/collective.h>
#include <bpar/job.h>

bool ranks_agree(int ranks, GError *own, GError **error)
{
    if (ranks == 1) {
        if (own)
            g_propagate_error(error, own);
        return !own;
    }
    char message[1024] = "";
    int32_t culprit = own ? bpar_rank() : ranks;
    if (own)
        g_strlcpy(message, own->message, sizeof message);
    g_clear_error(&own);
    bpar_all_reduce(&culprit, 1, BPAR_INT32, BPAR_MIN);
    if (culprit == ranks)
        return true;
    bpar_broadcast(culprit, message, sizeof message);
    return fail(error, "%s", message);
}
