// Tables of row pointers, seen as one array.
//
// The runtime gives such an array addresses of its own, from 0, at which its rows lie in order and
// evenly spaced. Workers store it that way. On the host each row is wherever the program put it.
#pragma once

// Compared and sent as bytes.
typedef struct {
    long tables;             // 1 or 2; 0 for an allocation that is not a table
    long first[2], count[2]; // the subscripts; with one table, those of the second are just 0
    long low, pitch;         // a row has the bytes from its pointer + low on, and at most `pitch`
} bpar_row_form;

// The tables that kernels index.
typedef struct {
    char **rows; // by number; NULL until the caller sets them
    char ***planes;
} bpar_rows;

static inline long bpar_row_count(const bpar_row_form *form)
{
    return form->count[0] * form->count[1];
}

static inline long bpar_row_number(const bpar_row_form *form, long outer, long inner)
{
    return (outer - form->first[0]) * form->count[1] + inner - form->first[1];
}

bpar_rows bpar_rows_new(const bpar_row_form *form);
// What a kernel takes for the array's base.
void *bpar_rows_base(const bpar_rows *rows, const bpar_row_form *form);
void bpar_rows_release(bpar_rows *rows);
