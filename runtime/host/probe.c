#include "host/probe.h"

#include <bpar/generated.h>

#include "host/gate.h"
#include "memory/extents.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SIGNAL_SET_BYTES = NSIG / 8, NO_ACTION = -1 };

__thread unsigned long bpar_probed_pages[BPAR_PROBED_PAGES];
static long first_break;

__attribute__((constructor(101))) static void note_break(void)
{
    first_break = (long)sbrk(0);
}

// Small nests that jump about in a large array or among small blocks cannot afford a system call.
static bool is_known(long address)
{
    return (first_break && address >= first_break && address < (long)sbrk(0)) ||
           (bpar_gate_open && !bpar_range_empty(bpar_extent_at(address).range));
}

// Linux reads the set of signals before it looks at the action. Unlike mincore, this also tells a
// guard page from memory.
static bool is_readable(long address)
{
    int users_errno = errno;
    bool is_read = syscall(SYS_rt_sigprocmask, NO_ACTION, address & -SIGNAL_SET_BYTES, NULL,
                           SIGNAL_SET_BYTES) < 0 &&
                   errno == EINVAL;
    errno = users_errno;
    return is_read;
}

int bpar_probe(const void *bpar_address)
{
    bool is_mapped = is_known((long)bpar_address) || is_readable((long)bpar_address);
    if (is_mapped)
        BPAR_PROBED_SLOT(bpar_address) = BPAR_PAGE_MARK(bpar_address);
    return is_mapped;
}

void bpar_forget_probes(void)
{
    memset(bpar_probed_pages, 0, sizeof bpar_probed_pages);
}
