#include "report/report.h"

#include "common/error.h"
#include "observer.h"
#include "report/definitions.h"
#include "report/explanation.h"
#include "report/figures.h"
#include "report/html.h"
#include "report/listing.h"
#include "report/picture.h"
#include "report/times.h"

enum { DEFAULT_RANKS = 4 };

struct Report {
    int ranks;
    SizeSources sizes;
    Stats *stats;        // or NULL
    GHashTable *figures; // Verdict -> Figures, of the present file
    char *first_file;
    unsigned files, nests, shared_nests;
    GString *index, *listings;
    const Region *stray; // one that stands at no loop of its file
    bool has_regions;
};

Report *report_new(int ranks, GHashTable *sizes, const char *stats, GError **error)
{
    Stats *run = stats ? stats_read(stats, error) : NULL;
    if (stats && !run)
        return NULL;
    Report *report = g_new(Report, 1);
    *report = (Report){ranks ? ranks
                       : run ? MIN(run->ranks, PICTURE_MOST_RANKS)
                             : DEFAULT_RANKS,
                       {.given = sizes, .used = g_hash_table_new(g_str_hash, g_str_equal)},
                       run,
                       .index = g_string_new(""),
                       .listings = g_string_new("")};
    return report;
}

void report_free(Report *report)
{
    g_hash_table_unref(report->sizes.used);
    g_clear_pointer(&report->stats, stats_free);
    g_free(report->first_file);
    g_string_free(report->index, true);
    g_string_free(report->listings, true);
    g_free(report);
}

// ---- Files ----

static const char *first_remark(const Verdict *verdict)
{
    return ((const Remark *)verdict->remarks->pdata[0])->text;
}

static const GPtrArray *regions_near(const Report *report, const Verdict *verdict)
{
    return report->stats ? stats_regions_of(report->stats, verdict->place.file) : NULL;
}

// A loop that is serial for the reason of the one around it has no verdict of its own. Inner
// verdicts come later, and so take their regions over.
static void match_regions(Report *report, const Verdict *verdict, unsigned anchor)
{
    unsigned last = verdict->is_site ? verdict->place.line : verdict->last_line;
    const GPtrArray *regions = regions_near(report, verdict);
    FOR_EACH (Region, region, regions) {
        if (region->line < verdict->place.line || region->line > last ||
            (!verdict->is_site && kernel_seconds(report->stats, region) > 0))
            continue;
        region->anchor = anchor;
        region->kind = verdict->kind;
        g_free(region->remark);
        region->remark = g_strdup(first_remark(verdict));
        report->has_regions = true;
    }
}

static void write_remarks(GString *html, const Verdict *verdict, const Figures *figures)
{
    FOR_EACH (Remark, remark, verdict->remarks) {
        if (remark->kind == REMARK_ARRAY && figures &&
            g_ptr_array_find_with_equal_func(figures->drawn, remark->name, g_str_equal, NULL))
            continue;
        g_string_append(html, "<p>");
        if (remark->place.line != verdict->place.line)
            html_printf(html, "Line %u, ", remark->place.line);
        html_printf(html, "%s</p>\n", remark->text);
    }
    g_string_append(html, figures ? figures->html : "");
}

static const char *card_html(const Report *report, Unit *unit, const Verdict *verdict,
                             unsigned anchor)
{
    const char *kind = remark_kind_name(verdict->kind);
    g_autoptr(GString) html = g_string_new("");
    html_printf(html,
                "<section class=\"card %s\" id=\"nest%u\">\n"
                "<h3>Line %u <span class=\"badge\">%s</span></h3>\n",
                kind, anchor, verdict->place.line, kind);
    const GPtrArray *regions = regions_near(report, verdict);
    FOR_EACH (Region, region, regions)
        if (region->anchor == anchor) {
            html_printf(html, "<p class=\"time\"><b>Time at line %u: ", region->line);
            write_share(html, report->stats, region);
            g_string_append(html, "</b></p>\n");
        }
    write_remarks(html, verdict, g_hash_table_lookup(report->figures, verdict));
    return unit_format(unit, "%s</section>\n", html->str);
}

static void add_to_index(Report *report, const Verdict *verdict, unsigned anchor)
{
    const char *kind = remark_kind_name(verdict->kind);
    html_printf(report->index,
                "<tr><td><a href=\"#nest%u\">%s:%u</a><td>%s<td><span class=\"badge %s\">%s</span>"
                "<td>%s</tr>\n",
                anchor, verdict->place.file, verdict->place.line,
                verdict->function ? verdict->function->name : "", kind, kind,
                first_remark(verdict));
    report->shared_nests += verdict->kind < REMARK_RELAY;
}

