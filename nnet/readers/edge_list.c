#include "readers/edge_list.h"

#include "common/memory.h"
#include "readers/wiring.h"

enum { FORMAT_VERSION = 1, MOST_TITLE_LINES = 10, MOST_COLUMNS = 32, NO_COLUMN = -1 };

static const char *const activation_names[] = {"linear", "relu", "sigmoid", "tanh", "softplus"};
static const Activation activations[] = {
    {ACTIVATION_CLIP, -INFINITY, INFINITY, 0},     {ACTIVATION_CLIP, 0, INFINITY, 0},
    {ACTIVATION_SIGMOID, -INFINITY, INFINITY, 0},  {ACTIVATION_TANH, -INFINITY, INFINITY, 0},
    {ACTIVATION_SOFTPLUS, -INFINITY, INFINITY, 0},
};

typedef struct {
    long line; // of the header that names them, or 0
    char separator;
    int count, from, to, weight, feedback;
} Columns;

typedef struct {
    Table *table;
    Columns header;
    Wiring wiring;
    GHashTable *numbers; // from a name to 1 + its index
    GString *name;
    bool has_weights;
} Reader;

static void reader_clear(Reader *reader)
{
    g_array_unref(reader->wiring.neurons);
    g_array_unref(reader->wiring.edges);
    g_array_unref(reader->wiring.inputs);
    g_array_unref(reader->wiring.outputs);
    g_hash_table_unref(reader->numbers);
    g_string_free(reader->name, true);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static int neuron_named(Reader *reader, Span name)
{
    g_string_append_len(g_string_truncate(reader->name, 0), name.begin, name.end - name.begin);
    int number = GPOINTER_TO_INT(g_hash_table_lookup(reader->numbers, reader->name->str));
    if (number == 0) {
        char *copy = g_strdup(reader->name->str);
        NamedNeuron neuron = {.name = copy, .activation = -1};
        number = (int)g_array_append_val(reader->wiring.neurons, neuron)->len;
        g_hash_table_insert(reader->numbers, copy, GINT_TO_POINTER(number));
    }
    return number - 1;
}

static bool read_number(Reader *reader, const char *what, Span field, float *number, GError **error)
{
    double value;
    if (!table_number(reader->table, field, &value))
        return table_fail(reader->table, error, "the %s \"%.*s\" is not a finite number", what,
                          SPAN_TEXT(field));
    *number = (float)value;
    return true;
}

// ---- Lines that begin with @ ----

static bool read_activation(const Reader *reader, Span name, int *index, GError **error)
{
    for (*index = 0; *index < (int)G_N_ELEMENTS(activations); ++*index)
        if (span_is(name, activation_names[*index]))
            return true;
    return table_fail(reader->table, error,
                      "the activation \"%.*s\" is not linear, relu, sigmoid, tanh or softplus",
                      SPAN_TEXT(name));
}

static bool read_names(Reader *reader, GArray *list)
{
    Span rest = reader->table->line, name;
    table_next_field(reader->table, &rest, &name);
    while (table_next_field(reader->table, &rest, &name)) {
        int neuron = neuron_named(reader, name);
        g_array_append_val(list, neuron);
    }
    return true;
}

static bool read_neuron(Reader *reader, const Span *fields, int count, GError **error)
{
    int index = neuron_named(reader, fields[1]);
    NamedNeuron *neuron = &g_array_index(reader->wiring.neurons, NamedNeuron, index);
    return read_number(reader, "bias", fields[2], &neuron->bias, error) &&
           (count == 3 || read_activation(reader, fields[3], &neuron->activation, error));
}

static bool read_directive(Reader *reader, const Span *fields, int count, GError **error)
{
    if (span_is(fields[0], "@input"))
        return read_names(reader, reader->wiring.inputs);
    if (span_is(fields[0], "@output"))
        return read_names(reader, reader->wiring.outputs);
    if (span_is(fields[0], "@activation") && count == 2)
        return read_activation(reader, fields[1], &reader->wiring.default_activation, error);
    if (span_is(fields[0], "@neuron") && (count == 3 || count == 4))
        return read_neuron(reader, fields, count, error);
    if (span_is(fields[0], "@version") && count == 2)
        return span_is(fields[1], "1") ||
               table_fail(reader->table, error, "only version %d is known", FORMAT_VERSION);
    return table_fail(reader->table, error,
                      "expected @input NAME..., @output NAME..., @activation KIND, "
                      "@neuron NAME BIAS [KIND] or @version 1");
}

// ---- The header ----

static int find_column(const Span *fields, int count, const char *const *names)
{
    for (int column = 0; column < count; column++)
        for (const char *const *name = names; *name; name++)
            if (span_is(fields[column], *name))
                return column;
    return NO_COLUMN;
}

static bool read_header(Table table, Columns *columns)
{
    Span fields[MOST_COLUMNS];
    int count = MIN(table_fields(&table, fields, MOST_COLUMNS), MOST_COLUMNS);
    *columns = (Columns){
        .line = table.line_number,
        .separator = table.separator,
        .count = count,
        .from = find_column(fields, count, (const char *[]){"from", "source", "src", "pre", NULL}),
        .to = find_column(fields, count,
                          (const char *[]){"to", "target", "dst", "destination", "post", NULL}),
        .weight = find_column(fields, count, (const char *[]){"weight", NULL}),
        .feedback = find_column(fields, count, (const char *[]){"feedback", NULL})};
    if (columns->weight == 2 && columns->from != 1 && columns->to != 0) {
        columns->from = 0;
        columns->to = 1;
    }
    if (count == 3 && columns->from + columns->to == 1 && columns->feedback == NO_COLUMN)
        columns->weight = 2;
    double number;
    return columns->from != NO_COLUMN && columns->to != NO_COLUMN && *fields[0].begin != '@' &&
           (columns->weight == NO_COLUMN ||
            !table_number(&table, fields[columns->weight], &number));
}

// What stands above a header is a title, but for @ lines.
static Columns find_header(Table table)
{
    Columns columns;
    for (int i = 0; i < MOST_TITLE_LINES && table_next_line(&table); i++)
        if (read_header(table, &columns))
            return columns;
    return (Columns){0};
}

// ---- Edges ----

static bool is_yes(Span field)
{
    return span_is(field, "1") || span_is(field, "true") || span_is(field, "yes") ||
           span_is(field, "feedback");
}

static bool read_edge(Reader *reader, const Span *fields, int count, GError **error)
{
    Columns columns = reader->header;
    Edge edge = {.weight = 1,
                 .is_feedback =
                     count > 2 && count <= MOST_COLUMNS && span_is(fields[count - 1], "feedback")};
    count -= edge.is_feedback;
    if (!columns.line)
        columns = (Columns){
            .count = 3, .to = 1, .weight = count == 3 ? 2 : NO_COLUMN, .feedback = NO_COLUMN};
    if (count <= MAX(MAX(columns.from, columns.to), columns.weight) || count > columns.count ||
        span_is(fields[columns.from], "") || span_is(fields[columns.to], ""))
        return table_fail(reader->table, error, "expected %s",
                          columns.line ? "the columns that the header names"
                                       : "FROM TO [WEIGHT] [feedback]");
    bool has_weight = columns.weight != NO_COLUMN;
    if (has_weight && !read_number(reader, "weight", fields[columns.weight], &edge.weight, error))
        return false;
    if (reader->wiring.edges->len > 0 && reader->has_weights != has_weight)
        return table_fail(reader->table, error, "this edge has %s weight, unlike those above",
                          has_weight ? "a" : "no");
    reader->has_weights = has_weight;
    edge.is_feedback |= columns.feedback != NO_COLUMN && columns.feedback < count &&
                        is_yes(fields[columns.feedback]);
    edge.from = neuron_named(reader, fields[columns.from]);
    edge.to = neuron_named(reader, fields[columns.to]);
    g_array_append_val(reader->wiring.edges, edge);
    return true;
}

static bool read_lines(Reader *reader, GError **error)
{
    Table *table = reader->table;
    while (table_next_line(table)) {
        Span fields[MOST_COLUMNS];
        if (reader->header.line && *table->line.begin != '@')
            table->separator = reader->header.separator;
        int count = table_fields(table, fields, MOST_COLUMNS);
        if (count > 0 && *fields[0].begin == '@') {
            if (!read_directive(reader, fields, count, error))
                return false;
        } else if (table->line_number > reader->header.line &&
                   !read_edge(reader, fields, count, error)) {
            return false;
        }
        if (reader->wiring.neurons->len > MOST_LAYER_NEURONS)
            return table_fail(table, error, "there are more than %d neurons", MOST_LAYER_NEURONS);
    }
    return reader->wiring.edges->len > 0 || fail(error, "%s: there are no edges", table->path);
}

Network *edge_list_read(Table *table, GError **error)
{
    g_auto(Reader) reader = {
        .table = table,
        .header = find_header(*table),
        .wiring = {ARRAY_NEW(NamedNeuron), ARRAY_NEW(Edge), ARRAY_NEW(int), ARRAY_NEW(int),
                   activations, 0},
        .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .name = g_string_new(""),
    };
    return read_lines(&reader, error) ? wiring_arrange(&reader.wiring, table->path, error) : NULL;
}
