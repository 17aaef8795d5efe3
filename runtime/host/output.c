#include "host/output.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

// What glibc takes for a pipe or a file.
enum { BUFFER_BYTES = 4096 };

// Empty if it cannot be read. The result lasts until the next call.
static const char *parents(const char *link)
{
    static char target[PATH_MAX];
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", (long)getppid(), link);
    ssize_t length = readlink(path, target, sizeof target - 1);
    target[length > 0 ? length : 0] = '\0';
    return target;
}

// A daemon on another node cannot tell where mpirun writes.
static bool parent_is_mpirun(void)
{
    const char *name = strrchr(parents("exe"), '/');
    return name && strcmp(name, "/orterun") == 0;
}

static bool parent_writes_to_no_terminal(void)
{
    const char *target = parents("fd/1");
    return *target &&
           (strncmp(target, "/dev/", strlen("/dev/")) != 0 || strcmp(target, "/dev/null") == 0);
}

void bpar_buffer_output(void)
{
    static char buffer[BUFFER_BYTES];
    struct termios terminal;
    // stdbuf sets that variable.
    if (tcgetattr(STDOUT_FILENO, &terminal) != 0 || getenv("_STDBUF_O") || !parent_is_mpirun() ||
        !parent_writes_to_no_terminal())
        return;
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    // The kernel would still look at each byte, though mpirun has asked it to change none.
    terminal.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(STDOUT_FILENO, TCSANOW, &terminal);
}
