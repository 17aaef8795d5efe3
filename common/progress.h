// One line on standard error that shows how far a long task has come.
#pragma once

#include <stdbool.h>

// Nothing is shown until this is called.
void progress_enable(void);
// Cheap to call often. Shows nothing in the first half second.
void progress_show(const char *task, long done, long total);
// Erases the line. Call it before printing to the terminal.
void progress_clear(void);

// Prints the program's name and a line on standard error.
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
