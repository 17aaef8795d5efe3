// The host's side of <bpar/timer.h>.
#pragma once

// After a launch: charges what follows to the timed loop around it, if there is one.
void bpar_resume_timer(void);
