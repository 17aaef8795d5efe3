// The start and end of a translated program, and control that leaves translated code.
#include <bpar/generated.h>
#include <bpar/job.h>

#include "engine/kernels.h"
#include "engine/orders.h"
#include "host/custody.h"
#include "host/executable.h"
#include "host/gate.h"
#include "host/output.h"
#include "host/queue.h"
#include "host/settings.h"
#include "host/watch.h"
#include "memory/balloon.h"
#include "memory/extents.h"
#include "memory/stock.h"
#include "transport/transport.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>

#pragma weak bpar_executable_is_ready

__thread bpar_caller_kind bpar_caller;

static bool started, ever_released;
static pid_t host_process; // 0 when there are no workers to stop

static void stand_down(void)
{
    bpar_gate_open = false;
    bpar_live = bpar_must_release = 0;
    bpar_least_operations = INFINITY;
}

// Whatever runs after this, such as a destructor, runs serially.
static void stop(void)
{
    if (host_process != getpid())
        return;
    host_process = 0;
    bpar_exiting();
    stand_down();
    bpar_warn_of_unused_wishes();
    bpar_order_stop();
    bpar_finalize();
}

static void become_host(bpar_link link)
{
    bpar_settings_read(link.latency, link.seconds_per_byte);
    host_process = getpid();
    bpar_transport_tell_node(bpar_settings.never || !bpar_kernel_count() ? 0 : host_process);
    bpar_buffer_output();
    atexit(stop);
    pthread_atfork(NULL, NULL, stand_down);
    if (bpar_settings.never) {
        stand_down();
        return;
    }
    bpar_least_operations = bpar_settings.machine.always ? 0 : BPAR_LEAST_OPERATIONS;
    bpar_gate_start();
}

static void be_worker(void)
{
    long host = bpar_transport_tell_node(0);
    if (host && bpar_balloon_exists())
        bpar_worker_stock = bpar_stock_open(host, bpar_ranks());
    bpar_obey_orders();
    bpar_finalize();
    // The program's exit handlers and destructors are the host's alone.
    _exit(EXIT_SUCCESS);
}

void bpar_start(void)
{
    if (started || (&bpar_executable_is_ready && !bpar_executable_is_ready))
        return;
    started = true;
    // A library that is opened late has a runtime of its own, which no worker would join.
    if (bpar_transport_is_taken())
        return;
    int users_errno = errno;
    bpar_kernels_close();
    bpar_init();
    bpar_link link = bpar_transport_link();
    if (bpar_rank() != 0)
        be_worker();
    become_host(link);
    errno = users_errno;
}

void bpar_release(void)
{
    bpar_caller = BPAR_FOREIGN;
    if (bpar_gate_open || !started)
        ever_released = true;
    if (!bpar_gate_open)
        return;
    if ((bpar_live || bpar_tracked_count) && bpar_enter()) {
        bpar_evict_all();
        bpar_leave();
    }
    bpar_extents_forget();
    bpar_must_release = 0;
}

void bpar_synchronize(void)
{
    if (!bpar_enter())
        return;
    bpar_queue_flush(NULL);
    bpar_order_wait();
    bpar_leave();
}

void bpar_exiting(void)
{
    if (!(bpar_live || (ever_released && bpar_tracked_count)) || !bpar_enter())
        return;
    bpar_queue_flush(NULL);
    if (ever_released)
        bpar_evict_all();
    bpar_leave();
}

void bpar_exit_now(int bpar_status)
{
    ever_released = false;
    stop();
    _exit(bpar_status);
}
