// Distribution functions: which core a token goes to.
#pragma once

#include "match/token.h"

#include <bpar/placement.h>

// For an infinite token that masks a field of the distribution, and so is copied.
enum { EVERY_CORE = -1 };

typedef struct {
    const Node *node;
    int cores;
    Field fields[DFL_MOST_FIELDS]; // those that the distribution names
    BuranKey hashed;               // for HASH, the bits used
    bpar_placement placement;      // for FLD and ZIP
    bpar_box block;                // for those, the one last routed to
    int block_owner;
    int bits_used;        // for STD, of the interleaved fields
    uint64_t spread[256]; // for STD, each byte with its digits a field count apart
} Route;

void buran_route_init(Route *route, const Node *node, int cores);
int buran_route(Route *route, const Token *token);
