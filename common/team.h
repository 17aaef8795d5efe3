// The ranks that run a command. Rank 0 reads and prints; the others wait for its word.
#pragma once

// Collective. Starting MPI takes longer than most small jobs, so a lone process does without.
void team_start(void);
// Starts MPI even in a lone process.
void team_start_runtime(void);
void team_stop(void);

int team_rank(void);
int team_size(void);
// How many ranks run on this host, or 1 if the launcher does not say.
int team_host_size(void);
// Collective. Copies bytes from rank 0.
void team_share(void *data, long bytes);
