// Arithmetic on strided pieces of memory. Free of MPI.
#pragma once

#include <bpar/transfer.h>

#include "base/vector.h"

typedef BPAR_VECTOR(bpar_piece) bpar_piece_vector;

long bpar_piece_bytes(const bpar_piece *piece);

// Appends a piece that is not empty in its simplest form, joined to the last if the two make one
// run.
void bpar_piece_append(bpar_piece_vector *pieces, const bpar_piece *piece);
// Appends bytes begin..end of a piece's stream, as at most 2 * dims + 1 pieces.
void bpar_piece_append_range(bpar_piece_vector *pieces, const bpar_piece *piece, long begin,
                             long end);

// Both return the end of the piece's stream in the buffer.
char *bpar_piece_pack(const bpar_piece *piece, char *buffer);
char *bpar_piece_unpack(const bpar_piece *piece, char *buffer);
