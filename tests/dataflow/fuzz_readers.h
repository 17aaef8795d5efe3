#pragma once

#include <stddef.h>
#include <stdint.h>

// Reads the bytes as a program, and writes it as C. What follows a form feed is read as its file of
// tokens, and as a data file. Aborts if a reader neither succeeds nor says why not.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
