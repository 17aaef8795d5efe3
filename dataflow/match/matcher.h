// The rules by which tokens make packets.
#pragma once

#include "match/store.h"

// Runs `code` on each packet that the token makes, and stores what is left of it. `code` must not
// touch the store, and may jump out, after which the store can only be cleared. Returns NULL, or
// what is wrong with the token.
const char *buran_match(Store *store, const Token *token, BuranNodeCode *code, BuranPort *port);
