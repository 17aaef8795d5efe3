#include "report/picture.h"

#include "report/html.h"

#include <math.h>

// In pixels.
enum { WIDTH = 340, LEFT = 52, TOP = 16, PLOT_WIDTH = 280, PLOT_HEIGHT = 150, ROW_HEIGHT = 40 };
enum { LINE_HEIGHT = 16, LEAST_THICKNESS = 4, LEAST_LABELLED = 13, ARROW_LENGTH = 13 };
// More would only blacken the picture.
enum { MOST_COLOURS = 16, MOST_ARROWS = 64, MOST_MOVED_BOXES = 1024 };

#define HELD_COLOUR "hsl(%d,65%%,84%%)"

typedef struct {
    double x, y, width, height;
} Rectangle;

typedef struct {
    GString *html;
    const char *name;
    int dims;
    const bpar_array_preview *array;
    int down, across; // the dimensions that are shown; `down` is -1 for a single row
    bpar_box slice;
    Rectangle plot;
} Picture;

static bool is_cut(const bpar_array_preview *array, int dim)
{
    const bpar_box *hull = &array->subscripts;
    BPAR_EACH (holding, &array->holdings)
        if (bpar_box_width(&holding->subscripts, dim) < bpar_box_width(hull, dim))
            return true;
    return false;
}

// Dimensions that are cut come first, and then the longest.
static int best_dimension(const Picture *picture, int other)
{
    int best = -1;
    double most = 0;
    for (int dim = 0; dim < picture->dims; dim++) {
        double width = (double)bpar_box_width(&picture->array->subscripts, dim);
        double merit = is_cut(picture->array, dim) ? INFINITY : width;
        if (dim != other && merit > most)
            best = dim, most = merit;
    }
    return best;
}

// A slice through the middle of a block meets no halo face on.
static void choose_slice(Picture *picture)
{
    int first = best_dimension(picture, -1), second = best_dimension(picture, first);
    picture->down = MIN(first, second);
    picture->across = MAX(first, second);
    picture->slice = picture->array->subscripts;
    const bpar_box *block = picture->array->holdings.count
                                ? &picture->array->holdings.items->subscripts
                                : &picture->array->subscripts;
    for (int dim = 0; dim < picture->dims; dim++)
        if (dim != first && dim != second) {
            picture->slice.begin[dim] = block->begin[dim] + bpar_box_width(block, dim) / 2;
            picture->slice.end[dim] = picture->slice.begin[dim] + 1;
        }
    bool is_row = picture->down < 0 || bpar_box_width(&picture->slice, picture->down) == 1;
    picture->plot = (Rectangle){LEFT, TOP, PLOT_WIDTH, is_row ? ROW_HEIGHT : PLOT_HEIGHT};
}

// How far through the slice a subscript lies.
static double fraction(const Picture *picture, int dim, long subscript)
{
    return (double)(subscript - picture->slice.begin[dim]) /
           (double)bpar_box_width(&picture->slice, dim);
}

// Returns false if the slice misses the box.
static bool find_rectangle(const Picture *picture, const bpar_box *box, Rectangle *rectangle)
{
    bpar_box shown = bpar_box_intersect(BPAR_DIMS, box, &picture->slice);
    int across = picture->across, down = picture->down;
    double left = fraction(picture, across, shown.begin[across]);
    double right = fraction(picture, across, shown.end[across]);
    double top = down < 0 ? 0 : fraction(picture, down, shown.begin[down]);
    double bottom = down < 0 ? 1 : fraction(picture, down, shown.end[down]);
    const Rectangle *plot = &picture->plot;
    *rectangle = (Rectangle){plot->x + left * plot->width, plot->y + top * plot->height,
                             (right - left) * plot->width, (bottom - top) * plot->height};
    return bpar_boxes_meet(box, &picture->slice);
}

// Steps of the golden angle keep neighbouring ranks' hues far apart.
static int hue_of(int rank)
{
    return (int)fmod(210 + rank * 137.508, 360);
}

void draw_ranks(GString *html, int ranks)
{
    if (ranks > MOST_COLOURS)
        return;
    g_string_append(html, "<p class=\"ranks\">Ranks:");
    for (int rank = 0; rank < ranks; rank++)
        html_printf(html, " <span style=\"background:" HELD_COLOUR "\">%d</span>", hue_of(rank),
                    rank);
    g_string_append(html, "</p>\n");
}

