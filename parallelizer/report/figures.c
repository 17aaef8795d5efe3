#include "report/figures.h"

#include "report/html.h"
#include "report/picture.h"
#include "report/sample.h"

enum { MOST_ATTEMPTS = 64, MOST_LISTED_SHIFTS = 8 };

// ---- Captions ----

// A dimension that is not cut has no block size.
static void list_numbers(GString *html, const bpar_placement *placement, const char *name,
                         const long *numbers, const char *uncut)
{
    html_printf(html, "%s&nbsp;=&nbsp;", name);
    for (int dim = 0; dim < placement->dims; dim++)
        if (placement->step[dim])
            html_printf(html, "%s%ld", dim ? "," : "", numbers[dim]);
        else
            html_printf(html, "%s%s", dim ? "," : "", uncut);
}

static void describe_placement(GString *html, const bpar_array_preview *array, int ranks)
{
    const bpar_placement *placement = &array->placement;
    if (!placement->dims) {
        g_string_append(html, "no placement; it starts on rank 0");
        if (array->written && array->holdings.count > 1)
            g_string_append(html, ", and is shown where the nest leaves it");
        return;
    }
    g_string_append(html, array->holdings.count > ranks ? "block-cyclic, " : "blocks, ");
    list_numbers(html, placement, "d", placement->block, "all");
    list_numbers(g_string_append(html, "; "), placement, "s", placement->step, "0");
    html_printf(html, "; s0&nbsp;=&nbsp;%ld; ", placement->first);
    list_numbers(html, placement, "offset", placement->offset, "0");
}

typedef struct {
    long count, bytes;
} Traffic;

static void add_traffic(Traffic *traffic, const bpar_passage *passage)
{
    traffic->count++;
    traffic->bytes += passage->bytes;
}

G_GNUC_PRINTF(3, 4)
static void list_traffic(GString *html, Traffic traffic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!traffic.count)
        return;
    html_printf(html, "<li>%s: ", text);
    html_bytes(html, traffic.bytes);
    g_string_append(html, traffic.count > 1 ? " in all</li>\n" : "</li>\n");
}

static const char *plural(long count)
{
    return count == 1 ? "" : "s";
}

static void describe_messages(GString *html, const bpar_array_preview *array, int ranks)
{
    Traffic shifts[PICTURE_MOST_RANKS] = {0}, all = {0};
    int distinct = 0, sender = -1;
    BPAR_EACH (passage, &array->passages) {
        if (passage->kind != BPAR_SENT)
            continue;
        Traffic *shift = &shifts[bpar_modulo(passage->to - passage->from, ranks)];
        distinct += !shift->count;
        add_traffic(shift, passage);
        sender = !all.count || passage->from == sender ? passage->from : -1;
        add_traffic(&all, passage);
    }
    if (sender >= 0 && (all.count > 1 || !array->placement.dims))
        list_traffic(html, all, "sent by rank %d to %ld rank%s", sender, all.count,
                     plural(all.count));
    else if (distinct > MOST_LISTED_SHIFTS)
        list_traffic(html, all, "%d cyclic transfers, between %ld pairs of ranks", distinct,
                     all.count);
    else
        for (int shift = 1; shift < ranks; shift++)
            list_traffic(html, shifts[shift], "cyclic transfer by %+d, from %ld rank%s",
                         2 * shift > ranks ? shift - ranks : shift, shifts[shift].count,
                         plural(shifts[shift].count));
}

static void describe_collectives(GString *html, const bpar_array_preview *array)
{
    Traffic published = {0}, summed = {0};
    BPAR_EACH (passage, &array->passages)
        if (passage->kind != BPAR_SENT)
            add_traffic(passage->kind == BPAR_PUBLISHED ? &published : &summed, passage);
    list_traffic(html, published, "broadcast by %ld rank%s", published.count,
                 plural(published.count));
    list_traffic(html, summed, "every rank's counts are summed");
}

static void write_figure(GString *html, const bpar_array *array, const bpar_array_preview *preview,
                         int ranks)
{
    g_string_append(html, "<figure>\n");
    draw_array(html, array->name, array->dims, preview);
    html_printf(html, "<figcaption><b>%s</b>: ", array->name);
    describe_placement(html, preview, ranks);
    g_string_append(html, preview->passages.count ? "\n<ul>\n" : "\n<ul>\n<li>no transfer</li>\n");
    describe_messages(html, preview, ranks);
    describe_collectives(html, preview);
    g_string_append(html, "</ul></figcaption>\n</figure>\n");
}

// ---- Nests ----

static void describe_sizes(GString *html, const Sizes *sizes, int ranks)
{
    html_printf(html, "<p class=\"note\">Drawn for %d rank%s", ranks, plural(ranks));
    FOR_EACH (Size, size, sizes->needed)
        html_printf(html, ", %s&nbsp;=&nbsp;%.15g%s", size->name, size->value,
                    size->is_guessed ? " (a guess)" : "");
    g_string_append(html, ".</p>\n");
}

// One element that is only read travels with the launch, and each rank has scratch of its own.
static bool is_worth_drawing(const bpar_nest *nest, int number, const bpar_array_preview *array)
{
    for (const bpar_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
        for (int k = 0; k < step->access_count; k++)
            if (step->accesses[k].array == number && step->accesses[k].mode == BPAR_PRIVATE)
                return false;
    return bpar_box_elements(BPAR_DIMS, &array->subscripts) > !array->written;
}

// Returns false if the nest would not be launched.
static bool write_figures(GString *html, const bpar_nest *nest, int ranks, GPtrArray *drawn)
{
    bpar_preview preview = {0};
    if (!nest || !bpar_preview_nest(nest, ranks, &preview))
        return false;
    for (int k = 0; k < nest->array_count; k++)
        if (is_worth_drawing(nest, k, &preview.items[k])) {
            write_figure(html, &nest->arrays[k], &preview.items[k], ranks);
            g_ptr_array_add(drawn, (char *)nest->arrays[k].name);
        }
    bpar_preview_release(&preview);
    return true;
}

Figures *draw_figures(const Plan *plan, const GPtrArray *footprints, const SizeSources *sources,
                      int ranks)
{
    Unit *unit = plan->nest->unit;
    Figures *figures = unit_allocate(unit, sizeof *figures);
    *figures =
        (Figures){"<p class=\"note\">No picture: bpar finds no sizes at which the nest would "
                  "be launched. Give them with --size.</p>\n",
                  unit_list(unit)};
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        g_auto(Sizes) sizes = sizes_new(sources, plan->nest, attempt);
        const bpar_nest *nest = sample_launch(plan, footprints, &sizes);
        g_autoptr(GString) html = g_string_new("<div class=\"figures\">\n");
        if (sizes_exhausted(&sizes))
            break;
        if (!write_figures(html, nest, ranks, figures->drawn))
            continue;
        describe_sizes(g_string_append(html, "</div>\n"), &sizes, ranks);
        figures->html = unit_format(unit, "%s", figures->drawn->len ? html->str : "");
        break;
    }
    return figures;
}
