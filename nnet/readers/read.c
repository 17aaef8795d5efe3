#include "readers/read.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/npy.h"
#include "onnx/onnx.h"
#include "readers/challenge.h"
#include "readers/csv.h"
#include "readers/edge_list.h"
#include "readers/triples.h"

#include <stdint.h>
#include <string.h>

// ---- Tensors ----

static bool holds_tensor(const char *path, GBytes *bytes)
{
    return npy_recognises(bytes) || path_has_suffix(path, ".npy") || path_has_suffix(path, ".pb");
}

static bool read_tensor(const char *path, GBytes *bytes, Tensor *tensor, GError **error)
{
    if (npy_recognises(bytes))
        return npy_read(path, bytes, tensor, error);
    if (path_has_suffix(path, ".pb"))
        return onnx_read_tensor(path, bytes, tensor, error);
    return fail(error, "%s: the file does not begin as a .npy file does", path);
}

static void free_tensor(void *tensor)
{
    tensor_clear(tensor);
    g_free(tensor);
}

static bool bind_tensor(GHashTable *tensors, const char *binding, GError **error)
{
    const char *equals = strchr(binding, '=');
    if (!equals)
        return fail_usage(error, "--tensor takes NAME=FILE, not \"%s\"", binding);
    Tensor *tensor = g_new0(Tensor, 1);
    g_hash_table_insert(tensors, g_strndup(binding, equals - binding), tensor);
    g_autoptr(GBytes) bytes = file_read(equals + 1, error);
    return bytes && read_tensor(equals + 1, bytes, tensor, error);
}

// ---- Models ----

static Network *read_onnx(const char *path, GBytes *bytes, char **bindings, GError **error)
{
    g_autoptr(GHashTable) tensors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_tensor);
    for (char **binding = bindings; binding && *binding; binding++)
        if (!bind_tensor(tensors, *binding, error))
            return NULL;
    return onnx_read_model(path, bytes, tensors, error);
}

static bool refuse_other_frameworks(const char *path, GBytes *bytes, GError **error)
{
    if (bytes_have_prefix(bytes, "PK\3\4") || bytes_have_prefix(bytes, "\x89HDF") ||
        bytes_have_prefix(bytes, "\x80") || path_has_suffix(path, ".safetensors"))
        return fail(error, "%s: this is an archive or a framework's own file; export it as ONNX",
                    path);
    return true;
}

// An option that would do nothing is a mistake.
static bool check_options(const char *path, const ModelOptions *options, bool is_challenge,
                          bool is_onnx, GError **error)
{
    if (!is_challenge && !isnan(options->bias))
        return fail_usage(error, "%s: --bias is only for Graph Challenge layers", path);
    return is_onnx || !options->tensors ||
           fail_usage(error, "%s: --tensor is only for ONNX models", path);
}

Network *read_model(const char *path, const ModelOptions *options, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || challenge_names_layer(path) ||
        path_has_suffix(path, ".mtx"))
        return check_options(path, options, true, false, error)
                   ? challenge_read(path, options->needs_no_bias ? 0 : (float)options->bias, error)
                   : NULL;
    g_autoptr(GBytes) bytes = file_read(path, error);
    if (!bytes || !refuse_other_frameworks(path, bytes, error))
        return NULL;
    // An ONNX model begins with the tag of its version number, which no text does.
    bool is_onnx = path_has_suffix(path, ".onnx") || bytes_have_prefix(bytes, "\x08");
    if (!check_options(path, options, false, is_onnx, error))
        return NULL;
    if (is_onnx)
        return read_onnx(path, bytes, options->tensors, error);
    Table table;
    return table_open(&table, path, bytes, error) ? edge_list_read(&table, error) : NULL;
}

static void add_full_layer(Network *network, int count)
{
    const Layer *before = network_last_layer(network);
    Layer *layer = network_add_layer(network, count);
    layer->fan_in = before->count;
    layer->sources = ZEROED_NEW(int, before->count);
    for (int i = 0; i < before->count; i++)
        layer->sources[i] = before->first + i;
}