static void write_subscripts(const Picture *picture, const bpar_box *box)
{
    html_text(picture->html, picture->name, -1);
    for (int dim = 0; dim < picture->dims; dim++)
        if (bpar_box_width(box, dim) == 1)
            html_printf(picture->html, "[%ld]", box->begin[dim]);
        else
            html_printf(picture->html, "[%ld..%ld]", box->begin[dim], box->end[dim] - 1);
}

// Leaves the rectangle's tooltip open, after the box's subscripts.
static void open_rectangle(const Picture *picture, Rectangle at, const char *class,
                           const char *colour, const bpar_box *box)
{
    html_printf(picture->html,
                "<rect class=\"%s\" x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" "
                "fill=\"%s\"><title>",
                class, at.x, at.y, at.width, at.height, colour);
    write_subscripts(picture, box);
}

static void draw_holding(const Picture *picture, const bpar_holding *holding)
{
    Rectangle at;
    if (!find_rectangle(picture, &holding->subscripts, &at))
        return;
    g_autofree char *colour = g_strdup_printf(HELD_COLOUR, hue_of(holding->owner));
    open_rectangle(picture, at, "held", colour, &holding->subscripts);
    html_printf(picture->html, " on rank %d</title></rect>\n", holding->owner);
}

static void label_holding(const Picture *picture, const bpar_holding *holding)
{
    Rectangle at;
    if (find_rectangle(picture, &holding->subscripts, &at) && at.height >= LEAST_LABELLED &&
        at.width >= LEAST_LABELLED + (holding->owner > 9) * 8)
        html_printf(picture->html, "<text x=\"%.1f\" y=\"%.1f\">%d</text>\n", at.x + at.width / 2,
                    at.y + at.height / 2 + 4, holding->owner);
}

// A thin part grows away from the edge that it lies along, so that halos do not hide each other.
static Rectangle thickened(const Picture *picture, Rectangle at, const bpar_box *box)
{
    Rectangle home = at;
    BPAR_EACH (holding, &picture->array->holdings)
        if (bpar_boxes_meet(&holding->subscripts, box))
            find_rectangle(picture, &holding->subscripts, &home);
    double width = fmax(at.width, fmin(LEAST_THICKNESS, home.width / 4));
    double height = fmax(at.height, fmin(LEAST_THICKNESS, home.height / 4));
    return (Rectangle){at.x > home.x + home.width / 2 ? at.x + at.width - width : at.x,
                       at.y > home.y + home.height / 2 ? at.y + at.height - height : at.y, width,
                       height};
}

static void draw_moved(const Picture *picture, const bpar_passage *passage, const bpar_box *box)
{
    Rectangle at;
    if (!find_rectangle(picture, box, &at))
        return;
    at = thickened(picture, at, box);
    // Several ranks may be sent one large part, which must not hide its owner.
    double opacity = fmin(at.width, at.height) > 2 * LEAST_THICKNESS ? 0.3 : 1;
    g_autofree char *colour = g_strdup_printf("hsla(%d,%d%%,42%%,%.1f)", hue_of(passage->to),
                                              passage->kind == BPAR_SENT ? 80 : 0, opacity);
    open_rectangle(picture, at, "moved", colour, box);
    if (passage->kind == BPAR_SENT)
        html_printf(picture->html, " from rank %d to rank %d", passage->from, passage->to);
    else if (passage->kind == BPAR_PUBLISHED)
        html_printf(picture->html, " from rank %d to all", passage->from);
    else
        html_printf(picture->html, " summed over all ranks");
    g_string_append(picture->html, "</title></rect>\n");
}

// Returns false unless one of the receiver's blocks adjoins the box along one of the two sides.
static bool find_direction(const Picture *picture, int receiver, const bpar_box *box, int dim,
                           int *direction)
{
    for (*direction = -1; dim >= 0 && *direction <= 1; *direction += 2) {
        bpar_box beside = bpar_box_intersect(BPAR_DIMS, box, &picture->slice);
        beside.begin[dim] = *direction < 0 ? box->begin[dim] - 1 : box->end[dim];
        beside.end[dim] = beside.begin[dim] + 1;
        BPAR_EACH (holding, &picture->array->holdings)
            if (holding->owner == receiver && bpar_boxes_meet(&holding->subscripts, &beside))
                return true;
    }
    return false;
}

