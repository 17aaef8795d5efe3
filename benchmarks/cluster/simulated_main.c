// Starts and ends a translated program under SMPI.
//
// There, a rank exists only while its main runs, and all ranks share one process. So what the
// runtime does in a constructor and an exit handler happens here, and _exit ends one rank only.
// The build renames those calls.
#include <bpar/generated.h>

#include <stdlib.h>

int users_main(int count, char **arguments);
void start_later(void);
int simulated_atexit(void (*handler)(void));
void simulated_exit(int status);

static void (*exit_handler)(void);

void start_later(void)
{
}

int simulated_atexit(void (*handler)(void))
{
    exit_handler = handler;
    return 0;
}

void simulated_exit(int status)
{
    exit(status); // smpicc makes this the rank's own
}

int main(int count, char **arguments)
{
    bpar_start();
    int status = users_main(count, arguments);
    if (exit_handler)
        exit_handler();
    return status;
}
