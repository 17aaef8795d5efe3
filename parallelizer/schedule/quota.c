#include "schedule/quota.h"

#include "nest/nest.h"

#include <signal.h>
#include <sys/time.h>

// The operations take about a second, and give the same verdict on any machine. The clock is for
// the rare nest whose coefficients grow so long that each of them is slow.
enum { MOST_OPERATIONS = 4000000, MOST_SECONDS = 5 };

static isl_ctx *volatile watched;

static void give_up(G_GNUC_UNUSED int number)
{
    isl_ctx_abort(watched); // only sets a flag
}

static void set_alarm(time_t seconds)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

void restart_quota(isl_ctx *isl)
{
    isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(isl, MOST_OPERATIONS);
    isl_ctx_reset_operations(isl);
    isl_ctx_reset_error(isl);
    isl_ctx_resume(isl);
    watched = isl;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_RESTART}, NULL);
    set_alarm(MOST_SECONDS);
}

bool end_quota(isl_ctx *isl)
{
    set_alarm(0);
    return isl_ctx_last_error(isl) != isl_error_quota && !isl_ctx_aborted(isl);
}

void check_quota(isl_ctx *isl, Nest *nest)
{
    if (!end_quota(isl))
        nest_refuse(nest, nest->stmt->place, "split it into smaller loops",
                    "it is too costly to analyse");
}
