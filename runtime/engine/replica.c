#include "engine/replica.h"

#include <bpar/job.h>

#include <string.h>

static BPAR_VECTOR(bpar_replica) replicas;

bpar_replica *bpar_replica_of(int identity)
{
    while (replicas.count <= identity)
        BPAR_PUSH(&replicas, (bpar_replica){0});
    return &replicas.items[identity];
}

static void open_mirror(bpar_replica *self)
{
    const bpar_row_form *form = &self->outline.form;
    self->mirror = bpar_mirror_open(self->outline.range, self->outline.huge);
    if (!form->tables)
        return;
    self->rows = bpar_rows_new(form);
    for (long row = 0; row < bpar_row_count(form); row++)
        self->rows.rows[row] = (char *)(self->mirror.offset + row * form->pitch - form->low);
}

void bpar_replica_define(int identity, const bpar_outline *outline)
{
    bpar_replica *self = bpar_replica_of(identity);
    if (self->state) {
        self->outline.shape = outline->shape;
        bpar_coherence_reshape(bpar_coherence_edit(&self->state), &outline->shape);
        return;
    }
    self->outline = *outline;
    self->state = bpar_coherence_new(bpar_rank(), bpar_ranks(), &outline->shape);
    if (bpar_rank() != 0)
        open_mirror(self);
}

void bpar_replica_drop(int identity)
{
    bpar_replica *self = bpar_replica_of(identity);
    bpar_coherence_release(self->state);
    bpar_mirror_close(&self->mirror);
    if (bpar_rank() != 0)
        bpar_rows_release(&self->rows);
    *self = (bpar_replica){0};
}

// The dimensions from `dim` on, at an address.
static bpar_piece piece_of(const bpar_strided *bytes, int dim, long address)
{
    bpar_piece piece = {(void *)address, bytes->bytes, .dims = bytes->dims - dim};
    memcpy(piece.count, bytes->count + dim, piece.dims * sizeof(long));
    memcpy(piece.stride, bytes->stride + dim, piece.dims * sizeof(long));
    return piece;
}

static void add_rows(const bpar_replica *self, const bpar_strided *bytes, int dim, long start,
                     bpar_piece_vector *pieces)
{
    const bpar_row_form *form = &self->outline.form;
    if (dim == bytes->dims || bytes->stride[dim] < form->pitch) {
        long row = (long)self->rows.rows[start / form->pitch];
        BPAR_PUSH(pieces, piece_of(bytes, dim, row + form->low + start % form->pitch));
        return;
    }
    for (long i = 0; i < bytes->count[dim]; i++)
        add_rows(self, bytes, dim + 1, start + i * bytes->stride[dim], pieces);
}

void bpar_replica_locate(const bpar_replica *replica, const bpar_strided *bytes,
                         bpar_piece_vector *pieces)
{
    if (replica->outline.form.tables && bpar_rank() == 0)
        add_rows(replica, bytes, 0, bytes->start, pieces);
    else
        BPAR_PUSH(pieces, piece_of(bytes, 0, bytes->start + replica->mirror.offset));
}

void bpar_replica_pieces(const bpar_replica *replica, const bpar_box *box,
                         bpar_piece_vector *pieces)
{
    bpar_strided bytes = bpar_shape_bytes(&replica->outline.shape, box);
    bpar_replica_locate(replica, &bytes, pieces);
}
