// Users' files of vectors: text with one vector a line, or a .npy array with one a row. A vector is
// the positions of its ones, or else all of its bits.
#pragma once

#include "common/error.h"

#include <bpar/sdm.h>

typedef struct {
    const char *path; // borrowed
    GArray *starts, *positions;
    GArray *lines; // of each vector; empty for an array
} VectorFile;

// Refuses a position that the parameters' length does not have. The memory checks the rest.
bool vector_file_read(VectorFile *file, const char *path, const bpar_sdm_parameters *parameters,
                      GError **error);
void vector_file_clear(VectorFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VectorFile, vector_file_clear)

// 0 for a file that was never read, as on all ranks but the first.
long vector_file_count(const VectorFile *file);
// At most `most` vectors from `first` on.
bpar_sdm_vectors vector_file_slice(const VectorFile *file, long first, long most);

// Puts the place of a vector before the error. False.
bool vector_file_blame(const VectorFile *file, long index, GError **error);
// Passes on the error of a call that was given the vectors from `first` on. False.
bool vector_file_relay(const VectorFile *file, long first, const bpar_sdm_error *cause,
                       GError **error);
