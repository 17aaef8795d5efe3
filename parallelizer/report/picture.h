// An array's placement and transfers, as SVG.
#pragma once

#include <glib.h>

#include "preview/preview.h"

// Every rank's plan is worked out, and each takes time in proportion to their number.
enum { PICTURE_MOST_RANKS = 256 };

// Each rank's colour, if they are few enough to tell apart.
void draw_ranks(GString *html, int ranks);
// An array of three or four dimensions is shown by a slice, which the picture names.
void draw_array(GString *html, const char *name, int dims, const bpar_array_preview *array);
