#include "memory/stock.h"

#include "memory/pages.h"
#include "support/unit.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const long HOST_BYTES = 160L << 20, SLACK = 6L << 20;

// Returns once the process has filled so much memory, and stopped.
static pid_t start_host(long bytes)
{
    pid_t host = fork();
    assert_true(host >= 0);
    if (!host) {
        bpar_mirror mirror = bpar_mirror_open((bpar_range){0, bytes}, false);
        memset((void *)mirror.offset, 1, bytes);
        raise(SIGSTOP);
        _exit(0);
    }
    waitpid(host, NULL, WUNTRACED);
    return host;
}

static void end_host(pid_t host)
{
    kill(host, SIGKILL);
    waitpid(host, NULL, 0);
}

static void tend_fully(bpar_stock *stock)
{
    while (bpar_stock_tend(stock))
        continue;
}

TEST(a_stock_follows_the_share_of_the_hosts_memory)
{
    long before = bpar_resident_bytes(getpid());
    pid_t host = start_host(HOST_BYTES + before);
    long share = bpar_resident_bytes(host) / 2;
    bpar_stock stock = bpar_stock_open(host, 2);
    tend_fully(&stock);
    long full = stock.bytes, stocked = bpar_resident_bytes(getpid());
    bpar_stock_spend(&stock, HOST_BYTES / 4 - 1);
    long left = stock.bytes, spent = stocked - bpar_resident_bytes(getpid());
    end_host(host);
    tend_fully(&stock);

    assert_in_range(stocked, share - SLACK, share + SLACK);
    assert_int_equal(full - left, HOST_BYTES / 4);
    assert_in_range(spent, HOST_BYTES / 4 - SLACK, HOST_BYTES / 4 + SLACK);
    assert_int_equal(stock.bytes, 0);
    assert_in_range(bpar_resident_bytes(getpid()), 0, before + SLACK);
}

TEST(a_worker_that_has_its_share_stocks_nothing)
{
    bpar_stock stock = bpar_stock_open(getpid(), 2);
    assert_false(bpar_stock_tend(&stock));
    assert_int_equal(stock.bytes, 0);
}

TEST(a_stock_that_was_never_opened_stays_empty)
{
    bpar_stock stock = {0};
    assert_false(bpar_stock_tend(&stock));
    bpar_stock_spend(&stock, HOST_BYTES);
    assert_int_equal(stock.bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stock_follows_the_share_of_the_hosts_memory),
        cmocka_unit_test(a_worker_that_has_its_share_stocks_nothing),
        cmocka_unit_test(a_stock_that_was_never_opened_stays_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
