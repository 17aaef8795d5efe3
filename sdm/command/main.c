#include "sdm/command/command.h"

#include <signal.h>

int main(G_GNUC_UNUSED int count, char **words)
{
    static const CommandEntry commands[] = {
        {"create", "make an empty store", create_command},
        {"write", "add vectors to a store", write_command},
        {"read", "recall vectors from damaged cues", read_command},
        {"info", "describe a store, and check it", info_command},
        {"experiment", "measure recall as a memory fills up", experiment_command},
        DEVICES_ENTRY,
        {0},
    };
    signal(SIGXFSZ, SIG_IGN); // so that a limit on file sizes is reported like a full disk
    return program_run("bpar-sdm", commands, words);
}
