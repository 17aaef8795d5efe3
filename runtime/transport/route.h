// One direction of an exchange: the pieces that were asked for, and the messages that carry them.
#pragma once

#include "transport/message.h"
#include "transport/piece.h"

typedef struct {
    int peer, shift;
    long order;
    bpar_piece piece;
} bpar_parcel;

// A zeroed route is empty.
typedef struct {
    BPAR_VECTOR(bpar_parcel) parcels;
    bpar_piece_vector pieces;
    BPAR_VECTOR(bpar_message) messages; // by shift, then part
} bpar_route;

// Shifts are taken in the order of their reversed bits. The two that lead to a neighbour in a row
// of 2^n ranks, directly or round its end, then fall together, so no link gets two messages at
// once.
bool bpar_shift_precedes(int first, int second);

void bpar_route_add(bpar_route *route, int peer, int shift, const bpar_piece *piece);
// Makes the messages afresh from the parcels.
void bpar_route_plan(bpar_route *route);
void bpar_route_clear(bpar_route *route);
void bpar_route_release(bpar_route *route);
