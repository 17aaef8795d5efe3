#include "readers/challenge.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/progress.h"
#include "readers/triples.h"

#include <stdlib.h>

enum { CEILING = 32 };

// The number that the pattern's first group finds in the file's name, or -1.
static long number_in_name(const char *path, const char *pattern)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, name, 0, &match))
        return -1;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return strtol(digits, NULL, 10);
}

static long layer_number(const char *path)
{
    return number_in_name(path, "^(?!\\.)(?:.*[^a-z])?(?:l|layer)[-_ ]?(\\d{1,9})\\.(?:tsv|mtx)$");
}

bool challenge_names_layer(const char *path)
{
    return layer_number(path) >= 0;
}

// ---- The folder ----

typedef struct {
    long number;
    char *path;
} LayerFile;

static void clear_layer_file(void *file)
{
    g_free(((LayerFile *)file)->path);
}

static int compare_layer_files(const void *left, const void *right)
{
    const LayerFile *a = left, *b = right;
    return a->number != b->number ? (int)(a->number - b->number) : g_strcmp0(a->path, b->path);
}

static bool check_numbering(const char *folder, const LayerFile *files, long count, GError **error)
{
    if (count == 0)
        return fail(error, "%s: the folder has no layers named like n1024-l1.tsv or layer1.mtx",
                    folder);
    for (long i = 0, expected = MIN(files[0].number, 1); i < count; i++, expected++) {
        if (files[i].number > expected)
            return fail(error, "%s: layer %ld is missing", folder, expected);
        if (files[i].number < expected)
            return fail(error, "%s and %s are both layer %ld", files[i - 1].path, files[i].path,
                        files[i].number);
    }
    return true;
}

static bool list_layers(const char *path, GArray *files, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_array_append_vals(files, &(LayerFile){1, g_strdup(path)}, 1);
        return true;
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return false;
    for (const char *name; (name = g_dir_read_name(folder));) {
        long number = layer_number(name);
        if (number >= 0)
            g_array_append_vals(files, &(LayerFile){number, g_build_filename(path, name, NULL)}, 1);
    }
    g_array_sort(files, compare_layer_files);
    return check_numbering(path, ARRAY_ITEMS(files, LayerFile), files->len, error);
}

// ---- Layers ----

// A file with no header does not tell of neurons at the end that have no connections. The width
// comes from a name like n1024-l7.tsv, or else from the next layer's rows.
static bool read_layer(const char *path, Triples *triples, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, error);
    Table table;
    if (!bytes || !table_open(&table, path, bytes, error) || !triples_read(&table, triples, error))
        return false;
    long width = triples->declares_size ? -1 : number_in_name(path, "^n(\\d{1,7})[-_]");
    if (width < 0)
        return triples->rows <= MOST_LAYER_NEURONS ||
               fail(error, "%s: a layer has more than %d neurons", path, MOST_LAYER_NEURONS);
    if (triples->rows > width || triples->columns > width)
        return fail(error, "%s: the name says %ld neurons, and the file has a neuron %d", path,
                    width, MAX(triples->rows, triples->columns));
    triples->rows = triples->columns = (int)width;
    triples->declares_size = true;
    return true;
}

static bool join(Triples *layer, Triples *next, const char *next_path, GError **error)
{
    int width = MAX(layer->columns, next->rows);
    if ((layer->declares_size && layer->columns < width) ||
        (next->declares_size && next->rows < width))
        return fail(error, "%s: the layer has %d rows, and the one before has %d columns",
                    next_path, next->rows, layer->columns);
    layer->columns = next->rows = width;
    return true;
}

static bool add_layer(Network *network, const Triples *triples, const char *path, GError **error)
{
    if (triples->columns > MOST_NEURONS - network->neuron_count)
        return fail(error, "%s: the network has more than %d neurons", path, MOST_NEURONS);
    int first_source = network_last_layer(network)->first;
    Layer *layer = network_add_layer(network, triples->columns);
    Rows rows = triples_by_column(triples);
    layer->starts = rows.starts;
    layer->sources = rows.columns;
    layer->weights = rows.values;
    for (long k = 0; k < layer_source_count(layer); k++)
        layer->sources[k] += first_source;
    layer->activation = activation_clip(0, CEILING);
    layer->skips_zero_sums = true;
    return true;
}

static Network *read_layers(const LayerFile *files, long count, GError **error)
{
    g_auto(Triples) layer = {0};
    if (!read_layer(files[0].path, &layer, error))
        return NULL;
    g_autoptr(Network) network = network_new(layer.rows);
    for (long i = 1; i <= count; i++) {
        g_auto(Triples) next = {0};
        if (i < count &&
            !(read_layer(files[i].path, &next, error) && join(&layer, &next, files[i].path, error)))
            return NULL;
        if (!add_layer(network, &layer, files[i - 1].path, error))
            return NULL;
        triples_clear(&layer);
        layer = next;
        next.entries = NULL;
        progress_show("reading layers", i, count);
    }
    network_output_last_layer(network);
    return g_steal_pointer(&network);
}

static float challenge_bias(int width)
{
    static const float biases[] = {-0.3f, -0.35f, -0.4f, -0.45f};
    for (size_t i = 0; i < G_N_ELEMENTS(biases); i++)
        if (width == 1024 << 2 * i)
            return biases[i];
    return NAN;
}

static bool set_bias(Network *network, const char *path, float bias, GError **error)
{
    if (isnan(bias))
        bias = challenge_bias(network->input_count);
    if (isnan(bias))
        return fail(error,
                    "%s: the Graph Challenge sets no bias for %d neurons; give one with --bias",
                    path, network->input_count);
    for (int index = 1; index < network_layer_count(network); index++) {
        Layer *layer = network_layer(network, index);
        for (int i = 0; i < layer->count; i++)
            layer->bias[i] = bias;
    }
    return true;
}

Network *challenge_read(const char *path, float bias, GError **error)
{
    g_autoptr(GArray) files = ARRAY_NEW(LayerFile);
    g_array_set_clear_func(files, clear_layer_file);
    if (!list_layers(path, files, error))
        return NULL;
    g_autoptr(Network) network = read_layers(ARRAY_ITEMS(files, LayerFile), files->len, error);
    return network && set_bias(network, path, bias, error) ? g_steal_pointer(&network) : NULL;
}
