#include "transport/world.h"

#include "base/fatal.h"
#include "transport/environment.h"
#include "transport/transport.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MESSAGE_LIMIT = 1 << 30, MOST_DRAINING_MILLISECONDS = 3000 };

bpar_world_state bpar_world;
static bool owns_mpi;

static bool has_unread_output(int descriptor)
{
    struct stat status;
    int bytes = 0;
    return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) &&
           ioctl(descriptor, FIONREAD, &bytes) == 0 && bytes > 0;
}

// MPICH's launcher drops what it has not read by the abort, and that would be the error's message.
static void abort_job(void)
{
    for (int waited = 0; waited < MOST_DRAINING_MILLISECONDS &&
                         (has_unread_output(STDERR_FILENO) || has_unread_output(STDOUT_FILENO));
         waited++)
        usleep(1000);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

// The signature is MPI's.
static void on_mpi_error(MPI_Comm *communicator, int *code, ...) // NOLINT(*-non-const-parameter)
{
    (void)communicator;
    char cause[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(*code, cause, &length);
    bpar_fatal("a transfer failed: %s", cause);
}

static void start_mpi(void)
{
    int provided;
    bpar_environment_enter();
    // The user's program may have threads, but only the main one reaches MPI.
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    bpar_environment_leave();
}

static void open_communicator(void)
{
    MPI_Errhandler handler;
    MPI_Comm_dup(MPI_COMM_WORLD, &bpar_world.communicator);
    MPI_Comm_create_errhandler(on_mpi_error, &handler);
    MPI_Comm_set_errhandler(bpar_world.communicator, handler);
    MPI_Errhandler_free(&handler);
    MPI_Comm_rank(bpar_world.communicator, &bpar_world.rank);
    MPI_Comm_size(bpar_world.communicator, &bpar_world.ranks);
    bpar_world.message_limit = MESSAGE_LIMIT;
}

bool bpar_transport_is_taken(void)
{
    int initialized;
    MPI_Initialized(&initialized);
    return initialized;
}

void bpar_transport_start(void)
{
    int finalized;
    MPI_Finalized(&finalized);
    BPAR_REQUIRE(!finalized, "bpar_init: MPI has been finalised, and cannot start again");
    BPAR_REQUIRE(!bpar_transport_running(), "bpar_init: the runtime is running already");
    owns_mpi = !bpar_transport_is_taken();
    if (owns_mpi)
        start_mpi();
    open_communicator();
    bpar_on_fatal(bpar_world.rank, bpar_world.ranks > 1 ? abort_job : NULL);
}

void bpar_transport_stop(void)
{
    bpar_on_fatal(0, NULL);
    MPI_Comm_free(&bpar_world.communicator);
    bpar_world.ranks = 0;
    if (owns_mpi)
        MPI_Finalize();
}

bool bpar_transport_running(void)
{
    return bpar_world.ranks > 0;
}

void bpar_transport_limit_messages(long bytes)
{
    bpar_world.message_limit = bytes;
}

double bpar_seconds(void)
{
    return MPI_Wtime();
}

static void check_running(const char *function)
{
    BPAR_REQUIRE(bpar_transport_running(), "%s: the runtime is not running; call bpar_init first",
                 function);
}

int bpar_rank(void)
{
    check_running(__func__);
    return bpar_world.rank;
}

int bpar_ranks(void)
{
    check_running(__func__);
    return bpar_world.ranks;
}

void bpar_check_rank(const char *function, int rank)
{
    check_running(function);
    BPAR_REQUIRE(rank >= 0 && rank < bpar_world.ranks, "%s: there is no rank %d in a job of %d",
                 function, rank, bpar_world.ranks);
}

void bpar_check_size(const char *function, long size)
{
    check_running(function);
    BPAR_REQUIRE(size >= 0, "%s: the size %ld is negative", function, size);
}
