// A file's source, with a card beside each loop.
#pragma once

#include "parallelize.h"

typedef struct {
    const Verdict *verdict;
    const char *html;
} Card;

// The cards are in source order.
void write_listing(GString *html, const Unit *unit, const GArray *cards);
