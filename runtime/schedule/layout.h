// Layouts: how an allocation was last dealt out, so that later steps can go where its data is.
#pragma once

#include "schedule/group.h"

// Dimension k of the template runs along dimension dim[k] of the view, or along none, and its
// positions are the view's subscripts. A zeroed layout, whose view has no dimensions, is none.
typedef struct {
    bpar_view view;
    long dim[BPAR_TEMPLATE_DIMS];
    bpar_template template;
} bpar_layout;

static inline bool bpar_layout_exists(const bpar_layout *layout)
{
    return layout->view.dims > 0;
}

// The layout that a template gives a member. None if it cuts along something that the view lacks.
bpar_layout bpar_layout_given(const bpar_chain *chain, const bpar_member *member,
                              const bpar_template *template);

// The layout that a user's placement of a view's subscripts amounts to. Only its first three
// dimensions may be cut.
bpar_layout bpar_layout_wished(const bpar_chain *chain, const bpar_member *member,
                               const bpar_placement *placement);

// The template that puts a member's iterations where the layout has their data, as nearly as one
// can. The member's view may have another shape, direction or step than the layout's.
bpar_template bpar_layout_follow(const bpar_layout *layout, const bpar_chain *chain,
                                 const bpar_member *member);

// The subscripts of the layout's view that a cell holds.
bpar_box bpar_layout_subscripts(const bpar_layout *layout, const bpar_box *cell);
