#include "transport/message.h"

#include "base/allocate.h"
#include "transport/piece.h"

#include <stdint.h>
#include <string.h>

// Up to here a packed copy stays in the cache, and costs less than building a datatype. Beyond,
// MPI overlaps packing with sending, and needs no second copy of the data.
enum { MOST_PACKED_BYTES = 128 << 10 };

// A message is at most 1 GiB, so every count fits an int.
static MPI_Datatype type_of_piece(const bpar_piece *piece)
{
    MPI_Datatype type;
    int last = piece->dims - 1;
    if (last < 0)
        MPI_Type_contiguous((int)piece->bytes, MPI_BYTE, &type);
    else
        MPI_Type_create_hvector((int)piece->count[last], (int)piece->bytes, piece->stride[last],
                                MPI_BYTE, &type);
    for (int dim = last - 1; dim >= 0; dim--) {
        MPI_Datatype inner = type;
        MPI_Type_create_hvector((int)piece->count[dim], 1, piece->stride[dim], inner, &type);
        MPI_Type_free(&inner);
    }
    return type;
}

// Displacements are from the first piece.
static MPI_Datatype type_of_pieces(const bpar_piece *pieces, long count)
{
    int *ones = BPAR_NEW(int, count);
    MPI_Aint *displacements = BPAR_NEW(MPI_Aint, count);
    MPI_Datatype *types = BPAR_NEW(MPI_Datatype, count), all;
    for (long i = 0; i < count; i++) {
        ones[i] = 1;
        displacements[i] = (intptr_t)pieces[i].address - (intptr_t)pieces[0].address;
        types[i] = type_of_piece(&pieces[i]);
    }
    MPI_Type_create_struct((int)count, ones, displacements, types, &all);
    for (long i = 0; i < count; i++)
        MPI_Type_free(&types[i]);
    free(types);
    free(displacements);
    free(ones);
    return all;
}

static bool have_one_shape(const bpar_message *a, const bpar_message *b, const bpar_piece *pieces)
{
    const bpar_piece *ours = pieces + a->first_piece, *theirs = pieces + b->first_piece;
    return a->pieces == 1 && b->pieces == 1 && ours->bytes == theirs->bytes &&
           ours->dims == theirs->dims &&
           memcmp(ours->count, theirs->count, ours->dims * sizeof(long)) == 0 &&
           memcmp(ours->stride, theirs->stride, ours->dims * sizeof(long)) == 0;
}

void bpar_message_describe(bpar_message *message, const bpar_message *previous,
                           const bpar_piece *pieces)
{
    const bpar_piece *own = pieces + message->first_piece;
    bool contiguous = message->pieces == 1 && own->dims == 0;
    message->packed = !contiguous && message->bytes <= MOST_PACKED_BYTES;
    message->buffer = message->packed ? bpar_reallocate(NULL, 1, message->bytes) : own->address;
    message->count = (int)message->bytes;
    message->type = MPI_BYTE;
    if (contiguous || message->packed)
        return;
    message->count = 1;
    if (previous && have_one_shape(message, previous, pieces)) {
        message->type = previous->type;
        return;
    }
    message->type =
        message->pieces == 1 ? type_of_piece(own) : type_of_pieces(own, message->pieces);
    message->owns_type = true;
    MPI_Type_commit(&message->type);
}

void bpar_message_release(bpar_message *message)
{
    if (message->packed)
        free(message->buffer);
    if (message->owns_type)
        MPI_Type_free(&message->type);
}

void bpar_message_pack(const bpar_message *message, const bpar_piece *pieces)
{
    char *next = message->buffer;
    for (long i = 0; message->packed && i < message->pieces; i++)
        next = bpar_piece_pack(&pieces[message->first_piece + i], next);
}

void bpar_message_unpack(const bpar_message *message, const bpar_piece *pieces)
{
    char *next = message->buffer;
    for (long i = 0; message->packed && i < message->pieces; i++)
        next = bpar_piece_unpack(&pieces[message->first_piece + i], next);
}
