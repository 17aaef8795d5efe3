#include "base/sharing.h"

#include "common/error.h"

#include <bpar/bpar.h>

#include <stdint.h>
#include <string.h>

GBytes *buran_broadcast(int root, GBytes *bytes)
{
    gsize size = 0;
    void *data = bytes ? g_bytes_unref_to_data(bytes, &size) : NULL;
    bpar_broadcast(root, &size, sizeof size);
    data = g_realloc(data, size);
    bpar_broadcast(root, data, (long)size);
    return g_bytes_new_take(data, size);
}

bool buran_agree(GError **error)
{
    int32_t first = *error ? bpar_rank() : bpar_ranks();
    bpar_all_reduce(&first, 1, BPAR_INT32, BPAR_MIN);
    if (first == bpar_ranks())
        return true;
    const char *own = *error ? (*error)->message : "";
    g_autoptr(GBytes) message = buran_broadcast(first, g_bytes_new(own, strlen(own) + 1));
    g_clear_error(error);
    return fail(error, "%s", (const char *)g_bytes_get_data(message, NULL));
}