// Arrows that cross one boundary in opposite directions stand side by side.
static void draw_arrow(const Picture *picture, const bpar_passage *passage, const bpar_box *box)
{
    Rectangle at;
    int way = 0;
    if (passage->kind != BPAR_SENT || !find_rectangle(picture, box, &at))
        return;
    bool is_down = find_direction(picture, passage->to, box, picture->down, &way);
    if (!is_down && !find_direction(picture, passage->to, box, picture->across, &way))
        return;
    double side = 0.5 + 0.27 * way, edge = way > 0;
    html_printf(picture->html,
                "<path class=\"arrow\" transform=\"translate(%.1f %.1f) rotate(%d)\" "
                "d=\"M-3 0h%dm-4-3l4 3l-4 3\"/>\n",
                at.x + at.width * (is_down ? side : edge),
                at.y + at.height * (is_down ? edge : side), is_down ? 90 * way : 90 - 90 * way,
                ARROW_LENGTH);
}

static long count_moved(const bpar_array_preview *array)
{
    long count = 0;
    BPAR_EACH (passage, &array->passages)
        count += passage->subscripts.count;
    return count;
}

static void draw_passages(const Picture *picture,
                          void (*draw)(const Picture *, const bpar_passage *, const bpar_box *))
{
    BPAR_EACH (passage, &picture->array->passages) {
        bpar_box_vector boxes = {0};
        bpar_region_list(&passage->subscripts, &boxes);
        BPAR_EACH (box, &boxes)
            draw(picture, passage, box);
        BPAR_RELEASE(&boxes);
    }
}

static void draw_subscript(const Picture *picture, const char *anchor, double x, double y,
                           long subscript)
{
    html_printf(picture->html, "<text class=\"%s\" x=\"%.0f\" y=\"%.0f\">%ld</text>\n", anchor, x,
                y, subscript);
}

static void draw_axes(const Picture *picture)
{
    const bpar_box *slice = &picture->slice;
    Rectangle plot = picture->plot;
    html_printf(picture->html,
                "<rect class=\"frame\" x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\"/>\n",
                plot.x, plot.y, plot.width, plot.height);
    draw_subscript(picture, "start", plot.x, plot.y - 4, slice->begin[picture->across]);
    draw_subscript(picture, "end", plot.x + plot.width, plot.y - 4,
                   slice->end[picture->across] - 1);
    if (picture->down >= 0)
        draw_subscript(picture, "end", plot.x - 4, plot.y + 10, slice->begin[picture->down]);
    if (plot.height > ROW_HEIGHT)
        draw_subscript(picture, "end", plot.x - 4, plot.y + plot.height,
                       slice->end[picture->down] - 1);
    html_printf(picture->html, "<text x=\"%.0f\" y=\"%.0f\">", plot.x + plot.width / 2,
                plot.y + plot.height + LINE_HEIGHT - 3);
    write_subscripts(picture, slice);
    g_string_append(picture->html, "</text>\n");
}

void draw_array(GString *html, const char *name, int dims, const bpar_array_preview *array)
{
    Picture picture = {html, name, dims, .array = array};
    choose_slice(&picture);
    double height = TOP + picture.plot.height + LINE_HEIGHT + 2;
    html_printf(html,
                "<svg width=\"%d\" viewBox=\"0 0 %d %.0f\" role=\"img\" "
                "aria-label=\"The placement of %s\">\n",
                WIDTH, WIDTH, height, name);
    BPAR_EACH (holding, &array->holdings)
        draw_holding(&picture, holding);
    long moved = count_moved(array);
    if (moved <= MOST_MOVED_BOXES)
        draw_passages(&picture, draw_moved);
    if (moved <= MOST_ARROWS)
        draw_passages(&picture, draw_arrow);
    BPAR_EACH (holding, &array->holdings)
        label_holding(&picture, holding);
    draw_axes(&picture);
    g_string_append(html, "</svg>\n");
    if (moved > MOST_MOVED_BOXES)
        html_printf(html, "<p class=\"note\">%ld parts move, too many to draw.</p>\n", moved);
}