Network *read_layer_sizes(const char *sizes, GError **error)
{
    g_auto(GStrv) words = g_strsplit(sizes, ",", -1);
    g_autoptr(Network) network = NULL;
    bool is_valid = g_strv_length(words) >= 2;
    for (char **word = words; is_valid && *word; word++) {
        gint64 size;
        long most = MIN(MOST_LAYER_NEURONS, MOST_NEURONS - (network ? network->neuron_count : 0));
        is_valid =
            most > 0 && g_ascii_string_to_signed(g_strstrip(*word), 10, 1, most, &size, NULL);
        if (is_valid && network)
            add_full_layer(network, (int)size);
        else if (is_valid)
            network = network_new((int)size);
    }
    if (is_valid)
        return g_steal_pointer(&network);
    fail_usage(error,
               "--layers takes two or more sizes from 1 to %d, such as 3,4,3, and not \"%s\"",
               MOST_LAYER_NEURONS, sizes);
    return NULL;
}

// ---- Inputs ----

// An array of this machine's floats, in rows, needs no copy.
static bool borrow_array(const SourceName *name, GBytes *bytes, Shape *shape, Rows *rows)
{
    NpyArray array;
    if (!npy_open(name->path, bytes, &array, NULL) || array.is_fortran ||
        array.encoding.kind != 'f' || array.encoding.bytes != sizeof(float) ||
        array.encoding.is_big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN) ||
        (uintptr_t)array.data % sizeof(float) != 0)
        return false;
    *shape = array.shape;
    *rows = (Rows){.values = (float *)array.data, .source = source_new(name, bytes)};
    return true;
}

// The first axis counts the rows, unless the whole array is one row.
static bool read_tensor_rows(const char *path, const SourceName *name, GBytes *bytes, int width,
                             Rows *rows, GError **error)
{
    g_auto(Tensor) tensor = {0};
    if (!name || !borrow_array(name, bytes, &tensor.shape, rows)) {
        if (!read_tensor(path, bytes, &tensor, error))
            return false;
        *rows = (Rows){.values = g_steal_pointer(&tensor.values)};
    }
    long elements = shape_elements(&tensor.shape);
    if (elements != width && shape_span(&tensor.shape, 1, tensor.shape.axes) != width) {
        g_autofree char *shape = shape_text(&tensor.shape);
        return fail(error, "%s: the array's shape is %s, and the model takes rows of %d values",
                    path, shape, width);
    }
    rows->count = elements / width;
    rows->width = width;
    long bad = find_non_finite(rows->values, elements);
    return bad < 0 || fail(error, "%s: row %ld, column %ld is not a finite 32-bit float", path,
                           bad / width + 1, bad % width + 1);
}

// Three columns in a .tsv file are triples, unless they can be a row of an ordinary model.
static bool holds_triples(Table table, const Network *network, int width)
{
    if (table_is_matrix_market(&table))
        return true;
    bool is_challenge = network_last_layer(network)->skips_zero_sums;
    return (is_challenge || (width != 3 && path_has_suffix(table.path, ".tsv"))) &&
           table_find_data(&table, 3) && table_fields(&table, NULL, 0) == 3 &&
           (width != 3 || table.separator == '\t');
}

static bool read_sparse_rows(Table *table, int width, Rows *rows, GError **error)
{
    g_auto(Triples) triples = {0};
    if (!triples_read(table, &triples, error))
        return false;
    if (triples.declares_size ? triples.columns != width : triples.columns > width)
        return fail(error, "%s: the matrix has %d columns, and the model takes %d", table->path,
                    triples.columns, width);
    triples.columns = width;
    *rows = triples_by_row(&triples);
    return true;
}

static bool read_rows(const char *path, const Network *network, int readers, Rows *rows,
                      GError **error)
{
    int width = network->input_count / network->input_rows;
    SourceName name;
    bool is_named = source_name(path, &name);
    g_autoptr(GBytes) bytes = file_read(path, error);
    if (!bytes)
        return false;
    if (holds_tensor(path, bytes))
        return read_tensor_rows(path, is_named ? &name : NULL, bytes, width, rows, error);
    Table table;
    if (!table_open(&table, path, bytes, error))
        return false;
    return holds_triples(table, network, width)
               ? read_sparse_rows(&table, width, rows, error)
               : csv_read(&table, width, network->input_names, readers, rows, error);
}

bool read_inputs(const char *path, const Network *network, int readers, Rows *rows, GError **error)
{
    if (network->input_count == 0)
        return fail(error, "%s: the model takes no inputs", path);
    if (!read_rows(path, network, readers, rows, error))
        return false;
    if (network->input_rows == 1)
        return true;
    if (rows->count % network->input_rows != 0)
        return fail(error, "%s: there are %ld rows, and the model takes them %d at a time", path,
                    rows->count, network->input_rows);
    rows_make_dense(rows);
    rows->count /= network->input_rows;
    rows->width = network->input_count;
    return true;
}
