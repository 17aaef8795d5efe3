// What one rank tells the others. Both calls are collective.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Takes `bytes`, which may be NULL but on the root, and returns the root's.
GBytes *buran_broadcast(int root, GBytes *bytes);
// Gives every rank the error of the lowest rank that has one. True if none has.
bool buran_agree(GError **error);
