// Whole jobs, most of them wrong, for test_jobs.py to watch from outside. Usage: jobs NAME
#include <bpar/bpar.h>

#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char bytes[16];

static bpar_layout line(long extent)
{
    return (bpar_layout){.placement = bpar_placement_blocks(1, &extent, (int[]){1}),
                         .element_bytes = 1,
                         .extent = {extent}};
}

static void count_and_move(void)
{
    bpar_counters.iterations += 10 + bpar_rank();
    bpar_cyclic_transfer(1, bytes, 8, bytes + 8, 8);
    if (chdir("/"))
        bpar_fatal("cannot leave the folder");
}

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    if (clock_gettime(clock, &time))
        bpar_fatal("cannot read a peer's clock");
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// MPI polls, so a peer that has used the processor for a while has reached its next call.
static void let_peer_wait(void)
{
    int32_t peer = bpar_rank() ? getpid() : 0;
    clockid_t clock;
    bpar_all_reduce(&peer, 1, BPAR_INT32, BPAR_SUM);
    if (bpar_rank() > 0 || clock_getcpuclockid(peer, &clock))
        return;
    double start = seconds_on(clock);
    while (seconds_on(clock) < start + 1e-3)
        usleep(1000);
    usleep(200000);
}

// Rank 1 waits 0.2 s for each of a long message, a long collective and a mailbox.
static void come_late(void)
{
    static char large[1 << 20];
    bpar_mailbox *mailbox = bpar_mailbox_new(1);
    let_peer_wait();
    bpar_cyclic_transfer(1, large, sizeof large / 2, large + sizeof large / 2, sizeof large / 2);
    let_peer_wait();
    bpar_broadcast(0, large, sizeof large);
    let_peer_wait();
    bpar_mailbox_post(mailbox, 1 - bpar_rank(), bytes);
    for (long count; bpar_mailbox_wait(mailbox, &count);)
        continue;
    bpar_mailbox_free(mailbox);
}

static void fail_on_last_rank(void)
{
    if (bpar_rank() == bpar_ranks() - 1)
        bpar_fatal("the %s is on fire", "kitchen");
    bpar_barrier();
}

static void send_too_little(void)
{
    bpar_cyclic_transfer(1, bytes, 4, bytes + 8, 8);
}

static void send_too_much(void)
{
    bpar_cyclic_transfer(1, bytes, 8, bytes + 8, 4);
}

static void send_to_nobody(void)
{
    bpar_send(7, bytes, 1);
}

static void send_to_self(void)
{
    bpar_send(0, bytes, 1);
}

static void negative_size(void)
{
    bpar_broadcast(0, bytes, -1);
}

static void bits_of_doubles(void)
{
    bpar_all_reduce(&(double){1}, 1, BPAR_DOUBLE, BPAR_XOR);
}

static void end_before_begin(void)
{
    bpar_exchange_end(bpar_exchange_new());
}

static void free_in_flight(void)
{
    bpar_exchange *exchange = bpar_exchange_new();
    bpar_exchange_begin(exchange);
    bpar_exchange_free(exchange);
}

static void too_many_ranks(void)
{
    bpar_layout layout = line(4);
    layout.placement.ranks = 9;
    bpar_distributed_new(&layout);
}

static void no_placement(void)
{
    bpar_distributed_new(&(bpar_layout){.element_bytes = 1});
}

static void too_large(void)
{
    bpar_layout layout = line(1L << 61);
    bpar_distributed_new(&layout);
}

static void other_shape(void)
{
    bpar_layout four = line(4), five = line(5);
    bpar_redistribute(bpar_distributed_new(&four), bpar_distributed_new(&five));
}

static void use_after_finalize(void)
{
    bpar_finalize();
    bpar_barrier();
}

static const struct {
    const char *name;
    void (*run)(void);
} jobs[] = {
    {"count_and_move", count_and_move},
    {"come_late", come_late},
    {"fail_on_last_rank", fail_on_last_rank},
    {"send_too_little", send_too_little},
    {"send_too_much", send_too_much},
    {"send_to_nobody", send_to_nobody},
    {"send_to_self", send_to_self},
    {"negative_size", negative_size},
    {"bits_of_doubles", bits_of_doubles},
    {"end_before_begin", end_before_begin},
    {"free_in_flight", free_in_flight},
    {"too_many_ranks", too_many_ranks},
    {"no_placement", no_placement},
    {"too_large", too_large},
    {"other_shape", other_shape},
    {"start_twice", bpar_init},
    {"use_after_finalize", use_after_finalize},
};

// The program's own wildcard receive must not take the runtime's messages.
static int share_mpi(void)
{
    int rank, ranks, own = 0, theirs = 0;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Irecv(&own, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    for (int round = 0; round < 2; round++) {
        bpar_init();
        bpar_cyclic_transfer(1, &(int){2}, sizeof(int), &theirs, sizeof theirs);
        bpar_finalize();
    }
    MPI_Send(&(int){1}, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return own != 1 || theirs != 2;
}

static void print_state(void)
{
    printf("errno=%d\n", errno);
    for (char **variable = environ; *variable; variable++)
        puts(*variable);
    puts("(end)");
}

static int show_state(void)
{
    setenv("SET_EARLIER", "1", 1);
    errno = EDOM;
    print_state();
    errno = EDOM;
    bpar_init();
    print_state();
    bpar_finalize();
    return 0;
}

int main(int count, char **arguments)
{
    const char *name = count > 1 ? arguments[1] : "";
    if (strcmp(name, "share_mpi") == 0)
        return share_mpi();
    if (strcmp(name, "show_state") == 0)
        return show_state();
    bpar_init();
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(name, jobs[i].name) == 0)
            jobs[i].run();
    bpar_finalize();
    return 0;
}
