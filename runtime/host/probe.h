// Whether a launch may read a scalar that the original loop might never have reached.
#pragma once

// Pages that were mapped are remembered, to spare small nests a system call, until this is called.
void bpar_forget_probes(void);
