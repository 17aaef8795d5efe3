#include "report/json.h"

#include "common/file.h"

#include <math.h>
#include <string.h>

// json-glib recurses for each level, and neither of the formats has more than five.
enum { MOST_LEVELS = 100 };

static bool is_shallow(const char *text, const char *end)
{
    int levels = 0;
    for (bool is_quoted = false; text < end && levels <= MOST_LEVELS; text++)
        if (*text == '"')
            is_quoted = !is_quoted;
        else if (is_quoted)
            text += *text == '\\';
        else
            levels += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    return levels <= MOST_LEVELS;
}

static JsonNode *parse(const char *path, const char *text, size_t length, GError **error)
{
    g_autoptr(JsonParser) parser = json_parser_new_immutable();
    g_autoptr(GError) failure = NULL;
    if (!is_shallow(text, text + length))
        fail(error, "%s: it is nested more than %d levels deep", path, MOST_LEVELS);
    else if (json_parser_load_from_data(parser, text, (gssize)length, &failure) &&
             json_parser_get_root(parser))
        return json_node_ref(json_parser_get_root(parser));
    else if (!failure)
        fail(error, "%s: the file is empty", path);
    else if (g_str_has_prefix(failure->message, "<data>:")) // and then the line and column
        fail(error, "%s:%s", path, failure->message + strlen("<data>:"));
    else
        fail(error, "%s: %s", path, failure->message);
    return NULL;
}

JsonNode *read_json(const char *path, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autoptr(GBytes) bytes = file_read(path, error);
    if (!bytes)
        return NULL;
    size_t length = 0,
           skipped = bytes_have_prefix(bytes, byte_order_mark) ? strlen(byte_order_mark) : 0;
    const char *text = g_bytes_get_data(bytes, &length);
    return parse(path, text + skipped, length - skipped, error);
}

static JsonNode *member(JsonNode *object, const char *name)
{
    return object && JSON_NODE_HOLDS_OBJECT(object)
               ? json_object_get_member(json_node_get_object(object), name)
               : NULL;
}

const char *string_of(JsonNode *node)
{
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node)
                                                                   : NULL;
}

const char *member_string(JsonNode *object, const char *name)
{
    return string_of(member(object, name));
}

double member_number(JsonNode *object, const char *name)
{
    JsonNode *node = member(object, name);
    GType type = node ? json_node_get_value_type(node) : G_TYPE_INVALID;
    return type == G_TYPE_INT64 || type == G_TYPE_DOUBLE ? json_node_get_double(node) : NAN;
}

JsonArray *member_array(JsonNode *object, const char *name)
{
    JsonNode *node = member(object, name);
    return node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}
