#include "memory/stock.h"

#include "base/integers.h"
#include "memory/pages.h"

#include <unistd.h>

// A program may never share what it has filled, so all workers together risk little.
static const long MOST_BYTES = 1L << 30, MOST_OF_MEMORY = 16;
// A smaller lack is not worth the risk.
static const long LEAST_BYTES = 16L << 20;

bpar_stock bpar_worker_stock;

bpar_stock bpar_stock_open(long host_process, int ranks)
{
    long bytes = bpar_min(MOST_BYTES, (long)bpar_physical_memory() / MOST_OF_MEMORY) / ranks;
    bpar_mirror mirror = bpar_mirror_open((bpar_range){0, bytes}, true);
    return (bpar_stock){host_process, ranks, {mirror.offset, mirror.offset + bytes}, 0};
}

static long wanted_bytes(const bpar_stock *stock)
{
    long share = bpar_resident_bytes(stock->host_process) / stock->ranks;
    long lack = share - (bpar_resident_bytes(getpid()) - stock->bytes);
    return lack < LEAST_BYTES ? 0 : bpar_min(lack, stock->room.high - stock->room.low);
}

bool bpar_stock_tend(bpar_stock *stock)
{
    long wanted = stock->host_process ? wanted_bytes(stock) : 0;
    if (wanted < stock->bytes + BPAR_HUGE_PAGE) {
        bpar_stock_spend(stock, stock->bytes - wanted);
        return false;
    }
    long next = stock->room.low + stock->bytes;
    bpar_pages_populate((bpar_range){next, next + BPAR_HUGE_PAGE});
    stock->bytes += BPAR_HUGE_PAGE;
    return true;
}

void bpar_stock_spend(bpar_stock *stock, long bytes)
{
    long freed = bpar_min(stock->bytes, bpar_ceil_divide(bytes, BPAR_HUGE_PAGE) * BPAR_HUGE_PAGE);
    if (freed <= 0)
        return;
    stock->bytes -= freed;
    bpar_pages_zero((void *)(stock->room.low + stock->bytes), freed);
}
