#include "host/probe.h"

#include <bpar/generated.h>

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__thread unsigned long bpar_probed_pages[BPAR_PROBED_PAGES];

int bpar_probe(const void *bpar_address)
{
    int users_errno = errno;
    unsigned char resident;
    bool is_mapped = mincore((void *)((long)bpar_address & -getpagesize()), 1, &resident) == 0;
    if (is_mapped)
        BPAR_PROBED_SLOT(bpar_address) = BPAR_PAGE_MARK(bpar_address);
    errno = users_errno;
    return is_mapped;
}

void bpar_forget_probes(void)
{
    memset(bpar_probed_pages, 0, sizeof bpar_probed_pages);
}
