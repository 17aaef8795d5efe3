#include "report/times.h"

#include "report/explanation.h"
#include "report/html.h"

#include <math.h>

// Beyond MOST_ROWS ranks, a row is the mean of several.
enum { MOST_ROWS = 256, MOST_OPEN_ROWS = 48 };
// A region with less of the run starts folded.
static const double LEAST_OPEN_SHARE = 0.01;

static double host_seconds(const Region *region)
{
    return times_total(&region->by_rank[0]);
}

static double share_of(const Stats *stats, double seconds)
{
    return seconds > 0 ? seconds / fmax(seconds, host_seconds(&stats->whole)) : 0;
}

static void write_part(GString *html, const Stats *stats, double seconds)
{
    html_seconds(html, seconds);
    html_printf(html, ", %.1f%% of the run", 100 * share_of(stats, seconds));
}

void write_share(GString *html, const Stats *stats, const Region *region)
{
    write_part(html, stats, host_seconds(region));
}

static void write_place(GString *html, const Region *region)
{
    if (!*region->file)
        g_string_append(html, "Before the first nest, outside loops");
    else if (region->anchor)
        html_printf(html, "<a href=\"#nest%u\">%s:%u</a>", region->anchor, region->file,
                    region->line);
    else
        html_printf(html, "%s:%u", region->file, region->line);
}

// ---- The costliest serial loop ----

// Where no kernel ran, the loop ran as it was written. A serial kernel runs on one rank at a time.
static double serial_loop_seconds(const Stats *stats, const Region *region)
{
    double in_kernels = kernel_seconds(stats, region);
    if (!*region->file || (region->anchor && region->kind == REMARK_OWNER))
        return 0;
    if (in_kernels == 0)
        return host_seconds(region);
    return region->anchor && region->kind >= REMARK_RELAY ? in_kernels : 0;
}

static void write_finding(GString *html, const Stats *stats)
{
    const Region *worst = NULL;
    double most = 0;
    FOR_EACH (Region, region, stats->regions)
        if (serial_loop_seconds(stats, region) > most)
            worst = region, most = serial_loop_seconds(stats, region);
    g_string_append(html, "<p class=\"finding\">");
    if (!worst) {
        g_string_append(html, "The run timed no serial loop.</p>\n");
        return;
    }
    write_place(g_string_append(html, "The serial loop that costs most is at "), worst);
    write_part(g_string_append(html, ": "), stats, most);
    if (worst->anchor && worst->kind < REMARK_RELAY)
        g_string_append(html, ".<br>It can be distributed, but ran as written: it was too small, "
                              "a check at its launch failed, or the environment kept it serial");
    else if (worst->anchor)
        html_printf(html, ".<br>%s", worst->remark);
    g_string_append(html, ".</p>\n");
}

// ---- Tables ----

static const bpar_activity COLUMNS[] = {BPAR_COMPUTING, BPAR_TRANSFERRING, BPAR_WAITING,
                                        BPAR_PLANNING, BPAR_OUTSIDE};

static Times mean_of(const Times *times, int count)
{
    Times mean = {0};
    for (int rank = 0; rank < count; rank++)
        for (int activity = 0; activity < BPAR_ACTIVITIES; activity++)
            mean.seconds[activity] += times[rank].seconds[activity] / count;
    return mean;
}

// `full` is the time that fills a bar.
static void write_row(GString *html, const Region *region, int first, int count, double full)
{
    Times times = mean_of(region->by_rank + first, count);
    html_printf(html, "<tr><th>%d", first);
    if (count > 1)
        html_printf(html, "–%d", first + count - 1);
    for (size_t k = 0; k < G_N_ELEMENTS(COLUMNS); k++)
        html_seconds(g_string_append(html, "<td>"), times.seconds[COLUMNS[k]]);
    g_string_append(html, "<td class=\"bar\">");
    for (size_t k = 0; k < G_N_ELEMENTS(COLUMNS); k++)
        if (times.seconds[COLUMNS[k]] > 0)
            html_printf(html, "<i class=\"%s\" style=\"width:%.2f%%\"></i>",
                        COLUMNS[k] == BPAR_OUTSIDE && first ? "idle"
                                                            : bpar_activity_names[COLUMNS[k]],
                        99 * times.seconds[COLUMNS[k]] / full);
    g_string_append(html, "</tr>\n");
}

static void write_table(GString *html, const Stats *stats, const Region *region, double full)
{
    g_string_append(html, "<table class=\"times\">\n<tr><th>rank");
    for (size_t k = 0; k < G_N_ELEMENTS(COLUMNS); k++)
        html_printf(html, "<th><i class=\"%s\"></i>%s", bpar_activity_names[COLUMNS[k]],
                    bpar_activity_names[COLUMNS[k]]);
    g_string_append(html, "<th class=\"bar\"></tr>\n");
    int each = (stats->ranks + MOST_ROWS - 1) / MOST_ROWS;
    write_row(html, region, 0, 1, full);
    for (int rank = 1; rank < stats->ranks; rank += each)
        write_row(html, region, rank, MIN(each, stats->ranks - rank), full);
    g_string_append(html, "</table>\n</details>\n");
}

static double longest_seconds(const Stats *stats)
{
    double longest = 0;
    for (int rank = 0; rank < stats->ranks; rank++) {
        longest = fmax(longest, times_total(&stats->whole.by_rank[rank]));
        FOR_EACH (Region, region, stats->regions)
            longest = fmax(longest, times_total(&region->by_rank[rank]));
    }
    return longest;
}

static int by_falling_time(const void *left, const void *right)
{
    double first = host_seconds(*(Region *const *)left);
    double second = host_seconds(*(Region *const *)right);
    return (first < second) - (first > second);
}

static void write_regions(GString *html, const Stats *stats, double full)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, stats->regions, NULL, NULL);
    g_ptr_array_sort(sorted, by_falling_time);
    long rows = stats->ranks;
    FOR_EACH (Region, region, sorted) {
        rows += stats->ranks;
        bool is_open =
            rows <= MOST_OPEN_ROWS && share_of(stats, host_seconds(region)) >= LEAST_OPEN_SHARE;
        html_printf(html, "<details%s><summary>", is_open ? " open" : "");
        write_place(html, region);
        if (region->anchor)
            html_printf(html, " <span class=\"badge %s\">%s</span>", remark_kind_name(region->kind),
                        remark_kind_name(region->kind));
        write_share(g_string_append(html, " "), stats, region);
        write_table(g_string_append(html, "</summary>\n"), stats, region, full);
    }
}

void write_times(GString *html, const Stats *stats)
{
    g_string_append(html, "<h2>Time</h2>\n");
    write_finding(html, stats);
    double full = longest_seconds(stats);
    html_printf(html, "<details%s><summary><b>The whole run</b> on %d rank%s: ",
                stats->ranks <= MOST_OPEN_ROWS ? " open" : "", stats->ranks,
                stats->ranks == 1 ? "" : "s");
    html_seconds(html, host_seconds(&stats->whole));
    write_table(g_string_append(html, "</summary>\n"), stats, &stats->whole, full);
    write_regions(html, stats, full);
    html_printf(
        html,
        "<p class=\"note\">From %s. Shares are of rank 0's time. A nest's serial time is that "
        "of the code that follows it, outside loops. On other ranks serial time is idle, and "
        "grey.</p>\n",
        stats->path);
}
