#include "transport/piece.h"

#include "base/integers.h"

#include <stdbool.h>
#include <string.h>

long bpar_piece_bytes(const bpar_piece *piece)
{
    long bytes = piece->bytes;
    for (int dim = 0; dim < piece->dims; dim++)
        bytes *= piece->count[dim];
    return bytes;
}

static void add_inner_dimension(bpar_piece *piece, long count, long stride)
{
    if (piece->dims > 0 && piece->stride[piece->dims - 1] == count * stride)
        count *= piece->count[--piece->dims];
    piece->count[piece->dims] = count;
    piece->stride[piece->dims++] = stride;
}

static bpar_piece simplified(const bpar_piece *piece)
{
    bpar_piece simple = {.address = piece->address, .bytes = piece->bytes};
    for (int dim = 0; dim < piece->dims; dim++)
        if (piece->count[dim] != 1)
            add_inner_dimension(&simple, piece->count[dim], piece->stride[dim]);
    if (simple.dims > 0 && simple.stride[simple.dims - 1] == simple.bytes)
        simple.bytes *= simple.count[--simple.dims];
    return simple;
}

static bool continues(const bpar_piece *first, const bpar_piece *second)
{
    return !first->dims && !second->dims &&
           (char *)first->address + first->bytes == second->address;
}

void bpar_piece_append(bpar_piece_vector *pieces, const bpar_piece *piece)
{
    bpar_piece simple = simplified(piece);
    if (pieces->count && continues(BPAR_LAST(pieces), &simple))
        BPAR_LAST(pieces)->bytes += simple.bytes;
    else
        BPAR_PUSH(pieces, simple);
}

// One index of the outermost dimension.
static bpar_piece layer(const bpar_piece *piece, long index)
{
    bpar_piece inner = {.address = (char *)piece->address + index * piece->stride[0],
                        .bytes = piece->bytes,
                        .dims = piece->dims - 1};
    memcpy(inner.count, piece->count + 1, inner.dims * sizeof(long));
    memcpy(inner.stride, piece->stride + 1, inner.dims * sizeof(long));
    return inner;
}

// Appends the whole layers that start at `begin`, or else part of one. Returns where it stopped.
static long append_layers(bpar_piece_vector *pieces, const bpar_piece *piece, long begin, long end)
{
    long layer_bytes = bpar_piece_bytes(piece) / piece->count[0], within = begin % layer_bytes;
    bpar_piece first = layer(piece, begin / layer_bytes);
    if (within > 0 || end - begin < layer_bytes) {
        long bytes = bpar_min(end - begin, layer_bytes - within);
        bpar_piece_append_range(pieces, &first, within, within + bytes);
        return begin + bytes;
    }
    bpar_piece whole = *piece;
    whole.address = first.address;
    whole.count[0] = (end - begin) / layer_bytes;
    bpar_piece_append(pieces, &whole);
    return begin + whole.count[0] * layer_bytes;
}

void bpar_piece_append_range(bpar_piece_vector *pieces, const bpar_piece *piece, long begin,
                             long end)
{
    if (piece->dims == 0) {
        bpar_piece run = {.address = (char *)piece->address + begin, .bytes = end - begin};
        bpar_piece_append(pieces, &run);
        return;
    }
    while (begin < end)
        begin = append_layers(pieces, piece, begin, end);
}

typedef struct {
    char *address;
    long stride;
} run_series;

static inline void copy_each(run_series to, run_series from, long count, long bytes)
{
    for (long i = 0; i < count; i++)
        memcpy(to.address + i * to.stride, from.address + i * from.stride, bytes);
}

// With a constant size, the copy of a column's element is one move instead of a call.
static void copy_runs(run_series to, run_series from, long count, long bytes)
{
    if (bytes == 8)
        copy_each(to, from, count, 8);
    else if (bytes == 4)
        copy_each(to, from, count, 4);
    else
        copy_each(to, from, count, bytes);
}

static char *copy_piece(const bpar_piece *piece, char *buffer, bool packs)
{
    if (piece->dims > 1) {
        for (long i = 0; i < piece->count[0]; i++) {
            bpar_piece inner = layer(piece, i);
            buffer = copy_piece(&inner, buffer, packs);
        }
        return buffer;
    }
    long count = piece->dims ? piece->count[0] : 1;
    run_series scattered = {piece->address, piece->stride[0]}, packed = {buffer, piece->bytes};
    copy_runs(packs ? packed : scattered, packs ? scattered : packed, count, piece->bytes);
    return buffer + count * piece->bytes;
}

char *bpar_piece_pack(const bpar_piece *piece, char *buffer)
{
    return copy_piece(piece, buffer, true);
}

char *bpar_piece_unpack(const bpar_piece *piece, char *buffer)
{
    return copy_piece(piece, buffer, false);
}
