#include "sdm/command/vector_file.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/npy.h"
#include "common/progress.h"
#include "common/table.h"

#include <math.h>

enum { MOST_POSITIONS = INT32_MAX, CHUNK_NUMBERS = 1 << 16 };

// From three bits on, these cannot be positions, since one would be given twice.
static bool is_row_of_bits(const double *numbers, long count, int length)
{
    if (count != length || length < 3)
        return false;
    bool are_bits = true;
    for (long i = 0; i < count; i++)
        are_bits &= (numbers[i] == 0) | (numbers[i] == 1);
    return are_bits;
}

static bool refuse_position(double number, int length, GError **error)
{
    if (number != floor(number))
        return fail(error, "position %.15g is not a whole number", number);
    return fail(error, "position %.15g is out of range: positions go from 0 to %d", number,
                length - 1);
}

static bool add_vector(VectorFile *file, const double *numbers, long count, int length,
                       GError **error)
{
    long start = file->positions->len, ones = 0;
    if (count > length)
        return fail(error, "there are %ld numbers, and a vector has only %d bits", count, length);
    if (start + count > MOST_POSITIONS)
        return fail(error, "a file may hold %d positions at most; split it", MOST_POSITIONS);
    uint32_t *positions = ARRAY_ITEMS(g_array_set_size(file->positions, start + count), uint32_t);
    if (is_row_of_bits(numbers, count, length))
        for (long i = 0; i < count; i++) {
            positions[start + ones] = (uint32_t)i;
            ones += numbers[i] == 1;
        }
    else
        for (; ones < count; ones++) {
            double number = numbers[ones];
            if (!(number >= 0 && number < length) || number != (int)number)
                return refuse_position(number, length, error);
            positions[start + ones] = (uint32_t)number;
        }
    long end = g_array_set_size(file->positions, start + ones)->len;
    g_array_append_val(file->starts, end);
    return true;
}

// ---- Text ----

static bool read_text(VectorFile *file, GBytes *bytes, const bpar_sdm_parameters *parameters,
                      GError **error)
{
    Table table;
    int length = parameters->length;
    if (!table_open(&table, file->path, bytes, error))
        return false;
    if (!table_find_data(&table, parameters->ones ? parameters->ones : length / 2))
        return fail(error, "%s: there is no line of positions", file->path);
    table.separator_is_fixed = false; // a line of one position has none
    g_autofree double *numbers = ZEROED_NEW(double, length);
    long size = (long)g_bytes_get_size(bytes);
    do {
        long count = table_numbers(&table, numbers, length, error);
        if (count < 0)
            return false;
        g_array_append_val(file->lines, table.line_number);
        if (!add_vector(file, numbers, count, length, error))
            return vector_file_blame(file, vector_file_count(file), error);
        if (file->lines->len % 4096 == 0)
            progress_show("Reading vectors", size - (table.rest.end - table.rest.begin), size);
    } while (table_next_line(&table));
    return true;
}

// ---- Arrays ----

static bool add_rows(VectorFile *file, const float *values, long rows, long width, int length,
                     GError **error)
{
    g_autofree double *numbers = ZEROED_NEW(double, width);
    for (long row = 0; row < rows; row++) {
        for (long i = 0; i < width; i++)
            numbers[i] = values[row * width + i];
        if (!add_vector(file, numbers, width, length, error))
            return vector_file_blame(file, vector_file_count(file), error);
    }
    return true;
}

// As floats, a whole array of bits would take four times the file.
static bool add_in_chunks(VectorFile *file, const NpyArray *array, long rows, long width,
                          int length, GError **error)
{
    long step = divide_up(CHUNK_NUMBERS, width), row_bytes = width * array->encoding.bytes;
    for (long first = 0; first < rows; first += step) {
        long count = MIN(step, rows - first);
        g_auto(Tensor) chunk = {.shape = {2, {count, width}}};
        if (!tensor_decode(&chunk, array->encoding, array->data + first * row_bytes,
                           count * row_bytes, error) ||
            !add_rows(file, chunk.values, count, width, length, error))
            return false;
        progress_show("Reading vectors", first, rows);
    }
    return true;
}

static bool read_array(VectorFile *file, GBytes *bytes, int length, GError **error)
{
    NpyArray array;
    if (!npy_open(file->path, bytes, &array, error))
        return false;
    const Shape *shape = &array.shape;
    if (shape->axes < 1 || shape->axes > 2 || shape_elements(shape) == 0) {
        g_autofree char *text = shape_text(shape);
        return fail(error, "%s: the shape is %s, and should be [vectors, ones] or [vectors, %d]",
                    file->path, text, length);
    }
    long width = shape->size[shape->axes - 1], rows = shape_elements(shape) / width;
    if (!array.is_fortran)
        return add_in_chunks(file, &array, rows, width, length, error);
    g_auto(Tensor) whole = {0};
    return npy_read(file->path, bytes, &whole, error) &&
           add_rows(file, whole.values, rows, width, length, error);
}

// ---- Either ----

bool vector_file_read(VectorFile *file, const char *path, const bpar_sdm_parameters *parameters,
                      GError **error)
{
    *file = (VectorFile){path, ARRAY_NEW(long), ARRAY_NEW(uint32_t), ARRAY_NEW(long)};
    g_array_append_vals(file->starts, &(long){0}, 1);
    g_autoptr(GBytes) bytes = file_read(path, error);
    if (!bytes)
        return false;
    return npy_recognises(bytes) || path_has_suffix(path, ".npy")
               ? read_array(file, bytes, parameters->length, error)
               : read_text(file, bytes, parameters, error);
}

void vector_file_clear(VectorFile *file)
{
    g_clear_pointer(&file->starts, g_array_unref);
    g_clear_pointer(&file->positions, g_array_unref);
    g_clear_pointer(&file->lines, g_array_unref);
}

long vector_file_count(const VectorFile *file)
{
    return file->starts ? (long)file->starts->len - 1 : 0;
}

bpar_sdm_vectors vector_file_slice(const VectorFile *file, long first, long most)
{
    if (!file->starts)
        return (bpar_sdm_vectors){0};
    return (bpar_sdm_vectors){MIN(most, vector_file_count(file) - first),
                              ARRAY_ITEMS(file->starts, long) + first,
                              ARRAY_ITEMS(file->positions, uint32_t)};
}

bool vector_file_blame(const VectorFile *file, long index, GError **error)
{
    if (file->lines->len == 0)
        return fail_within(error, "%s: row %ld, counting from 0: ", file->path, index);
    return fail_within(error, "%s:%ld: ", file->path, g_array_index(file->lines, long, index));
}

bool vector_file_relay(const VectorFile *file, long first, const bpar_sdm_error *cause,
                       GError **error)
{
    return fail(error, "%s", cause->message) ||
           (cause->vector >= 0 && vector_file_blame(file, first + cause->vector, error));
}
