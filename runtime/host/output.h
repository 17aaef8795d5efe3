// The program's standard output.
#pragma once

// Open MPI's mpirun gives each rank a terminal, and so a write for each line. If its own output is
// not one, this buffers the program's as libc would have done without it.
void bpar_buffer_output(void);
