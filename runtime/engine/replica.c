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

static long host_address(const bpar_replica *self, long address)
{
    const bpar_row_form *form = &self->outline.form;
    return (long)self->rows.rows[address / form->pitch] + form->low + address % form->pitch;
}

// How many of `most` rows, each `step` after the one before, lie at an even, rising spacing.
static long count_even(char *const *rows, long step, long most)
{
    long spacing = most > 1 ? (long)rows[step] - (long)rows[0] : 0, count = 1;
    while (spacing > 0 && count < most &&
           (long)rows[count * step] - (long)rows[(count - 1) * step] == spacing)
        count++;
    return count;
}

// `dim` is the last dimension that steps from row to row. Rows at an even spacing, as malloc mostly
// gives them, make one piece.
static void add_even_runs(const bpar_replica *self, const bpar_strided *bytes, int dim, long start,
                          bpar_piece_vector *pieces)
{
    long pitch = self->outline.form.pitch, step = bytes->stride[dim] / pitch;
    for (long done = 0; done < bytes->count[dim];) {
        long first = start + done * bytes->stride[dim];
        char *const *rows = self->rows.rows + first / pitch;
        bpar_piece run = piece_of(bytes, dim, host_address(self, first));
        run.count[0] = count_even(rows, step, bytes->count[dim] - done);
        run.stride[0] = run.count[0] > 1 ? (long)rows[step] - (long)rows[0] : 0;
        BPAR_PUSH(pieces, run);
        done += run.count[0];
    }
}

static bool crosses_rows(const bpar_replica *self, const bpar_strided *bytes, int dim)
{
    return dim < bytes->dims && bytes->stride[dim] >= self->outline.form.pitch;
}

static void add_rows(const bpar_replica *self, const bpar_strided *bytes, int dim, long start,
                     bpar_piece_vector *pieces)
{
    if (!crosses_rows(self, bytes, dim))
        BPAR_PUSH(pieces, piece_of(bytes, dim, host_address(self, start)));
    else if (!crosses_rows(self, bytes, dim + 1) &&
             bytes->stride[dim] % self->outline.form.pitch == 0)
        add_even_runs(self, bytes, dim, start, pieces);
    else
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
