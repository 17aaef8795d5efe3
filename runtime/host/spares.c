// Arrays that belong to nests, and that are kept for their next launches.
#include <bpar/generated.h>

#include "base/allocate.h"
#include "base/vector.h"
#include "host/gate.h"

#include <errno.h>
#include <string.h>

typedef struct {
    char *key;
    void *memory;
    long bytes;
} spare;

static spare *spare_for(const char *key)
{
    static BPAR_VECTOR(spare) spares;
    BPAR_EACH (it, &spares)
        if (strcmp(it->key, key) == 0)
            return it;
    BPAR_PUSH(&spares, (spare){.key = bpar_duplicate(key, strlen(key) + 1)});
    return BPAR_LAST(&spares);
}

void *bpar_spare_array(const char *bpar_key, long bpar_count, long bpar_element_bytes)
{
    long bytes;
    if (!bpar_gate_open || __builtin_mul_overflow(bpar_count, bpar_element_bytes, &bytes))
        return NULL;
    int users_errno = errno;
    spare *it = spare_for(bpar_key);
    // Freeing waits for queued kernels, so a length that creeps up must do that seldom.
    if (bytes > it->bytes) {
        bpar_free(it->memory);
        bytes = it->memory && bytes / 2 < it->bytes ? 2 * it->bytes : bytes;
        it->memory = bpar_malloc(bytes);
        it->bytes = it->memory ? bytes : 0;
    }
    errno = users_errno;
    return it->memory;
}
