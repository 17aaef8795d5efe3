// The environment in which MPI starts.
#pragma once

// Switches to a copy of the environment, with settings that make Open MPI start sooner.
void bpar_environment_enter(void);
// Switches back, which also drops the variables that MPI has added.
void bpar_environment_leave(void);
