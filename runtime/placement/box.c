#include <bpar/placement.h>

#include "base/integers.h"

bpar_box bpar_box_of(int dims, const long *extent)
{
    bpar_box box = {0};
    for (int dim = 0; dim < dims; dim++)
        box.end[dim] = extent[dim];
    return box;
}

bpar_box bpar_box_intersect(int dims, const bpar_box *a, const bpar_box *b)
{
    bpar_box both = {0};
    for (int dim = 0; dim < dims; dim++) {
        both.begin[dim] = bpar_max(a->begin[dim], b->begin[dim]);
        both.end[dim] = bpar_min(a->end[dim], b->end[dim]);
    }
    return both;
}

long bpar_box_elements(int dims, const bpar_box *box)
{
    long elements = 1;
    for (int dim = 0; dim < dims; dim++)
        elements *= bpar_max(0, box->end[dim] - box->begin[dim]);
    return elements;
}