static void add_file(Report *report, Unit *unit, const GPtrArray *verdicts)
{
    g_autoptr(GArray) cards = g_array_new(false, false, sizeof(Card));
    for (guint k = 0; k < verdicts->len; k++)
        match_regions(report, verdicts->pdata[k], report->nests + k + 1);
    const GPtrArray *regions = report->stats ? stats_regions_of(report->stats, unit->path) : NULL;
    FOR_EACH (Region, region, regions)
        report->stray = region->anchor || report->stray ? report->stray : region;
    FOR_EACH (Verdict, verdict, verdicts) {
        add_to_index(report, verdict, ++report->nests);
        Card card = {verdict, card_html(report, unit, verdict, report->nests)};
        g_array_append_val(cards, card);
    }
    write_listing(report->listings, unit, cards);
    if (!report->files++)
        report->first_file = g_strdup(unit->path);
}

static void see_plan(const Verdict *verdict, const Plan *plan, const GPtrArray *footprints,
                     void *data)
{
    Report *report = data;
    if (verdict->kind <= REMARK_RELAY && plan->analysis->arrays->len)
        g_hash_table_insert(report->figures, (void *)verdict,
                            draw_figures(plan, footprints, &report->sizes, report->ranks));
}

Parallelization *report_parallelize(Report *report, Unit *unit)
{
    report->figures = g_hash_table_new(NULL, NULL);
    report->sizes.definitions = unit->obstacle ? NULL : find_definitions(unit);
    Parallelization *result = parallelize(unit, &(Observer){see_plan, report});
    add_file(report, unit, result->verdicts);
    g_clear_pointer(&report->sizes.definitions, g_hash_table_unref);
    g_clear_pointer(&report->figures, g_hash_table_unref);
    return result;
}

// ---- The page ----

static bool check_sizes(const SizeSources *sizes, GError **error)
{
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(sizes->given, NULL);
    for (const char **name = names; *name; name++)
        if (!g_hash_table_contains(sizes->used, *name))
            return fail(error, "--size: no picture rests on a variable '%s'; set a macro with -D",
                        *name);
    return true;
}

static bool check_stats(const Report *report, GError **error)
{
    const Stats *stats = report->stats;
    if (report->stray)
        return fail(error, "%s: the run had a loop at %s:%u that this source does not have",
                    stats->path, report->stray->file, report->stray->line);
    if (!stats || report->has_regions)
        return true;
    FOR_EACH (Region, region, stats->regions)
        if (*region->file)
            return fail(error, "%s: the run's loops are all in other files, such as %s",
                        stats->path, region->file);
    return true;
}

static void write_head(GString *html, const Report *report)
{
    g_autofree char *title = report->files > 1 ? g_strdup_printf("%u files", report->files)
                                               : g_strdup(report->first_file);
    html_printf(html,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" "
                "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                "<meta name=\"viewport\" content=\"width=device-width\">\n"
                "<meta name=\"generator\" content=\"bpar " BPAR_VERSION "\">\n"
                "<title>bpar: %s</title>\n",
                title);
    g_string_append_printf(html, "<style>\n%s</style>\n</head>\n<body>\n", HTML_STYLE);
    html_printf(html, "<h1>bpar: %s</h1>\n<p>Loops that ranks share: %u of %u.</p>\n", title,
                report->shared_nests, report->nests);
}

static const char LEGEND[] =
    "<p class=\"note\">In the pictures, pale blocks are what each rank holds, and darker parts are "
    "sent, in the colour of the rank that receives them, or in grey to all. Point at a part for "
    "its "
    "subscripts. Each is the runtime's plan for one launch alone, on all ranks, once the arrays "
    "lie "
    "in their placements. A run plans many launches together: it may join their transfers, follow "
    "another placement, or use fewer ranks.</p>\n";

GString *report_page(const Report *report, GError **error)
{
    if (!check_sizes(&report->sizes, error) || !check_stats(report, error))
        return NULL;
    GString *html = g_string_new("");
    write_head(html, report);
    if (report->stats)
        write_times(html, report->stats);
    if (report->nests)
        g_string_append_printf(html,
                               "<h2>Loops</h2>\n<table class=\"loops\">\n"
                               "<tr><th>place<th>function<th>verdict<th>remark</tr>\n%s</table>\n",
                               report->index->str);
    if (report->shared_nests)
        draw_ranks(g_string_append(html, LEGEND), report->ranks);
    return g_string_append(g_string_append(html, report->listings->str), "</body>\n</html>\n");
}
