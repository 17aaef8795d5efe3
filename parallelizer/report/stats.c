#include "report/stats.h"

#include "common/error.h"
#include "report/json.h"

#include <math.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };
static const double LONGEST_SECONDS = 1e10;

static void region_free(void *data)
{
    Region *region = data;
    g_free(region->file);
    g_free(region->by_rank);
    g_free(region->remark);
    g_free(region);
}

void stats_free(Stats *stats)
{
    g_free(stats->path);
    g_free(stats->whole.by_rank);
    g_hash_table_unref(stats->by_file);
    g_ptr_array_unref(stats->regions);
    g_free(stats);
}

double times_total(const Times *times)
{
    double total = 0;
    for (int activity = 0; activity < BPAR_ACTIVITIES; activity++)
        total += times->seconds[activity];
    return total;
}

double kernel_seconds(const Stats *stats, const Region *region)
{
    double seconds = 0;
    for (int rank = 0; rank < stats->ranks; rank++)
        seconds += region->by_rank[rank].seconds[BPAR_COMPUTING];
    return seconds;
}

// ---- Reading ----

static bool add_times(Times *times, JsonNode *object, GError **error)
{
    for (int activity = 0; activity < BPAR_ACTIVITIES; activity++) {
        g_autofree char *name = g_strconcat(bpar_activity_names[activity], "_seconds", NULL);
        double seconds = member_number(object, name);
        if (!(seconds >= 0 && seconds < LONGEST_SECONDS))
            return fail(error, "\"%s\" is missing, or is not a time", name);
        times->seconds[activity] += seconds;
    }
    return true;
}

static Region *region_at(Stats *stats, const char *file, unsigned line)
{
    GPtrArray *siblings = g_hash_table_lookup(stats->by_file, file);
    FOR_EACH (Region, known, siblings)
        if (known->line == line)
            return known;
    Region *region = g_new(Region, 1);
    *region = (Region){g_strdup(file), line, .by_rank = g_new0(Times, stats->ranks)};
    g_ptr_array_add(stats->regions, region);
    if (!siblings)
        g_hash_table_insert(stats->by_file, region->file, siblings = g_ptr_array_new());
    g_ptr_array_add(siblings, region);
    return region;
}

static bool add_region(Stats *stats, int rank, JsonNode *object, GError **error)
{
    const char *file = member_string(object, "file");
    double line = member_number(object, "line");
    if (!file || !(line >= 0 && line <= G_MAXUINT && line == floor(line)))
        return fail(error, "it has no \"file\" and \"line\"");
    return add_times(&region_at(stats, file, (unsigned)line)->by_rank[rank], object, error);
}

static bool add_rank(Stats *stats, int rank, JsonNode *object, GError **error)
{
    JsonArray *regions = member_array(object, "regions");
    if (member_number(object, "rank") != rank)
        return fail(error, "\"rank\" is missing, or out of order");
    if (!regions)
        return fail(error, "it has no list of \"regions\"");
    for (guint k = 0; k < json_array_get_length(regions); k++)
        if (!add_region(stats, rank, json_array_get_element(regions, k), error))
            return fail_within(error, "region %u: ", k + 1);
    return add_times(&stats->whole.by_rank[rank], object, error);
}

static bool add_ranks(Stats *stats, JsonNode *root, GError **error)
{
    JsonArray *ranks = member_array(root, "ranks");
    double version = member_number(root, "version");
    if (!ranks || !json_array_get_length(ranks) || isnan(version))
        return fail(error, "it is not a BPAR_STATS file, which has a \"version\" and \"ranks\"");
    if (version != FORMAT_VERSION)
        return fail(error, "it has version %g, and bpar reads version %d", version, FORMAT_VERSION);
    stats->ranks = (int)json_array_get_length(ranks);
    stats->whole.by_rank = g_new0(Times, stats->ranks);
    for (int rank = 0; rank < stats->ranks; rank++)
        if (!add_rank(stats, rank, json_array_get_element(ranks, (guint)rank), error))
            return fail_within(error, "rank %d: ", rank);
    return true;
}

Stats *stats_read(const char *path, GError **error)
{
    g_autoptr(JsonNode) root = read_json(path, error);
    if (!root)
        return NULL;
    Stats *stats = g_new(Stats, 1);
    *stats = (Stats){g_strdup(path), .regions = g_ptr_array_new_with_free_func(region_free),
                     .by_file = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                      (GDestroyNotify)g_ptr_array_unref)};
    if (add_ranks(stats, root, error))
        return stats;
    stats_free(stats);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

// ---- Files ----

// How many names end both paths. 0 unless that is all of one, apart from its leading dots.
static int shared_names(const char *first, const char *second)
{
    g_auto(GStrv) ours = g_strsplit(first, "/", -1), theirs = g_strsplit(second, "/", -1);
    guint i = g_strv_length(ours), j = g_strv_length(theirs);
    int shared = 0;
    for (; i && j && g_str_equal(ours[i - 1], theirs[j - 1]); i--, j--)
        shared++;
    bool is_whole = !i || !j || strspn(ours[i - 1], ".") == strlen(ours[i - 1]) ||
                    strspn(theirs[j - 1], ".") == strlen(theirs[j - 1]);
    return is_whole ? shared : 0;
}

const GPtrArray *stats_regions_of(const Stats *stats, const char *file)
{
    g_autofree char *valid = g_utf8_make_valid(file, -1);
    const GPtrArray *best = g_hash_table_lookup(stats->by_file, valid);
    if (best)
        return best;
    int most = 0;
    FOR_EACH (Region, region, stats->regions) {
        int shared = shared_names(region->file, valid);
        if (shared > most)
            most = shared, best = g_hash_table_lookup(stats->by_file, region->file);
    }
    return best;
}
