#include "planner/boxes.h"

void bpar_box_enclose(bpar_box *hull, const bpar_box *box)
{
    if (bpar_box_empty(hull))
        *hull = *box;
    else
        bpar_box_widen(hull, box);
}

bool bpar_any_box_meets(const bpar_box_vector *boxes, const bpar_box *box)
{
    BPAR_EACH (item, boxes)
        if (bpar_boxes_meet(item, box))
            return true;
    return false;
}

// Outer dimensions are cut first, which keeps rows long.
void bpar_boxes_cut(bpar_box_vector *boxes, long index, const bpar_box *hole)
{
    bpar_box rest = boxes->items[index];
    boxes->items[index] = boxes->items[--boxes->count];
    for (int dim = 0; dim < BPAR_DIMS; dim++) {
        if (rest.begin[dim] < hole->begin[dim]) {
            BPAR_PUSH(boxes, rest);
            BPAR_LAST(boxes)->end[dim] = rest.begin[dim] = hole->begin[dim];
        }
        if (rest.end[dim] > hole->end[dim]) {
            BPAR_PUSH(boxes, rest);
            BPAR_LAST(boxes)->begin[dim] = rest.end[dim] = hole->end[dim];
        }
    }
}

void bpar_boxes_remove(bpar_box_vector *boxes, const bpar_box *hole)
{
    for (long i = boxes->count - 1; i >= 0; i--)
        if (bpar_boxes_meet(&boxes->items[i], hole))
            bpar_boxes_cut(boxes, i, hole);
}

void bpar_boxes_restrict(bpar_box_vector *boxes, const bpar_box *limits, long count)
{
    bpar_box_vector parts = {0};
    for (long i = 0; i < count; i++)
        BPAR_EACH (box, boxes)
            if (bpar_boxes_meet(box, &limits[i]))
                BPAR_PUSH(&parts, bpar_box_intersect(BPAR_DIMS, box, &limits[i]));
    BPAR_RELEASE(boxes);
    *boxes = parts;
}
