// Moving bytes between pairs of ranks. Counts are 64-bit; what MPI cannot send at once is split.
#pragma once

#define BPAR_PIECE_DIMS 4

// Runs of `bytes` contiguous bytes, at address + i0*stride[0] + .. for all ik < count[k], in
// row-major order. With dims = 0 it is a single run. Strides may be negative.
typedef struct {
    void *address;
    long bytes;
    int dims;
    long count[BPAR_PIECE_DIMS], stride[BPAR_PIECE_DIMS];
} bpar_piece;

// ---- Exchanges ----

// What one rank sends to and receives from its peers, itself included. The pieces for a peer, in
// the order added, make one stream of bytes. The two ends must agree on its length and on nothing
// else. No byte may be received twice, or both sent and received.
typedef struct bpar_exchange bpar_exchange;

// These five are not collective. Pieces are copied; the memory that they name is not.
bpar_exchange *bpar_exchange_new(void);
void bpar_exchange_free(bpar_exchange *exchange);
void bpar_exchange_clear(bpar_exchange *exchange);
void bpar_exchange_send(bpar_exchange *exchange, int peer, const bpar_piece *piece);
void bpar_exchange_receive(bpar_exchange *exchange, int peer, const bpar_piece *piece);

// Collective over the ranks that it names, which must run their exchanges in the same order. It
// is one MPI_Sendrecv for each shift C by which this rank sends to rank + C or receives from
// rank - C, so the number of ranks costs nothing. Running it again reuses the MPI datatypes.
void bpar_exchange_run(bpar_exchange *exchange);

// The same in two halves, with all shifts in flight together, so that work can overlap them. The
// pieces' memory is the exchange's until the end. Peers may use either form.
void bpar_exchange_begin(bpar_exchange *exchange);
void bpar_exchange_end(bpar_exchange *exchange);

// ---- Contiguous bytes ----

// Collective. Sends to rank + shift and receives from rank - shift, both mod the number of ranks.
void bpar_cyclic_transfer(int shift, const void *sent, long sent_bytes, void *received,
                          long received_bytes);

// A blocking pair between two different ranks, with the same `bytes`. Messages keep their order,
// and never mix with those of exchanges.
void bpar_send(int peer, const void *data, long bytes);
void bpar_receive(int peer, void *data, long bytes);
