#include "mapping/mapping.h"

#include "common/file.h"
#include "common/hash.h"
#include "common/memory.h"
#include "common/table.h"

#include <bpar/placement.h>

#include <inttypes.h>

enum { FILE_VERSION = 1 };

Mapping *mapping_new(const Network *network, int parts)
{
    Mapping *mapping = g_new(Mapping, 1);
    *mapping = (Mapping){parts, ZEROED_NEW(Part, network->neuron_count)};
    return mapping;
}

void mapping_free(Mapping *mapping)
{
    g_free(mapping->owners);
    g_free(mapping);
}

Mapping *mapping_round_robin(const Network *network, int parts)
{
    Mapping *mapping = mapping_new(network, parts);
    bpar_placement dealt = bpar_placement_cyclic(1, (long[]){1}, &parts);
    long position = 0;
    for (int index = 0, step = 0; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        if (layer->step != step)
            position = 0;
        step = layer->step;
        for (int i = 0; i < layer->count; i++, position++)
            mapping->owners[layer->first + i] = (Part)bpar_owner(&dealt, &position);
    }
    return mapping;
}

// ---- Files ----

static char *fingerprint(const Network *network)
{
    uint64_t hash = 0;
    for (int index = 0; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        hash = hash_add(hash, layer->count);
        if (layer_is_dense(layer))
            hash = hash_add(hash, hash_set(layer->sources, layer->fan_in));
        for (int i = 0; !layer_is_dense(layer) && i < layer->count; i++) {
            Connections row = layer_connections(layer, i);
            hash = hash_add(hash, hash_set(row.sources, row.count));
        }
    }
    return g_strdup_printf("%016" PRIx64, hash);
}

bool mapping_save(const Mapping *mapping, const Network *network, const char *path, GError **error)
{
    g_autofree char *print = fingerprint(network);
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "bpar-nnet-mapping %d\nnetwork %s\nparts %d\n", FILE_VERSION, print,
                    mapping->parts);
    for (int index = 0; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        for (int i = 0; i < layer->count; i++)
            g_string_append_printf(text, "%d%c", mapping->owners[layer->first + i],
                                   i + 1 < layer->count ? ' ' : '\n');
    }
    return file_write(path, text, error);
}

static bool read_entry(Table *table, const char *key, Span *value)
{
    Span fields[2];
    if (!table_next_line(table) || table_fields(table, fields, 2) != 2 || !span_is(fields[0], key))
        return false;
    *value = fields[1];
    return true;
}

static bool read_whole(Table *table, Span field, int least, int most, int *number)
{
    double value;
    if (!table_number(table, field, &value) || value < least || value > most)
        return false;
    *number = (int)value;
    return *number == value;
}

static bool read_header(Table *table, const Network *network, int *parts, GError **error)
{
    g_autofree char *print = fingerprint(network);
    Span value;
    int version;
    if (!read_entry(table, "bpar-nnet-mapping", &value))
        return fail(error, "%s: the file is not a mapping saved by bpar-nnet map", table->path);
    if (!read_whole(table, value, FILE_VERSION, FILE_VERSION, &version))
        return table_fail(table, error, "the mapping has version %.*s, and only %d is known",
                          SPAN_TEXT(value), FILE_VERSION);
    if (!read_entry(table, "network", &value) || !span_is(value, print))
        return table_fail(table, error, "the mapping was made for another network");
    return (read_entry(table, "parts", &value) && read_whole(table, value, 1, MOST_PARTS, parts)) ||
           table_fail(table, error, "expected \"parts\" and a number from 1 to %d", MOST_PARTS);
}

static bool read_owners(Table *table, int neuron_count, Mapping *mapping, GError **error)
{
    int count = 0, owner;
    while (table_next_line(table))
        for (Span rest = table->line, field; table_next_field(table, &rest, &field);) {
            if (!read_whole(table, field, 0, mapping->parts - 1, &owner))
                return table_fail(table, error, "there is no part \"%.*s\"", SPAN_TEXT(field));
            if (count == neuron_count)
                return table_fail(table, error, "the network has only %d neurons", neuron_count);
            mapping->owners[count++] = (Part)owner;
        }
    return count == neuron_count || fail(error, "%s: truncated: it places %d of %d neurons",
                                         table->path, count, neuron_count);
}

Mapping *mapping_load(const Network *network, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, error);
    Table table;
    int parts;
    if (!bytes || !table_open(&table, path, bytes, error) ||
        !read_header(&table, network, &parts, error))
        return NULL;
    g_autoptr(Mapping) mapping = mapping_new(network, parts);
    return read_owners(&table, network->neuron_count, mapping, error) ? g_steal_pointer(&mapping)
                                                                      : NULL;
}
