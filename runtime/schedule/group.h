// Groups: the steps of a chain that share arrays along their axes, aligned to stand on one
// template.
#pragma once

#include "schedule/schedule.h"

// The launches of one kernel on the same views. Their domains and constant subscripts may differ.
typedef struct {
    const bpar_pattern *heaviest;
    long launches;
    double operations; // of all launches
    int group;
    bpar_seat seat;     // of the heaviest pattern
    bpar_box positions; // the hull of all patterns'
    // The heaviest pattern's positions, with those of the steps around it that adjoin them. Such
    // steps, as for i < k, i == k and i > k, keep different ranks busy at the same time.
    bpar_box company;
} bpar_family;

// The span that first ran along a dimension of a template.
typedef struct {
    const bpar_span *span;
    const bpar_family *family;
} bpar_guide;

// How a group indexes a view: dimension k of the template runs along dimension dim[k] of the view,
// or none, and subscript i there belongs at position i - offset[k].
typedef struct {
    int view, dim[BPAR_TEMPLATE_DIMS];
    long offset[BPAR_TEMPLATE_DIMS];
    bpar_guide guides[BPAR_TEMPLATE_DIMS];
    bool written;
    bpar_box subscripts; // the hull of all that the group touches
    // The largest touch, and its family.
    const bpar_touch *touch;
    const bpar_family *family;
} bpar_member;

typedef struct {
    const bpar_family *lead; // the heaviest, whose axes are the template's dimensions
    BPAR_VECTOR(bpar_family *) families;
    BPAR_VECTOR(bpar_member) members;
    bpar_box hull; // the positions that hold most of the work
} bpar_group;

typedef struct {
    const bpar_chain *chain;
    BPAR_VECTOR(bpar_family) families;
    BPAR_VECTOR(bpar_group) groups; // heaviest first
    int *family_of;                 // by pattern
    bpar_seat *seats;               // by pattern; each group has the template of its own number
} bpar_grouping;

bpar_grouping bpar_group_chain(const bpar_chain *chain);
void bpar_grouping_release(bpar_grouping *grouping);

// NULL if the group does not touch the view.
bpar_member *bpar_group_member(const bpar_group *group, int view);
// The coarsest grain of the group's heavy families along dimension k of its template.
long bpar_group_grain(const bpar_group *group, int k);
double bpar_touch_volume(const bpar_chain *chain, const bpar_touch *touch);
